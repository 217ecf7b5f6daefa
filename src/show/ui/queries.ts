// What is fetched on demand.

import { type Need, Schedule } from '../../core/model/sources/schedule.js';
import { clamp, getOrAdd } from '../../core/util/collections.js';
import { messageOf } from '../../core/util/errors.js';

export interface Query<Value> {
  /** Equal keys are the same query. */
  key: string;
  load(signal: AbortSignal): Promise<Value>;
  /** Loads again so often, or as much more seldom as the view's repeated queries together can afford. */
  everyMs?: number;
  /** Set where a view asks several clusters, since a slow one need not hold the others back. */
  server?: string;
  /** Waits before the first load, so that a selection that only passes by asks nothing. */
  delayMs?: number;
}

export type Result<Value> =
  { status: 'loading' } | { status: 'ready'; value: Value } | { status: 'failed'; message: string };

export function readyValue<Value>(result: Result<Value>): Value | undefined {
  return result.status === 'ready' ? result.value : undefined;
}

const LOADING = { status: 'loading' } as const;
/** A result does not show its age, so it is never left for longer. */
const LONGEST_REST_MS = 60_000;

const needOf = ({ key, everyMs = 0 }: Query<unknown>): Need => ({ name: key, freshForMs: everyMs, weight: 1 });

/** The queries of one view. */
export class Queries {
  /** Grows with each result. */
  version = 0;
  readonly #results = new Map<string, Result<unknown>>();
  readonly #running = new Map<string, () => void>();
  readonly #schedules = new Map<string | undefined, Schedule>();
  #wanted: Query<unknown>[] = [];

  constructor(private readonly onResult: () => void) {}

  result<Value>({ key }: Query<Value>): Result<Value> {
    return (this.#results.get(key) ?? LOADING) as Result<Value>;
  }

  /** Runs these, and forgets any other. */
  keep(wanted: Query<unknown>[]): void {
    this.#wanted = wanted;
    const keys = new Set(wanted.map(({ key }) => key));
    for (const key of [...this.#running.keys(), ...this.#results.keys()].filter((each) => !keys.has(each))) {
      this.#running.get(key)?.();
      this.#running.delete(key);
      this.#results.delete(key);
      for (const schedule of this.#schedules.values()) schedule.forget(key);
    }
    for (const query of wanted) {
      const isSettled = query.everyMs === undefined && this.#results.has(query.key);
      if (!this.#running.has(query.key) && !isSettled) this.#start(query);
    }
  }

  /** Aborts all, and keeps their results for when the view shows again. */
  pause(): void {
    for (const stop of this.#running.values()) stop();
    this.#running.clear();
  }

  reload(): void {
    this.pause();
    for (const query of this.#wanted) this.#start({ ...query, delayMs: 0 });
  }

  /** How long a query that has just been answered rests. */
  #restMs(query: Query<unknown>, askedAt: number): number {
    const schedule = getOrAdd(this.#schedules, query.server, () => new Schedule(() => performance.now()));
    const others = this.#wanted.filter(
      ({ key, server, everyMs }) => everyMs && key !== query.key && server === query.server,
    );
    schedule.note(needOf(query), askedAt, performance.now() - askedAt);
    const [own] = schedule.plan([query, ...others].map(needOf));
    return clamp((own?.dueAt ?? 0) - performance.now(), 0, LONGEST_REST_MS);
  }

  #start(query: Query<unknown>): void {
    const { key, load, everyMs, delayMs } = query;
    const stopped = new AbortController();
    const run = async (): Promise<void> => {
      const started = performance.now();
      const result = await load(stopped.signal).then(
        (value): Result<unknown> => ({ status: 'ready', value }),
        (error): Result<unknown> => ({ status: 'failed', message: messageOf(error) }),
      );
      if (stopped.signal.aborted) return;
      if (everyMs !== undefined) timer = setTimeout(run, this.#restMs(query, started));
      this.#results.set(key, result);
      this.version++;
      this.onResult();
    };
    let timer = setTimeout(run, delayMs ?? 0);
    this.#running.set(key, () => {
      clearTimeout(timer);
      stopped.abort();
    });
  }
}

/** A line for the screen, unless the result is ready. */
export function whyNotReady(result: Result<unknown>, what: string): string | undefined {
  if (result.status === 'ready') return undefined;
  return result.status === 'loading' ? `Reading ${what}…` : `Could not read ${what}: ${result.message}`;
}
