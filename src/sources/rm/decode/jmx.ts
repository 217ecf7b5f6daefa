import type { QueueUser } from '../../../core/model/cluster/queue.js';
import {
  addLoad,
  addResources,
  addUsage,
  DEFAULT_PARTITION,
  type Load,
  NO_LOAD,
  type RawMetrics,
  type Resources,
  toFigure,
} from '../../../core/model/cluster/resources.js';
import { type Fields, fields, text } from '../../../core/model/fields.js';
import { compareText, getOrAdd } from '../../../core/util/collections.js';
import { reusing } from '../../../core/util/reusing.js';
import { countersOf, layoutOf, loadOf, type MetricLayout } from '../../../yarn/assemble/metrics.js';
import type { GaugeReading, QueueGauges } from '../../../yarn/assemble/readings.js';
import { withFifoRoot } from '../../../yarn/assemble/scheduler-shapes.js';
import type { Decoder } from './json-stream.js';
import { checkDepth, decodedList, envelope, partitionName } from './values.js';

function rawMetrics(bean: Fields): RawMetrics {
  const attributes = Object.entries(bean).filter(
    ([name]) => name !== 'name' && name !== 'modelerType' && !name.startsWith('tag.'),
  );
  return Object.fromEntries(attributes.map(([name, value]) => [name, toFigure(value)]));
}

function pair(bean: Fields, prefix: string): Resources | undefined {
  const memoryMB = toFigure(bean[`${prefix}MB`]);
  const vcores = toFigure(bean[`${prefix}VCores`]);
  // The memory-only calculator reports 1 vcore, and Fair 0, for what it does not divide.
  return memoryMB === null ? undefined : { memoryMB, vcores: vcores !== null && vcores > 1 ? vcores : null };
}

/** Gathers beans as they come, in any order. Only tags identify a bean: odd names spoil its `name`. */
class Beans {
  readonly #queues = new Map<string, QueueGauges>();
  readonly #labelled = new Map<string, Record<string, Load>>();
  readonly #users = new Map<string, Map<string, QueueUser>>();
  readonly #totals = new Map<string, Resources>();
  readonly #ambiguous = new Set<string>();
  readonly #raw: boolean;
  readonly #layouts = new Map<number, MetricLayout>();
  #top: Fields = {};

  constructor(raw: boolean) {
    this.#raw = raw;
  }

  add(bean: Fields): void {
    if (!/QueueMetrics/.test(text(bean.name) ?? 'QueueMetrics')) return;
    const [queue, user] = [text(bean['tag.Queue']), text(bean['tag.User'])];
    const partition = 'tag.Partition' in bean ? partitionName(bean['tag.Partition']) : undefined;
    // The default partition's beans repeat the plain ones.
    if (partition === DEFAULT_PARTITION) return;
    if (queue === null) {
      if (partition) this.#addTotal(partition, bean, true);
      return;
    }
    checkDepth(queue.split('.').length);
    const layout = this.#layoutOf(bean);
    const load = loadOf(bean, layout);
    if (user !== null) this.#addUser(queue, user, load, partition ? undefined : bean);
    else if (partition) this.#labelled.set(queue, { ...this.#labelled.get(queue), [partition]: load });
    else if (this.#queues.has(queue)) this.#ambiguous.add(queue);
    else {
      if (queue === 'root' || queue === 'default') this.#top = bean;
      this.#queues.set(queue, {
        load: { [DEFAULT_PARTITION]: load },
        counters: countersOf(bean, layout),
        guaranteed: pair(bean, 'Guaranteed') ?? pair(bean, 'SteadyFairShare'),
        maximum: pair(bean, 'MaxCapacity'),
        metrics: this.#raw ? rawMetrics(bean) : undefined,
      });
    }
  }

  /** For an answer about only some queues. */
  some(): Map<string, QueueGauges> {
    return this.#queues;
  }

  finish(before?: GaugeReading): GaugeReading {
    if (this.#queues.size === 0) throw new Error('the answer has no QueueMetrics beans');
    for (const [path, labelled] of this.#labelled) {
      const gauges = this.#queues.get(path);
      if (gauges) gauges.load = { ...gauges.load, ...labelled };
    }
    for (const [path, gauges] of before ? this.#queues : [])
      this.#queues.set(path, reusing(before?.queues.get(path), gauges));
    const top = this.#top;
    const kind =
      'FairShareMB' in top ? 'fair' : 'GuaranteedMB' in top || 'AMResourceLimitMB' in top ? 'capacity' : null;
    this.#addTotal(DEFAULT_PARTITION, top, kind !== 'fair');
    const vcores = toFigure(top.GuaranteedVCores);
    const users = [...this.#users].map(
      ([path, byName]) => [path, [...byName.values()].sort((a, b) => compareText(a.name, b.name))] as const,
    );
    const reading: GaugeReading = {
      kind,
      queues: this.#queues,
      users: users.length > 0 ? new Map(users) : null,
      totals: Object.fromEntries(this.#totals),
      compares: kind === 'fair' ? 'all' : vcores ? (vcores > 1 ? 'all' : 'memory') : null,
      ambiguous: [...this.#ambiguous],
    };
    return top['tag.Queue'] === 'default' && !this.#queues.has('root') ? withFifoRoot(reading) : reading;
  }

  /** Beans with as many attributes have the same ones, and working them out for each bean is dear. */
  #layoutOf(bean: Fields): MetricLayout {
    return getOrAdd(this.#layouts, Object.keys(bean).length, () => layoutOf(bean));
  }

  #addTotal(partition: string, bean: Fields, countsReserved: boolean): void {
    const { allocated, reserved } = loadOf(bean, { bucketMinutes: [], customResources: [] });
    const available = { memoryMB: toFigure(bean.AvailableMB), vcores: toFigure(bean.AvailableVCores) };
    const total = addResources(available, countsReserved ? addUsage(allocated, reserved) : allocated);
    if (total.memoryMB !== null) this.#totals.set(partition, total);
  }

  #addUser(queue: string, name: string, load: Load, plainBean: Fields | undefined): void {
    const users = getOrAdd(this.#users, queue, () => new Map<string, QueueUser>());
    const before = users.get(name);
    const { allocated, pending } = addLoad({ ...NO_LOAD, ...before }, load);
    users.set(name, {
      ...before,
      name,
      allocated,
      pending,
      ...(this.#raw && plainBean && { metrics: rawMetrics(plainBean) }),
    });
  }
}

function beansDecoder<Result>(raw: boolean, finish: (beans: Beans) => Result): Decoder<Result> {
  const beans = new Beans(raw);
  const item = (value: unknown): void => beans.add(fields(value));
  return {
    lists: ['beans'],
    item,
    finish(answer) {
      envelope(answer, 'beans');
      decodedList(fields(answer).beans, item);
      return finish(beans);
    },
  };
}

export function jmxDecoder(raw: boolean, before?: GaugeReading): Decoder<GaugeReading> {
  return beansDecoder(raw, (beans) => beans.finish(before));
}

export function someBeansDecoder(raw: boolean): Decoder<Map<string, QueueGauges>> {
  return beansDecoder(raw, (beans) => beans.some());
}

/** Reads the answer to a query for partition beans: whether any node label is in use. */
export const hasLabelsDecoder: Decoder<boolean> = {
  lists: ['beans'],
  item: isLabelled,
  finish: (answer) => decodedList(fields(answer).beans, isLabelled).includes(true),
};

function isLabelled(bean: unknown): boolean {
  return partitionName(fields(bean)['tag.Partition']) !== DEFAULT_PARTITION;
}
