// What the rules need to know of a snapshot, worked out once however many apps wait.

import { type App, askingApps, compareAppIds, isInPartition } from '../../core/model/apps/app.js';
import type { Holder } from '../../core/model/apps/waiting.js';
import type { PartitionLimits, Queue, UserLimits } from '../../core/model/cluster/queue.js';
import {
  amountOf,
  NO_RESOURCES,
  type Resources,
  resourceNames,
  resourcesOf,
} from '../../core/model/cluster/resources.js';
import { appsByQueue } from '../../core/model/cluster/tallies.js';
import { childrenOf, isWithin, lineage, queuesByPath } from '../../core/model/cluster/tree.js';
import { type ClusterNode, comparedResources, type Snapshot } from '../../core/model/snapshot.js';
import { cachedBy, entryOf, getOrAdd, groupBy, memoize, sumBy } from '../../core/util/collections.js';
import type { Calculator } from '../../yarn/rules/calculator.js';
import { type Dimensions, toVector, type Vector } from '../../yarn/rules/vector.js';

/** How one size of ask stands to the nodes in service of some partitions. */
export interface Room {
  nodes: ClusterNode[];
  /** How many could hold it if they were empty. */
  largeEnough: number;
  /** Those that could hold it now. */
  open: ClusterNode[];
  /** The first resource in which all gaps together are too small, and their sum. */
  short: { resource: string; free: number } | undefined;
}

const MOST_HOLDERS = 3;
/** Hadoop's default. */
const USUAL_MINIMUM_MB = 1024;

export function largestHolders(holders: Holder[], resource = 'memoryMB'): Holder[] {
  const size = (holder: Holder): number => amountOf(holder.holds, resource) ?? 0;
  return holders
    .filter((holder) => size(holder) > 0)
    .sort((a, b) => size(b) - size(a))
    .slice(0, MOST_HOLDERS);
}

export function appHolder({ id, allocated }: App): Holder {
  return { kind: 'app', name: id, holds: resourcesOf(allocated) };
}

export function limitsIn(queue: Queue | undefined, partition: string): PartitionLimits | undefined {
  return entryOf(queue?.limits?.partitions, partition);
}

function roomOn(nodes: ClusterNode[], size: Resources, resources: string[]): Room {
  const needed = (name: string): number => amountOf(size, name) ?? 0;
  const has = (room: Resources, name: string): number => amountOf(room, name) ?? Number.POSITIVE_INFINITY;
  const covers = (room: Resources): boolean => resources.every((name) => has(room, name) >= needed(name));
  const gaps = resources.map((resource) => ({
    resource,
    free: sumBy(nodes, (node) => Math.max(0, has(node.free, resource))),
  }));
  return {
    nodes,
    largeEnough: nodes.filter((node) => covers(node.total)).length,
    open: nodes.filter((node) => covers(node.free)),
    short: gaps.find(({ resource, free }) => free < needed(resource)),
  };
}

/** What rests on the nodes alone serves every snapshot until they are read again. */
const servingIn = cachedBy((_: ClusterNode[]) => new Map<string, ClusterNode[]>());
const roomsOf = cachedBy((_: ClusterNode[]) => new Map<string, Room>());

/** Snapshots follow each other, so all indexes share the grouping of the latest. */
const appsOfLeaves = memoize(appsByQueue());
const NO_APPS: App[] = [];

export class ClusterIndex {
  readonly #results = new Map<string, unknown>();

  /** The names of the places of this cluster's vectors. */
  readonly dimensions: Dimensions;

  constructor(readonly snapshot: Snapshot) {
    this.dimensions = resourceNames(snapshot.cluster.total ?? NO_RESOURCES);
  }

