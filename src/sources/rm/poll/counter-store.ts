// Reads the beans of the queues on the screen, and lays them over the last sweep of all.

import { lineage, parentOf } from '../../../core/model/cluster/tree.js';
import { cachedBy, groupBy, memoize } from '../../../core/util/collections.js';
import { reusing } from '../../../core/util/reusing.js';
import type { GaugeReading, QueueGauges } from '../../../yarn/assemble/readings.js';
import { someBeansDecoder } from '../decode/jmx.js';
import { type Decode, skippingRepeatedAnswers } from '../decode/repeats.js';
import { BEANS } from '../endpoints.js';
import type { Send, Watch } from './want.js';

/** Siblings are read together in one request, unless that is too many beans for the rows that show. */
const MOST_BEANS = 300;
const MOST_SIBLINGS_A_ROW = 50;
/** These have a meaning in a bean's name or in a pattern. Such a queue comes with its siblings, or with the sweep. */
export const NOT_IN_A_QUERY = /[,=:"*?\s]/;

const childrenIn = cachedBy((swept: GaugeReading) => groupBy(swept.queues.keys(), parentOf));

export function beansPath(pattern: string): string {
  return `${BEANS}QueueMetrics,${pattern.split('.').map((name, depth) => `q${depth}=${encodeURIComponent(name)}`)}`;
}

/** Paths whose last part may be `*`, the deepest first. */
export function patternsFor(visible: readonly string[], children: ReadonlyMap<string | null, string[]>): string[] {
  const groups = groupBy(new Set(['root', ...visible.flatMap((path) => lineage(path).reverse())]), parentOf);
  let beansLeft = MOST_BEANS;
  const patterns = [...groups].flatMap(([parent, wanted]) => {
    const siblings = children.get(parent)?.length ?? 0;
    if (parent !== null && NOT_IN_A_QUERY.test(parent)) return [];
    if (parent === null || siblings > Math.min(beansLeft, MOST_SIBLINGS_A_ROW * wanted.length))
      return wanted.filter((path) => !NOT_IN_A_QUERY.test(path));
    beansLeft -= siblings;
    return `${parent}.*`;
  });
  return patterns.sort((a, b) => lineage(b).length - lineage(a).length);
}

/** The RM serves a bean from its cache for so long. */
const CACHED_MS = 10_000;

/** The latest answer to one query for beans. */
interface Beans {
  decode: Decode<Map<string, QueueGauges>>;
  gauges?: Map<string, QueueGauges>;
  /** When it was asked for, if it only repeated the one before. */
  repeatedAt?: number;
  /** An answer that was new after a repeated one shows when the RM filled its cache, and so when it next will. */
  cachedUntil?: number;
}

export class CounterStore {
  /** When the counters on the screen were last read, or known not to have moved. */
  checkedAt = 0;
  #beans = new Map<string, Beans>();
  #sweptAt = 0;
  /** The queues that were read after the last sweep. */
  readonly #newer = new Map<string, { at: number; gauges: QueueGauges }>();
  /** Grows only when one of those differs, so that the tree can be kept until then. */
  #version = 0;
  readonly #merge = memoize((swept: GaugeReading, _version: number): GaugeReading => {
    const changed = [...this.#newer].filter(([path, { gauges }]) => gauges !== swept.queues.get(path));
    if (changed.length === 0) return swept;
    const queues = new Map(swept.queues);
    for (const [path, { gauges }] of changed) queues.set(path, gauges);
    return { ...swept, queues };
  });

  constructor(
    private readonly send: Send,
    private readonly raw: boolean,
  ) {}

  over(swept: GaugeReading): GaugeReading {
    return this.#merge(swept, this.#version);
  }

  /** A sweep takes seconds, and what was read meanwhile is newer than it. */
  noteSweep(askedAt: number): void {
    this.#sweptAt = askedAt;
    this.#beans = new Map();
    this.#version++;
    for (const [path, { at }] of this.#newer) if (at <= askedAt) this.#newer.delete(path);
  }

  /** A counter that was read after `settledAt` cannot have moved since. */
  async read(visible: readonly string[], swept: GaugeReading, settledAt: number, watch: Watch): Promise<void> {
    const askedAt = Date.now();
    const due = visible.filter((path) => (this.#newer.get(path)?.at ?? this.#sweptAt) < settledAt);
    const patterns = due.length > 0 ? patternsFor(due, childrenIn(swept)) : [];
    const [known, fresh] = [this.#beans, new Map<string, QueueGauges>()];
    this.#beans = new Map();
    for (const pattern of patterns) {
      const beans = await this.#readBeans(pattern, known.get(pattern) ?? { decode: skippingRepeatedAnswers() }, watch);
      this.#beans.set(pattern, beans);
      beans.gauges?.forEach((gauges, queue) => void fresh.set(queue, gauges));
    }
    // An RM that has just stepped down still serves JMX, all zeros.
    const submitted = (queues: Map<string, QueueGauges>): number => queues.get('root')?.counters.apps.submitted ?? 0;
    if (fresh.size > 0 && submitted(fresh) < submitted(swept.queues)) throw new Error('the counters have gone back');
    for (const [path, read] of askedAt > this.#sweptAt ? fresh : []) {
      const known = this.#newer.get(path)?.gauges ?? swept.queues.get(path);
      // What a queue holds under labels is in other beans, which only a sweep reads.
      const gauges = reusing(known, { ...read, load: { ...known?.load, ...read.load } });
      if (gauges !== known) this.#version++;
      this.#newer.set(path, { at: askedAt, gauges });
    }
    this.checkedAt = askedAt;
  }

  async #readBeans(pattern: string, last: Beans, watch: Watch): Promise<Beans> {
    const askedAt = Date.now();
    if (askedAt < (last.cachedUntil ?? 0)) return last;
    const { decode, repeatedAt } = last;
    const gauges = await this.send({ path: beansPath(pattern), decoder: someBeansDecoder(this.raw), decode, ...watch });
    if (gauges === last.gauges) return { decode, gauges, repeatedAt: askedAt };
    return { decode, gauges, cachedUntil: repeatedAt && repeatedAt + CACHED_MS };
  }
}
