import type { Session } from '../session.js';

/** A key is declared once. Dispatch, the footer's hints, help and the manual all come from this. */
export interface Command {
  keys: string[];
  help: string;
  /** For the footer: the keys as shown there, and a word. A lower rank is kept longer as the screen narrows. */
  hint?: [keys: string, word: string, rank: number];
  /** Whether the source and the open view can serve it. */
  when?(session: Session): boolean;
  /** `place` is that of the pressed key in `keys`. */
  run(session: Session, place: number): void;
}
