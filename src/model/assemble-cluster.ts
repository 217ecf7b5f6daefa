import { groupBy, mapValues } from './collections.js';
import { UNKNOWN_COUNTERS } from './metrics.js';
import type { Queue } from './queue.js';
import type { GaugeReading, Readings, SchedulerReading } from './readings.js';
import {
  addLoad,
  DEFAULT_PARTITION,
  NO_LOAD,
  NO_RESOURCES,
  type Resources,
  resourcesOf,
  sumResources,
  UNKNOWN_LOAD,
} from './resources.js';
import type { Cluster, ClusterNode, NodeCounts } from './snapshot.js';

export type PartitionTotals = Record<string, Resources | null>;

/** A draining node counts for what it still runs, as it does in the scheduler. */
function sizeOfNodes(nodes: readonly ClusterNode[]): Resources | null {
  return sumResources([
    NO_RESOURCES,
    ...nodes.filter((node) => node.state === 'RUNNING').map((node) => node.total),
    ...nodes.filter((node) => node.state === 'DECOMMISSIONING').map((node) => resourcesOf(node.allocated)),
  ]);
}

function partitionNames(scheduler?: SchedulerReading, gauges?: GaugeReading): string[] {
  return [...Object.keys(scheduler?.queues[0]?.limits.partitions ?? {}), ...Object.keys(gauges?.totals ?? {})];
}

/** Each partition's size, from the most direct witness that has answered. */
export function partitionTotals({ scheduler, gauges, nodes, summary }: Readings): PartitionTotals {
  const byLabel = groupBy(nodes ?? [], (node) => node.partition);
  const names = [...new Set([DEFAULT_PARTITION, ...[...partitionNames(scheduler, gauges), ...byLabel.keys()].sort()])];
  const totalOf = (name: string): Resources | null => {
    const told = scheduler?.totals[name];
    if (told?.vcores != null) return told;
    if (nodes) return sizeOfNodes(byLabel.get(name) ?? []);
    const summed = name === DEFAULT_PARTITION ? (names.length === 1 && summary?.total) || summary?.defaultTotal : null;
    return summed ?? told ?? gauges?.totals[name] ?? null;
  };
  return Object.fromEntries(names.map((name) => [name, totalOf(name)]));
}

export function countNodes(nodes: readonly ClusterNode[] | undefined): NodeCounts {
  const byState = groupBy(nodes ?? [], (node) => node.state);
  const count = (state: string): number | null => (nodes ? (byState.get(state)?.length ?? 0) : null);
  return {
    active: count('RUNNING'),
    unhealthy: count('UNHEALTHY'),
    decommissioning: count('DECOMMISSIONING'),
    decommissioned: count('DECOMMISSIONED'),
    lost: count('LOST'),
    rebooted: count('REBOOTED'),
    shutdown: count('SHUTDOWN'),
  };
}

export function largestGap(nodes: readonly ClusterNode[] | null | undefined): Resources | null {
  if (!nodes) return null;
  return nodes.reduce((best, { free }) => ((free.memoryMB ?? 0) > (best.memoryMB ?? 0) ? free : best), NO_RESOURCES);
}

export function assembleCluster(readings: Readings, totals: PartitionTotals, queues: readonly Queue[] | null): Cluster {
  const { info, summary, scheduler, gauges, nodes } = readings;
  const tops = queues?.filter((queue) => queue.parent === null);
  const { allocated, pending, reserved } = tops ? tops.reduce(addLoad, NO_LOAD) : UNKNOWN_LOAD;
  const listed = countNodes(nodes);
  const rootApps = tops?.[0]?.apps ?? UNKNOWN_COUNTERS.apps;
  const counts = Object.entries(listed).map(([state, count]) => [
    state,
    summary?.nodes[state as keyof NodeCounts] ?? count,
  ]);
  return {
    id: info?.id ?? null,
    version: info?.version ?? null,
    startedAt: info?.startedAt ?? null,
    total: summary?.total ?? sumResources(Object.values(totals)),
    allocated,
    pending,
    reserved,
    partitions: mapValues(totals, (total) => ({ total })),
    largestGap: largestGap(nodes),
    nodes: Object.fromEntries(counts),
    apps: rootApps.submitted === null && summary ? summary.apps : rootApps,
    compares: gauges?.compares ?? scheduler?.compares ?? null,
    preemption: readings.preemption ?? scheduler?.preemption ?? null,
  };
}
