// Serves the wants of one RM as they fall due, and publishes a snapshot after each round.

import type { Snapshot } from '../../../core/model/snapshot.js';
import { backoffMs, LONGEST_SEARCH_PAUSE_MS, Schedule } from '../../../core/model/sources/schedule.js';
import type { Listener, Part, Polling, VisibleRows } from '../../../core/model/sources/source.js';
import { Alarm } from '../../../core/util/alarm.js';
import { messageOf } from '../../../core/util/errors.js';
import type { Reader } from './reader.js';
import { type Ask, askAndShow, askWhileDecoding } from './rounds.js';
import type { Want } from './want.js';
import { type Situation, wantsOf } from './wants.js';

export interface PollerOptions {
  delaySeconds: number;
  /** Also publishes part of a round, so that a screen need not wait for its slowest answer. */
  progressive: boolean;
  /** Sweeps as often as it can, also while a screen says what it shows. */
  readsAllAlike?: boolean;
}

/** A want that is nearly due joins this round instead of causing another. */
const EARLY_MS = 50;
/** While no sweep is due, a round still checks for a restart and looks into the apps that need it. */
const LONGEST_ROUND_MS = 10_000;
/** At a slower pace than this, the rounds alone keep even a large cluster as fresh as was asked. */
const LONGEST_TRACKED_DELAY_MS = 5000;

export class Poller implements Polling {
  readonly #schedule: Schedule;
  readonly #alarms = { whole: new Alarm(), rows: new Alarm() };
  #delayMs: number;
  #focus: Part = 'queues';
  #screen: Situation['screen'];
  #isHurried = false;
  #hasReadAll = false;
  #emit: (() => void) | undefined;
  #round: Promise<void> | undefined;

  /** `now` is a clock that never goes back, in milliseconds. */
  constructor(
    private readonly reader: Reader,
    private readonly options: PollerOptions,
    private readonly now = (): number => performance.now(),
  ) {
    this.#delayMs = options.delaySeconds * 1000;
    this.#schedule = new Schedule(now);
  }

  get delaySeconds(): number {
    return this.#delayMs / 1000;
  }

  set delaySeconds(seconds: number) {
    this.#delayMs = seconds * 1000;
    this.#wake();
  }

  focus(part: Part): void {
    this.#focus = part;
    this.#wake();
  }

  look(visible: VisibleRows): void {
    if (!this.options.readsAllAlike) this.#screen = { visible, since: this.now() };
    // Only a selected app can be due sooner, and a key must not wait for planning.
    if (visible.selectedApp) this.#alarms.rows.ring();
  }

  refresh(): void {
    this.#schedule.hurry(this.#plan().flatMap(({ want }) => (want.part === this.#focus ? want.name : [])));
    this.#hurryRound();
  }

  /** Reads everything once. Rejects if the RM cannot be reached. */
  async readAll(): Promise<Snapshot> {
    // A round of a large cluster asks for only some of the parts.
    if (this.#isTracking) await this.#round;
    this.#schedule.hurry();
    await this.#runRound();
    return this.reader.snapshot();
  }

  /** Counts a request that a user asked for against the same budget. */
  readonly charge = (openMs: number): void => this.#schedule.charge(openMs);

  /** Polls until the returned function is called. */
  start(publish: Listener): () => void {
    const isOnlyShown = this.options.progressive && !this.options.readsAllAlike;
    this.reader.expectRepeats(isOnlyShown);
    const emit = (): void => {
      if (this.#emit === emit) publish(this.reader.snapshot());
    };
    this.#emit = emit;
    if (isOnlyShown) this.reader.onGlimpse = emit;
    void this.#keepRounds(emit);
    void this.#keepRows(emit);
    return () => {
      this.#emit = undefined;
      this.#wake();
    };
  }

  get #isTracking(): boolean {
    const isQuick = this.options.progressive || this.#delayMs <= LONGEST_TRACKED_DELAY_MS;
    return Boolean(this.#emit) && isQuick && this.#hasReadAll && !this.reader.stale && this.reader.tracker.isLarge;
  }

  #wake(): void {
    for (const alarm of Object.values(this.#alarms)) alarm.ring();
  }

  readonly #hurryRound = (): void => {
    this.#isHurried = true;
    this.#alarms.whole.ring();
  };

  #plan(kind?: Want['kind']): { want: Want; dueAt: number }[] {
    const wants = wantsOf(this.reader, {
      now: this.now(),
      delayMs: this.#delayMs,
      focus: this.#focus,
      isPolling: Boolean(this.#emit),
      isTracking: this.#isTracking,
      screen: this.#screen,
      onFault: this.#hurryRound,
    });
    return this.#schedule.plan(wants).filter(({ want }) => want.kind === (kind ?? want.kind));
  }

  #due(kind: Want['kind'], time: number): Want[] {
    return this.#plan(kind).flatMap(({ want, dueAt }) => (dueAt <= time + EARLY_MS ? want : []));
  }

  #asker(askedAt: number): Ask {
    return async (want, onReceived) => {
      let openMs = 0;
      const meter = (more: number): void => {
        openMs += more;
      };
      const hasAnswered = await want.read({ meter, onReceived });
      this.#schedule.note(want, askedAt, openMs, !hasAnswered, this.#delayMs);
    };
  }

