import { isUtf8Locale } from '../present/ascii.js';
import { Monitor } from './components/Monitor.js';
import type { Session } from './session.js';
import { runFullscreen } from './terminal/fullscreen.js';
import { setColourDepth } from './theme.js';

/** Puts a session on the terminal until the user quits. This is the only way into Ink, so nothing else loads it. */
export function showSession(session: Session, size: { columns?: number; rows?: number }): Promise<void> {
  setColourDepth(process.stdout.getColorDepth());
  return runFullscreen((suspend) => <Monitor session={session} suspend={suspend} />, {
    ...size,
    ascii: !isUtf8Locale(process.env),
  });
}
