// Looks into single apps: their blacklists, and where the RM does not give those, the scheduler's own reasons.

import { isDeepStrictEqual } from 'node:util';
import type { Attempt, PlacementEvidence } from '../../../core/model/apps/app.js';
import { appPath } from '../actions.js';
import { activitiesDecoder, attemptsDecoder } from '../decode/attempts.js';
import { unlessRefused } from '../http/faults.js';
import type { Send, Watch } from './want.js';

/** Each costs a request, so only so many are asked about at a time. */
const MOST_A_ROUND = 10;
const MOST_AT_ONCE = 50;
const FRESH_MS = 10_000;
/** Most apps that ask are served by the next heartbeats, and need no looking into. */
const PASSING_MS = 3000;
/** The RM holds this request open until so many nodes have sent a heartbeat, so it is asked seldom. */
const ACTIVITIES_PATH = '/scheduler/bulk-activities?activitiesCount=5&groupBy=diagnostic';
const ACTIVITIES_EVERY_MS = 120_000;

export function evidenceOf(attempts: Attempt[] | undefined, skipReasons: string[] | undefined): PlacementEvidence {
  return {
    excluded: null,
    excludedForMaster: null,
    ...attempts?.at(-1)?.evidence,
    ...(skipReasons && { skipReasons }),
  };
}

export class EvidenceReader {
  /** Replaced only when it changes. */
  found: ReadonlyMap<string, PlacementEvidence> = new Map();
  /** Since when each app has been wanted. */
  #wanted = new Map<string, number>();
  readonly #read = new Map<string, { at: number; attempts: Attempt[] | undefined }>();
  #activities = { at: Number.NEGATIVE_INFINITY, reasons: new Map<string, string[]>() };

  constructor(private readonly send: Send) {}

  want(ids: readonly string[]): void {
    const taken = ids.filter((id) => /^application_\d+_\d+$/.test(id)).slice(0, MOST_AT_ONCE);
    this.#wanted = new Map(taken.map((id) => [id, this.#wanted.get(id) ?? Date.now()]));
  }

  get isNeeded(): boolean {
    return this.#wanted.size > 0 || this.found.size > 0;
  }

  async read({ meter }: Watch, isPolling: boolean): Promise<void> {
    const now = Date.now();
    for (const id of this.#read.keys()) if (!this.#wanted.has(id)) this.#read.delete(id);
    const readAt = (id: string): number => this.#read.get(id)?.at ?? 0;
    const due = [...this.#wanted]
      .flatMap(([id, since]) => (now - readAt(id) > FRESH_MS && (!isPolling || now - since > PASSING_MS) ? id : []))
      .sort((a, b) => readAt(a) - readAt(b));
    for (const id of isPolling ? due.slice(0, MOST_A_ROUND) : due) {
      const attempts = await this.send({ path: `${appPath(id)}/appattempts`, decoder: attemptsDecoder, meter }).catch(
        unlessRefused,
      );
      this.#read.set(id, { at: now, attempts });
    }
    if (now - this.#activities.at > ACTIVITIES_EVERY_MS && [...this.#read.values()].some(({ attempts }) => !attempts)) {
      const reasons = await this.send({ path: ACTIVITIES_PATH, decoder: activitiesDecoder, meter }).catch(
        () => new Map(),
      );
      this.#activities = { at: now, reasons };
    }
    const found = new Map(
      [...this.#read].map(([id, { attempts }]) => [id, evidenceOf(attempts, this.#activities.reasons.get(id))]),
    );
    if (!isDeepStrictEqual(found, this.found)) this.found = found;
  }
}