  /** Computes a thing once for each `key`. */
  once<Value>(key: string, compute: () => Value): Value {
    const known = this.#results.get(key);
    if (known !== undefined || this.#results.has(key)) return known as Value;
    const value = compute();
    this.#results.set(key, value);
    return value;
  }

  queue(path: string): Queue | undefined {
    return this.snapshot.queues ? queuesByPath(this.snapshot.queues).get(path) : undefined;
  }

  /** The queue and then its ancestors. */
  lineage(path: string): Queue[] {
    return this.once(`lineage ${path}`, () => lineage(path).flatMap((each) => this.queue(each) ?? []));
  }

  children(path: string): Queue[] {
    return this.once(`children ${path}`, () => childrenOf(this.snapshot.queues ?? [], path));
  }

  leavesUnder(path: string): Queue[] {
    const isUnder = (queue: Queue): boolean => queue.leaf && isWithin(queue.path, path);
    return this.once(`leaves ${path}`, () => {
      const own = this.queue(path);
      return own?.leaf ? [own] : (this.snapshot.queues?.filter(isUnder) ?? []);
    });
  }

  appsUnder(path: string): App[] {
    if (this.queue(path)?.leaf) return appsOfLeaves(this.snapshot.apps ?? NO_APPS).groups.get(path) ?? [];
    return this.once(`apps ${path}`, () => this.snapshot.apps?.filter((app) => isWithin(app.queue, path)) ?? []);
  }

  appsOf(user: string): App[] {
    return this.once('users', () => groupBy(this.snapshot.apps ?? [], (app) => app.user)).get(user) ?? [];
  }

  get asking(): App[] {
    return askingApps(this.snapshot.apps ?? NO_APPS);
  }

  appsOfUserIn(path: string, user: string): App[] {
    return this.once(`users in ${path}`, () => groupBy(this.appsUnder(path), (app) => app.user)).get(user) ?? [];
  }

  user(leaf: Queue | undefined, name: string): UserLimits | undefined {
    const users = leaf?.limits?.users;
    if (!users?.length) return undefined;
    return this.once(`user rows ${leaf?.path}`, () => new Map(users.map((user) => [user.name, user]))).get(name);
  }

  /** A leaf's apps that ask for something, as FIFO ordering serves them: by priority, then by age. */
  line(path: string): App[] {
    const inOrder = (a: App, b: App): number => (b.priority ?? 0) - (a.priority ?? 0) || compareAppIds(a.id, b.id);
    return this.once(`line ${path}`, () =>
      this.appsUnder(path)
        .filter((app) => app.asks?.length)
        .sort(inOrder),
    );
  }

  total(partition: string): Resources | null {
    return entryOf(this.snapshot.cluster.partitions, partition)?.total ?? null;
  }

  /** The smallest container. Where the RM did not tell, no ask can be below it. */
  get minimumMB(): number {
    return this.once(
      'minimum',
      () =>
        this.snapshot.cluster.settings?.minimumAllocationMB ||
        (this.snapshot.apps ?? []).reduce(
          (least, { asks }) => Math.min(least, asks?.[0]?.size.memoryMB || least),
          USUAL_MINIMUM_MB,
        ),
    );
  }

  vector(resources: Resources): Vector {
    return toVector(resources, this.dimensions);
  }

  /** Undefined while the size of the partition is unknown. */
  calculator(partition: string): Calculator | undefined {
    return this.once(`calculator ${partition}`, () => {
      const { cluster } = this.snapshot;
      const total = this.total(partition);
      if (!total) return undefined;
      return {
        total: this.vector(total),
        clusterTotal: this.vector(cluster.total ?? total),
        compared: cluster.compares === 'all' ? this.dimensions.length : 1,
        minimum: this.vector({ memoryMB: this.minimumMB, vcores: 1 }),
      };
    });
  }

  compared(size: Resources): string[] {
    return comparedResources(this.snapshot.cluster, size);
  }

  /** Undefined when the nodes were not read. */
  nodesInService(partitions: readonly string[]): ClusterNode[] | undefined {
    const { nodes } = this.snapshot;
    const serves = ({ state, partition }: ClusterNode): boolean =>
      state === 'RUNNING' && partitions.includes(partition);
    return nodes ? getOrAdd(servingIn(nodes), String(partitions), () => nodes.filter(serves)) : undefined;
  }

  room(partitions: readonly string[], size: Resources): Room | undefined {
    const nodes = this.nodesInService(partitions);
    if (!nodes) return undefined;
    const resources = this.compared(size);
    return getOrAdd(roomsOf(nodes), `${resources} ${JSON.stringify(size)}`, () => roomOn(nodes, size, resources));
  }

  /** The largest apps under a queue, in some partitions. */
  holdersUnder(path: string, partitions: readonly string[]): Holder[] {
    return this.once(`holders ${partitions} ${path}`, () =>
      largestHolders(
        this.appsUnder(path)
          .filter((app) => partitions.some((partition) => isInPartition(app, partition)))
          .map(appHolder),
      ),
    );
  }
}
