// What a new job could get in a leaf now, without preemption.

import { borrowableLabels } from '../../core/model/cluster/nodes.js';
import type { Queue } from '../../core/model/cluster/queue.js';
import {
  addResources,
  amountOf,
  DEFAULT_PARTITION,
  type Figure,
  mapResources,
  NO_RESOURCES,
  plus,
  type Resources,
  scaleResources,
} from '../../core/model/cluster/resources.js';
import type { ClusterNode, Snapshot } from '../../core/model/snapshot.js';
import type { Limits } from '../../core/model/sources/source.js';
import { wholeOf } from '../../core/model/whole.js';
import { cachedBy, memoize } from '../../core/util/collections.js';
import { isFirstMaster } from '../../yarn/rules/master-limits.js';
import { FAIR_TOP } from '../../yarn/scheduler-config/catalogue.js';
import { ClusterIndex, limitsIn } from './cluster-index.js';
import { type Allowance, ceilingsOf, isClosed, leftIn, masterAllowances, queueAtAppLimit } from './limits.js';
import { offerTo } from './offers.js';
import { userLimitMB, userRoom } from './user-limit.js';

/** Only the latest is kept, since the history would keep an index for each of its frames. */
const indexOf = memoize((snapshot: Snapshot) => new ClusterIndex(snapshot));
const freeOn = cachedBy((nodes: ClusterNode[]) => nodes.map(({ free }) => free).reduce(addResources, NO_RESOURCES));

function smallest(index: ClusterIndex): Resources {
  return { memoryMB: index.minimumMB, vcores: 1 };
}

function holdsSmallest(index: ClusterIndex, allowance: Allowance | undefined): boolean {
  const size = smallest(index);
  return !allowance || index.compared(size).every((name) => leftIn(allowance, name) >= (amountOf(size, name) ?? 0));
}

/** What the nodes, the maximums and the user limit leave in one partition. */
function roomIn(index: ClusterIndex, leaf: Queue, user: string, partition: string, isBorrowed: boolean): Resources {
  if (!isBorrowed && isClosed(index, leaf, partition)) return NO_RESOURCES;
  const free = index.once(`usable ${partition}`, () => freeOn(index.room([partition], smallest(index))?.open ?? []));
  // A borrowed label is bounded only by its size, which is root's maximum there.
  const ceilings: Allowance[] = [...ceilingsOf(index, isBorrowed ? 'root' : leaf.path, partition)];
  const offer = isBorrowed ? undefined : offerTo(index, leaf.path, partition);
  if (offer?.isBlocked && leaf.limits?.ordering !== 'fair') return NO_RESOURCES;
  if (offer) ceilings.push({ used: NO_RESOURCES, limit: offer.room });
  const allowed = mapResources(free, (name) =>
    Math.min(amountOf(free, name) ?? 0, ...ceilings.map((ceiling) => leftIn(ceiling, name))),
  );
  const fits = (limit: Resources): boolean => holdsSmallest(index, { used: NO_RESOURCES, limit });
  const room = fits(allowed) ? userRoom(index, { leaf, user, partition, isBorrowed }, allowed) : NO_RESOURCES;
  if (!fits(room)) return NO_RESOURCES;
  return { ...room, memoryMB: (room.memoryMB ?? 0) - ((room.memoryMB ?? 0) % index.minimumMB) };
}

/** Null where it cannot be told: Fair works a queue's limit out from a share that it has only while it runs apps. */
function admitsMaster(
  index: ClusterIndex,
  leaf: Queue,
  user: string,
  partition: string,
  room: Resources,
): boolean | null {
  if (room === NO_RESOURCES) return false;
  const allowances = masterAllowances(index, leaf, user, partition);
  if (leaf.fair && !leaf.fair.fairResources?.memoryMB) {
    const limit = scaleResources(
      limitsIn(leaf, partition)?.guaranteed ?? NO_RESOURCES,
      FAIR_TOP.queueMaxAMShareDefault.default,
    );
    return [allowances.queue, { used: NO_RESOURCES, limit }].every((each) => holdsSmallest(index, each)) || null;
  }
  const { amUsed, userAmLimit } = limitsIn(leaf, partition) ?? {};
  if (!leaf.fair && isFirstMaster(amUsed?.memoryMB ?? 0)) return true;
  return userAmLimit?.memoryMB !== 0 && holdsSmallest(index, allowances.queue) && holdsSmallest(index, allowances.user);
}

function admitsApps(index: ClusterIndex, leaf: Queue, user: string): boolean {
  return (
    index.lineage(leaf.path).every(({ state }) => (state ?? 'RUNNING') === 'RUNNING') &&
    !queueAtAppLimit(index, leaf.path, true) &&
    !index.once(`at app limit ${user}`, () =>
      index.snapshot.apps?.some((app) => app.waiting?.cause === 'user-app-limit' && app.user === user),
    )
  );
}

/** A master never borrows. Where masters are confined to a shared label, as on EMR, a new one goes there too. */
function masterPartitions(index: ClusterIndex, partition: string, shared: string[]): string[] {
  const hasNodes = index.nodesInService([partition])?.length;
  const hostsMasters = (label: string): boolean =>
    index.once(`masters on ${label}`, () =>
      index.leavesUnder('root').some((leaf) => limitsIn(leaf, label)?.amUsed?.memoryMB),
    );
  return [partition, ...shared.filter((label) => !hasNodes || hostsMasters(label))];
}

/** For a job whose master is of the smallest size, that master included. Null where it cannot be told. */
export function headroom(snapshot: Snapshot, leaf: Queue, user: string): Resources | null {
  if (!leaf.leaf || !leaf.limits || !snapshot.nodes || !snapshot.queues) return null;
  const index = indexOf(snapshot);
  const partition = snapshot.partition ?? leaf.limits.defaultPartition ?? DEFAULT_PARTITION;
  const shared = borrowableLabels(snapshot.cluster, partition);
  if (!admitsApps(index, leaf, user)) return NO_RESOURCES;
  const own = roomIn(index, leaf, user, partition, false);
  const admissions = masterPartitions(index, partition, shared).map((each) =>
    admitsMaster(index, leaf, user, each, each === partition ? own : roomIn(index, leaf, user, each, false)),
  );
  if (!admissions.includes(true)) return admissions.includes(null) ? null : NO_RESOURCES;
  return shared.map((each) => roomIn(index, leaf, user, each, true)).reduce(addResources, own);
}

export const LIMITS: Limits = {
  headroomMB(snapshot, leaf, user) {
    const whole = wholeOf(snapshot);
    return (
      indexOf(whole).once(`headroom ${leaf.path} ${user}`, () => [headroom(whole, leaf, user)])[0]?.memoryMB ?? null
    );
  },
  userLimitMB(snapshot, leaf, user) {
    const index = indexOf(wholeOf(snapshot));
    // Each partition has a limit of its own, and what is shown beside it is the user's use in all of them.
    const rows = Object.entries(index.user(leaf, user)?.partitions ?? {});
    const held = rows.filter(([, row]) => row.used.memoryMB).map(([name]) => name);
    const partitions =
      snapshot.partition === null && held.length > 0 ? held : [snapshot.partition ?? DEFAULT_PARTITION];
    const isShared = (name: string): boolean =>
      borrowableLabels(index.snapshot.cluster, DEFAULT_PARTITION).includes(name);
    const limitIn = (partition: string): Figure =>
      index.once(`limit ${partition} ${leaf.path} ${user}`, () => [userLimitMB(index, { leaf, user, partition })])[0] ??
      null;
    return partitions.map((partition) => (isShared(partition) ? null : limitIn(partition))).reduce(plus);
  },
};
