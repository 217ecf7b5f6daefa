// Joins the scheduler's tree and limits with each queue's load and counters.

import { type App, isScheduled } from '../../core/model/apps/app.js';
import type { PartitionLimits, Queue, QueueLimits, QueuePartition, QueueUser } from '../../core/model/cluster/queue.js';
import {
  type Figure,
  NO_RESOURCES,
  NO_USAGE,
  type RawMetrics,
  type Resources,
  scaleResources,
  sumResources,
  type Usage,
} from '../../core/model/cluster/resources.js';
import { appsByQueue, sumUsers } from '../../core/model/cluster/tallies.js';
import { inTreeOrder, isWithin, lineage, parentOf, shapeOf } from '../../core/model/cluster/tree.js';
import { entryOf, mapValues } from '../../core/util/collections.js';
import type { PartitionTotals } from './cluster.js';
import { UNKNOWN_COUNTERS } from './metrics.js';
import {
  type Earlier,
  type LoadContext,
  leafLoad,
  parentCounters,
  parentLoad,
  type QueueAnswers,
} from './queue-load.js';
import type { Branch, GaugeReading } from './readings.js';

export interface TreeContext extends LoadContext {
  totals: PartitionTotals;
  hasApps: boolean;
  /** The embedded engine's records are all of one moment, and an event may name a parent, so nothing is summed. */
  isExact: boolean;
  raw: boolean;
}

const NONE: never[] = [];
const CLOSED = { guaranteed: NO_RESOURCES, maximum: NO_RESOURCES };

/** The tree that the records' own names imply, for when no scheduler has answered. */
export function branchesOf(paths: Iterable<string>): Branch[] {
  const all = [...new Set([...paths].flatMap(lineage))].map((path) => ({ path, parent: parentOf(path) }));
  const parents = new Set(all.map((branch) => branch.parent));
  return inTreeOrder(all.map((branch) => ({ ...branch, leaf: !parents.has(branch.path) })));
}

/** The RM can make a queue for an app before the scheduler's answer has been read again. */
export function withQueuesOf(apps: readonly App[], branches: readonly Branch[]): readonly Branch[] {
  const known = shapeOf(branches).places;
  const paths = apps.filter((app) => !known.has(app.queue) && isScheduled(app)).map((app) => app.queue);
  const added = branchesOf(paths.filter((path) => isWithin(path, 'root'))).filter(({ path }) => !known.has(path));
  return added.length === 0 ? branches : inTreeOrder([...branches, ...added]);
}

/** RMs before 3.1 give limits as percentages only. */
function resolveLimits(limits: QueueLimits, totals: PartitionTotals): QueueLimits {
  if (Object.values(limits.partitions).every((row) => row.guaranteed && row.maximum)) return limits;
  const resolve = (row: PartitionLimits, name: string): PartitionLimits => {
    const total = entryOf(totals, name);
    const share = (percent: Figure): Resources | null =>
      total && percent !== null ? scaleResources(total, percent / 100) : null;
    return {
      ...row,
      guaranteed: row.guaranteed ?? share(row.guaranteedPercent),
      maximum: row.maximum ?? share(row.maximumPercent),
    };
  };
  return { ...limits, partitions: mapValues(limits.partitions, resolve) };
}

/** With `--raw`, each user also has the RM's own figures, and those who have left are listed too. */
function withUserMetrics(users: QueueUser[] | null, measured: QueueUser[] = []): QueueUser[] | null {
  const idle = measured.map(({ name }) => ({ name, allocated: NO_USAGE, pending: NO_USAGE }));
  const metricsOf = (user: string): RawMetrics | null => measured.find(({ name }) => name === user)?.metrics ?? null;
  return users && sumUsers([...users, ...idle]).map((user) => ({ ...user, metrics: metricsOf(user.name) }));
}

function assembleQueue(
  answers: QueueAnswers,
  children: readonly Queue[],
  context: TreeContext,
  earlier?: Earlier,
): Queue {
  const { branch, gauges } = answers;
  const isSum = !context.isExact && (!branch.leaf || children.length > 0);
  const load = isSum ? parentLoad(branch, children, context, earlier) : leafLoad(answers, context);
  const measured = gauges?.counters ?? UNKNOWN_COUNTERS;
  const counters = isSum ? (earlier?.queue ?? parentCounters(measured, children)) : measured;
  const limits = branch.limits ? resolveLimits(branch.limits, context.totals) : null;
  const partitions = mapValues(load.partitions, ({ allocated, pending, reserved }, name): QueuePartition => {
    // A partition that the scheduler leaves out of a queue's limits is closed to it.
    const bounds = limits ? (entryOf(limits.partitions, name) ?? CLOSED) : context.hasLabels ? undefined : gauges;
    return { allocated, pending, reserved, guaranteed: bounds?.guaranteed ?? null, maximum: bounds?.maximum ?? null };
  });
  const rows = Object.values(partitions);
  const { containers } = counters.preempted;
  const queue: Queue = {
    path: branch.path,
    parent: branch.parent,
    leaf: branch.leaf,
    state: branch.state ?? null,
    allocated: load.allocated,
    pending: load.pending,
    reserved: load.reserved,
    guaranteed: sumResources(rows.map((row) => row.guaranteed)),
    maximum: sumResources(rows.map((row) => row.maximum)),
    partitions,
    apps: { ...counters.apps, ...load.apps },
    preempted: context.kind === 'fair' ? { ...UNKNOWN_COUNTERS.preempted, containers } : counters.preempted,
    preemptedPerMinute: null,
    runtimeBuckets: counters.runtimeBuckets,
    locality: counters.locality,
    firstContainerDelay: counters.firstContainerDelay,
    fair: branch.fair ?? null,
    limits,
    users: load.users,
    waiting: context.hasApps ? NONE : null,
  };
  if (!context.raw) return queue;
  return { ...queue, users: withUserMetrics(load.users, answers.gaugeUsers), metrics: gauges?.metrics ?? null };
}

