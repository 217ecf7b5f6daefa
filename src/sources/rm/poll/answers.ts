import type { AsOf, Problem } from '../../../core/model/snapshot.js';
import { reusing } from '../../../core/util/reusing.js';
import { isoTime } from '../../../core/util/units.js';
import type { Readings } from '../../../yarn/assemble/readings.js';
import { ALL_ENDPOINTS, asOfReadings, ENDPOINTS, type Endpoint, type EndpointName } from '../endpoints.js';

/** The latest answer of each endpoint of one active RM, and the endpoints that fail. */
export class Answers {
  readonly readings: Readings = {};
  readonly #readAt = new Map<EndpointName, number>();
  readonly #failures = new Map<EndpointName, Problem>();

  /** When its latest answer was asked for. It is 0 if there is none. */
  readAt(name: EndpointName): number {
    return this.#readAt.get(name) ?? 0;
  }

  get asOf(): AsOf {
    return asOfReadings((name) => (this.#readAt.has(name) ? isoTime(this.readAt(name)) : null));
  }

  get problems(): Problem[] {
    return ALL_ENDPOINTS.flatMap(({ name }) => this.#failures.get(name) ?? []);
  }

  /** Why there are no queue figures, if no endpoint gives any. */
  get queueFailure(): string | undefined {
    const [scheduler, jmx] = [this.#failures.get('scheduler')?.message, this.#failures.get('jmx')?.message];
    if (this.readings.info?.subClusters) return scheduler && `gives no queues: ${scheduler}`;
    return scheduler && jmx && `gives no queues. scheduler: ${scheduler}. jmx: ${jmx}`;
  }

  accept({ name }: Endpoint, reading: Readings, askedAt: number): void {
    // Apps and beans are matched by their names as they are decoded. These keep their places.
    for (const part of ['scheduler', 'nodes'] as const)
      if (reading[part]) Object.assign(reading, { [part]: reusing(this.readings[part], reading[part]) });
    Object.assign(this.readings, reading);
    this.#readAt.set(name, askedAt);
    this.#failures.delete(name);
    this.#forgetFailed();
  }

  /** `isClosed` tells that the caller never gets this endpoint, and that the program is made to do without it. */
  fail({ name }: Endpoint, message: string, isClosed = false): void {
    this.#failures.set(name, { part: name, message, ...(!isClosed && { isFailure: true }) });
    this.#forgetFailed();
  }

  /** While nothing gives queue figures, the last ones are kept, and the snapshot is marked as stale. */
  #forgetFailed(): void {
    for (const { name, reading } of this.queueFailure ? [] : ENDPOINTS) {
      if (!this.#failures.has(name)) continue;
      this.readings[reading] = undefined;
      this.#readAt.delete(name);
    }
  }
}