  async #keepRows(emit: () => void): Promise<void> {
    while (this.#emit === emit) {
      const [rows] = this.#isTracking ? this.#plan('rows') : [];
      const waitMs = rows ? rows.dueAt - this.now() : this.#delayMs;
      if (!rows || waitMs > 0) await this.#alarms.rows.sleep(waitMs);
      else {
        await this.#asker(this.now())(rows.want);
        emit();
        if (this.reader.tracker.behind) this.#alarms.whole.ring();
      }
    }
  }

  async #keepRounds(emit: () => void): Promise<void> {
    for (let failures = 0; this.#emit === emit; ) {
      const [started, wasTracking, before] = [this.now(), this.#isTracking, this.reader.version];
      this.#isHurried = false;
      try {
        await this.#runRound(this.options.progressive ? emit : undefined);
        failures = 0;
      } catch (error) {
        this.reader.stale = messageOf(error);
        this.#schedule.hurry();
        failures++;
      }
      // Each pass over the rows gives a frame, and only a screen wants another for what a round has brought.
      const hasNews = this.options.progressive && this.reader.version !== before;
      if (hasNews || !wasTracking || !this.#isTracking) emit();
      this.#alarms.rows.ring();
      const retryAt = this.now() + backoffMs(this.#delayMs, failures, LONGEST_SEARCH_PAUSE_MS);
      while (this.#emit === emit && !this.#isHurried) {
        const dueAt = Math.min(...this.#plan('whole').flatMap(({ want, dueAt }) => (want.part ? dueAt : [])));
        const latestAt = this.#isTracking ? started + LONGEST_ROUND_MS : Number.POSITIVE_INFINITY;
        const waitMs =
          (failures > 0 ? retryAt : Math.max(started + this.#delayMs, Math.min(dueAt, latestAt))) - this.now();
        if (waitMs <= 0) break;
        await this.#alarms.whole.sleep(waitMs);
      }
    }
  }

  /** A caller that comes while a round is under way shares it, so rounds never overlap. */
  #runRound(emit?: () => void): Promise<void> {
    this.#round ??= this.#askDue(emit).finally(() => {
      this.#round = undefined;
    });
    return this.#round;
  }

  async #askDue(emit?: () => void): Promise<void> {
    const started = this.now();
    const isNew = await this.reader.connect();
    if (isNew) this.#schedule.hurry();
    // Asking whether the RM is still the same costs little, but not nothing on one that is overloaded.
    else this.#schedule.charge(this.now() - started);
    this.#hasReadAll &&= !isNew;
    const [due, ask] = [this.#due('whole', started), this.#asker(started)];
    const show = (): boolean => {
      if (this.reader.hasQueues && (isNew || !this.#isTracking)) emit?.();
      return this.reader.hasQueues;
    };
    if (emit) await askAndShow(due, ask, { isNew, show, costMs: (want) => this.#schedule.costMs(want) });
    else await askWhileDecoding(due, ask);
    // One answer may show that another is needed.
    const asked = new Set<string>();
    const next = (): Want | undefined => this.#due('follow-up', started).find(({ name }) => !asked.has(name));
    for (let want = next(); want; want = next()) {
      asked.add(want.name);
      await ask(want);
    }
    this.#hasReadAll = true;
  }
}