/** What an app has used so far moves at every reading, and no queue's figures rest on that. */
function weighsAlike(a: App, b: App | undefined): boolean {
  const isSame = (x: Usage, y: Usage): boolean =>
    x === y ||
    (x.memoryMB === y.memoryMB && x.vcores === y.vcores && x.containers === y.containers && !x.custom && !y.custom);
  if (!b || a.queue !== b.queue || a.state !== b.state || a.hidden !== b.hidden) return false;
  return isSame(a.allocated, b.allocated) && isSame(a.pending, b.pending) && isSame(a.reserved, b.reserved);
}

/** The apps whose coming, going or change shows in their queue. */
function weighingDifferently(gone: App[], come: App[], { hasLabels }: TreeContext): App[] {
  const earlier = new Map(gone.map((app) => [app.id, app]));
  const alike = new Set(come.filter((app) => !hasLabels && weighsAlike(app, earlier.get(app.id))).map(({ id }) => id));
  return [...come, ...gone].filter(({ id }) => !alike.has(id));
}

/** Keeps the tree. A changed app or bean makes its own queue and that queue's ancestors anew, and nothing else. */
export class TreeStore {
  readonly #appsByQueue = appsByQueue();
  #last: { context: string; branches: readonly Branch[]; gauges: GaugeReading | undefined } | undefined;
  #queues: Queue[] = [];

  /** `apps` is undefined unless all are listed. */
  update(
    branches: readonly Branch[],
    gauges: GaugeReading | undefined,
    apps: readonly App[] | undefined,
    context: TreeContext,
  ): Queue[] {
    const last = this.#last;
    const described = JSON.stringify([context, apps === undefined]);
    this.#last = { context: described, branches, gauges };
    const { groups, gone, come } = this.#appsByQueue(apps ?? NONE);
    const shape = shapeOf(branches);
    const isWhole = last?.context !== described || shapeOf(last.branches) !== shape;
    /** The queues to make anew, and those among them for which more than some apps has changed. */
    const [stale, remeasured] = [new Set<number>(isWhole ? branches.keys() : []), new Set<number>()];
    const mark = (path: string, places: Set<number>): void => {
      for (let at: string | null = path; at !== null; at = parentOf(at)) places.add(shape.places.get(at) ?? 0);
    };
    const changed = isWhole ? [] : weighingDifferently(gone, come, context);
    for (const { queue } of changed) mark(queue, stale);
    if (!isWhole && (last.branches !== branches || last.gauges !== gauges))
      branches.forEach((branch, place) => {
        const { path } = branch;
        const isSame =
          gauges?.queues.get(path) === last.gauges?.queues.get(path) && gauges?.users === last.gauges?.users;
        if (!isSame || branch !== last.branches[place]) for (const places of [stale, remeasured]) mark(path, places);
      });
    if (stale.size === 0 || branches.length === 0) return isWhole ? [] : this.#queues;

    const queues = isWhole ? new Array<Queue>(branches.length) : [...this.#queues];
    const changedUsers = new Set(changed.map(({ user }) => user));
    const isByApps = !isWhole && context.witness === 'apps' && !context.raw;
    // Children stand after their parents, so going backwards makes them first.
    for (const place of [...stale].sort((a, b) => b - a)) {
      const branch = branches[place] as Branch;
      const answers: QueueAnswers = {
        branch,
        gauges: gauges?.queues.get(branch.path),
        gaugeUsers: gauges?.users ? (gauges.users.get(branch.path) ?? NONE) : undefined,
        apps: apps && (groups.get(branch.path) ?? NONE),
      };
      const children = shape.children.get(branch.path)?.map((child) => queues[child] as Queue) ?? NONE;
      const earlier = isByApps && !remeasured.has(place) ? { queue: queues[place] as Queue, changedUsers } : undefined;
      queues[place] = assembleQueue(answers, children.toReversed(), context, earlier);
    }
    this.#queues = queues;
    return queues;
  }
}
