import type { App } from './app.js';
import { assembleCluster, partitionTotals } from './assemble-cluster.js';
import { assembleQueue, type Branch, branchesOf, type QueueContext } from './assemble-queues.js';
import { memoize } from './collections.js';
import type { Queue } from './queue.js';
import type { GaugeReading, Readings, SchedulerReading } from './readings.js';
import type { AsOf, Problem, Snapshot, SourceInfo } from './snapshot.js';
import { tallyApps, tallyUsers } from './tallies.js';
import { lineage, queueResolver } from './tree.js';

export interface Occasion {
  time: string;
  asOf: AsOf;
  source: SourceInfo;
  problems?: Problem[];
}

/** Apps name their queue as it was submitted, which may be the short name. */
export function withFullQueuePaths(apps: readonly App[], queues: readonly Pick<Branch, 'path' | 'leaf'>[]): App[] {
  const resolve = queueResolver(queues);
  return apps.map((app) => {
    const queue = resolve(app.queue) ?? app.queue;
    return queue === app.queue ? app : { ...app, queue };
  });
}

const FIGURE_GROUPS = ['allocated', 'pending', 'reserved', 'apps'] as const;
const MOST_NAMED = 20;

function negativeFigures(queues: readonly Queue[]): Problem[] {
  const found: string[] = [];
  for (const queue of queues) {
    for (const group of FIGURE_GROUPS) {
      const figures: object = queue[group];
      for (const name in figures) {
        const value = figures[name as keyof object];
        if (typeof value === 'number' && value < 0)
          found.push(`${queue.path} has a negative ${group}.${name}: ${value}`);
      }
    }
  }
  const more = found.length > MOST_NAMED ? [`${found.length - MOST_NAMED} more figures are negative`] : [];
  return [...found.slice(0, MOST_NAMED), ...more].map((message) => ({ part: 'queues', message }));
}

/** Makes the function that joins readings into a snapshot. It redoes only the work whose inputs changed. */
export function assembler({
  raw = false,
}: {
  raw?: boolean;
} = {}): (readings: Readings, occasion: Occasion) => Snapshot {
  const gaugeTree = memoize((gauges: GaugeReading) => branchesOf(gauges.queues.keys()));
  const resolveApps = memoize(withFullQueuePaths);
  const tallyQueues = memoize((apps: App[]) => tallyApps(apps, (app) => lineage(app.queue)));
  const usersOf = memoize((apps: App[] | undefined, scheduler: SchedulerReading | undefined) =>
    apps || scheduler?.kind === 'capacity' ? tallyUsers(apps, scheduler?.queues) : null,
  );

  return (readings, { time, asOf, source, problems = [] }) => {
    const { scheduler, gauges } = readings;
    const branches = scheduler?.queues ?? (gauges && gaugeTree(gauges));
    const apps = readings.apps && branches ? resolveApps(readings.apps, branches) : readings.apps;
    const context: QueueContext = {
      kind: scheduler?.kind ?? gauges?.kind ?? null,
      totals: partitionTotals(readings),
      gauges,
      tallies: () => apps && tallyQueues(apps),
      users: usersOf(apps, scheduler) ?? (gauges?.users ? new Map() : null),
      hasApps: apps !== undefined,
      raw,
    };
    const queues = branches?.map((branch) => assembleQueue(branch, context)) ?? null;
    const cluster = assembleCluster(readings, context.totals, queues);
    const ambiguous = (gauges?.ambiguous ?? []).map((path) => ({
      part: 'jmx',
      message: `several beans are tagged ${path}; the first is shown`,
    }));
    return {
      schema: 1,
      time,
      asOf,
      source,
      scheduler: context.kind,
      partition: null,
      cluster: raw ? { ...cluster, metrics: readings.summary?.metrics ?? null } : cluster,
      queues,
      apps: apps ?? null,
      nodes: readings.nodes ?? null,
      problems: [...problems, ...ambiguous, ...negativeFigures(queues ?? [])],
    };
  };
}
