// Decides when each thing is read from one server: as often as it asks, or as much more seldom as its cost demands.

import { clamp, firstPlace, sumBy } from '../../util/collections.js';
import { divideByWeight } from '../../util/shares.js';

/** Something that is to be read again and again, and how fresh it should be kept. */
export interface Need {
  name: string;
  freshForMs: number;
  /** Its claim on the time that requests may take, where that does not suffice for all. */
  weight: number;
  /** When something else last read the same. */
  readAt?: number;
  /** It is known to be out of date, and is read at this time if the budget has room. */
  wantedAt?: number;
}

/** All requests together are open for at most a tenth of the time. The rest of that tenth is for `/info` and for noise. */
const BUDGET = 0.085;
/** What is left for polling however much the user asks for. */
const LEAST_BUDGET = 0.02;
const WINDOW_MS = 30_000;
const LONGEST_BACKOFF_MS = 15_000;
/** Asking which RM is active costs nothing, and the screen should be fresh within ten seconds of a failover. */
export const LONGEST_SEARCH_PAUSE_MS = 6000;
/** An RM goes on working at a request that has timed out, so it is left alone for a while. */
const LONGEST_REST_MS = 90_000;
const AT_ONCE = Number.NEGATIVE_INFINITY;

/** Doubles with each failure. The jitter keeps many monitors from returning to a recovering RM together. */
export function backoffMs(delayMs: number, failures: number, longestMs = LONGEST_BACKOFF_MS): number {
  return Math.max(delayMs, Math.min(longestMs, delayMs * 2 ** (failures - 1))) * (0.75 + Math.random() / 2);
}

interface Track {
  askedAt: number;
  /** How long its latest requests were open. */
  costs: number[];
  retryAt: number;
  failures: number;
}

export class Schedule {
  readonly #tracks = new Map<string, Track>();
  /** The requests that were charged in the last window, oldest first. */
  readonly #users: { at: number; openMs: number }[] = [];
  /** When the budget will have paid for all the requests so far. */
  #paidAt = AT_ONCE;

  /** `now` is a clock that never goes back, in milliseconds. */
  constructor(private readonly now: () => number) {}

  /** What a user asks for is sent at once, and the polls make up for it. */
  charge(openMs: number): void {
    this.#recentUsers.push({ at: this.now(), openMs });
    this.#spend(openMs);
  }

  get #recentUsers(): { at: number; openMs: number }[] {
    const since = this.now() - WINDOW_MS;
    this.#users.splice(
      0,
      firstPlace(this.#users, ({ at }) => at > since),
    );
    return this.#users;
  }

  #spend(openMs: number): void {
    this.#paidAt = Math.max(this.#paidAt, this.now()) + openMs / BUDGET;
  }

  note({ name }: Need, askedAt: number, openMs: number, hasFailed = false, delayMs = 0): void {
    const { costs = [], failures: earlier = 0 } = this.#tracks.get(name) ?? {};
    this.#spend(openMs);
    if (hasFailed) {
      // A timeout says nothing of an answer's cost.
      const restMs = Math.max(backoffMs(delayMs, earlier + 1) - delayMs, Math.min(9 * openMs, LONGEST_REST_MS));
      this.#tracks.set(name, { askedAt, costs, retryAt: askedAt + openMs + restMs, failures: earlier + 1 });
    } else {
      // An RM's first answer is slow while its classes load, so it counts for less.
      const before = costs.length > 0 ? costs.slice(-2) : [openMs / 2];
      this.#tracks.set(name, { askedAt, costs: [...before, openMs], retryAt: AT_ONCE, failures: 0 });
    }
  }

  /** Makes these due at once, or all. */
  hurry(names: Iterable<string> = this.#tracks.keys()): void {
    for (const name of names) Object.assign(this.#tracks.get(name) ?? {}, { askedAt: AT_ONCE, retryAt: AT_ONCE });
  }

  forget(name: string): void {
    this.#tracks.delete(name);
  }

  /** The median of its latest requests, so that one slow answer does not make the screen stale for a minute. */
  costMs({ name }: Need): number {
    const costs = this.#tracks.get(name)?.costs ?? [];
    return costs.toSorted((a, b) => a - b)[(costs.length - 1) >> 1] ?? 0;
  }

  /** When each of all that is wanted is due. */
  plan<Want extends Need>(wants: readonly Want[]): { want: Want; dueAt: number }[] {
    const usersShare = sumBy(this.#recentUsers, ({ openMs }) => openMs) / WINDOW_MS;
    const hasRoom = this.#paidAt < this.now() + WINDOW_MS;
    const claims = wants.map((want) => ({ weight: want.weight, min: 0, max: this.costMs(want) / want.freshForMs }));
    const shares = divideByWeight(clamp(BUDGET - usersShare, LEAST_BUDGET, BUDGET), claims);
    return wants.map((want, place) => {
      const { askedAt = AT_ONCE, retryAt = AT_ONCE } = this.#tracks.get(want.name) ?? {};
      if (askedAt === AT_ONCE) return { want, dueAt: AT_ONCE };
      const { freshForMs, readAt = AT_ONCE, wantedAt = AT_ONCE } = want;
      const affordableMs = Math.round(this.costMs(want) / (shares[place] || 1));
      const usualAt = Math.max(askedAt, readAt) + Math.max(freshForMs, affordableMs);
      return { want, dueAt: Math.max(retryAt, hasRoom && wantedAt > askedAt ? Math.min(usualAt, wantedAt) : usualAt) };
    });
  }
}
