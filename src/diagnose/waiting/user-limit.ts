// Capacity's user limit, worked out from the queue's settings. The RM's own figure is only what it last computed,
// for whichever partition that was, so it both invents and hides this limit.

import type { Queue, UserLimits } from '../../core/model/cluster/queue.js';
import {
  addResources,
  amountOf,
  mapResources,
  NO_RESOURCES,
  type Resources,
} from '../../core/model/cluster/resources.js';
import { entryOf, maxBy, sumBy } from '../../core/util/collections.js';
import type { Calculator } from '../../yarn/rules/calculator.js';
import { isPastUserLimit, sharedUserLimit, type UserLimit, weightedUserLimit } from '../../yarn/rules/user-limit.js';
import { dominantShare, toResources } from '../../yarn/rules/vector.js';
import { type ClusterIndex, limitsIn } from './cluster-index.js';
import type { Allowance } from './limits.js';

export interface UserAllowance extends Allowance {
  setBy: UserLimit['setBy'];
  calculator: Calculator;
}

export interface UserPlace {
  leaf: Queue;
  user: string;
  partition: string;
  /** On a borrowed label only the share among users applies. */
  isBorrowed?: boolean;
}

const amount = (resources: Resources, name: string): number => amountOf(resources, name) ?? 0;

function usedBy(user: UserLimits | undefined, partition: string): Resources {
  return entryOf(user?.partitions, partition)?.used ?? NO_RESOURCES;
}

/** The users who have an admitted app that asks for something. */
export function activeUsers(index: ClusterIndex, leaf: Queue): Set<UserLimits> {
  const asks = ({ name }: UserLimits): boolean =>
    index.appsOfUserIn(leaf.path, name).some((app) => app.admission === 'admitted' && app.asks?.length);
  return index.once(
    `active ${leaf.path}`,
    () => new Set(leaf.limits?.users.filter((user) => user.isActive ?? asks(user))),
  );
}

/** The limit while the user asks for more, and holds `extra` on top of what they hold now. Undefined if it cannot be told. */
export function userAllowance(
  index: ClusterIndex,
  { leaf, user, partition, isBorrowed }: UserPlace,
  extra = NO_RESOURCES,
): UserAllowance | undefined {
  const { userLimitFactor: factor, minimumUserLimitPercent: percent, maxRunningApps } = leaf.limits ?? {};
  const calculator = index.calculator(partition);
  const row = limitsIn(leaf, partition);
  const guaranteed = row ? row.guaranteed : NO_RESOURCES;
  if (factor == null || percent == null || !calculator || !guaranteed) return undefined;

  const own = index.user(leaf, user);
  const weight = own?.weight ?? 1;
  const active = activeUsers(index, leaf);
  const others = index.once(`active use ${partition} ${leaf.path}`, () => ({
    used: [...active].map((each) => usedBy(each, partition)).reduce(addResources, NO_RESOURCES),
    weights: sumBy(active, (each) => each.weight ?? 1),
  }));
  const isCounted = own !== undefined && active.has(own);
  const used = addResources(usedBy(own, partition), extra);
  // Before 3.4, the first to report parallel-app limits, the factor applies even to a queue without a guarantee.
  const hasTokenGuarantee = guaranteed.memoryMB === 0 && maxRunningApps === null;
  const { limit, setBy } = sharedUserLimit(calculator, {
    guaranteed: hasTokenGuarantee ? calculator.minimum : index.vector(guaranteed),
    maximum: row?.maximum ? index.vector(row.maximum) : calculator.total,
    used: index.vector(addResources(row?.used ?? NO_RESOURCES, extra)),
    factor: factor === 'unlimited' ? -1 : factor,
    percent,
    weights: others.weights + (isCounted ? 0 : weight),
    askersUse: index.vector(addResources(others.used, isCounted ? extra : used)),
    isBorrowed,
  });
  return {
    used,
    limit: toResources(weightedUserLimit(calculator, limit, weight), index.dimensions),
    setBy,
    calculator,
  };
}

/** The resource in which a user is past the limit. */
export function resourcePast(index: ClusterIndex, { used, limit, calculator }: UserAllowance): string | undefined {
  if (!isPastUserLimit(calculator, index.vector(used), index.vector(limit))) return undefined;
  const total = toResources(calculator.clusterTotal, index.dimensions);
  const past = index.compared(total).filter((name) => amount(used, name) > amount(limit, name));
  return maxBy(past, (name) => amount(used, name) / amount(total, name));
}

/** A screen asks for the same rooms in each frame, and they stay until the limits or the nodes are read again. */
const lastRooms = new WeakMap<object, { inputs: string; room: Resources }>();

/** How much more a user can take, up to `most`. */
export function userRoom(index: ClusterIndex, place: UserPlace, most: Resources): Resources {
  const { leaf, ...rest } = place;
  const active = [...activeUsers(index, leaf)].map(({ name }) => name);
  const inputs = JSON.stringify([rest, most, active, index.calculator(place.partition), index.snapshot.cluster.total]);
  const last = lastRooms.get(leaf.limits ?? leaf);
  if (last?.inputs === inputs) return last.room;
  const room = findUserRoom(index, place, most);
  lastRooms.set(leaf.limits ?? leaf, { inputs, room });
  return room;
}

/** The limit grows as the user does, so the room is found by bisection. */
function findUserRoom(index: ClusterIndex, place: UserPlace, most: Resources): Resources {
  const step = index.minimumMB;
  const steps = Math.floor(amount(most, 'memoryMB') / step);
  const withSteps = (count: number): UserAllowance | undefined =>
    userAllowance(index, place, { memoryMB: count * step, vcores: Math.min(count, 1) });
  const isAllowed = (count: number): boolean => {
    const allowance = withSteps(count);
    return !allowance || !resourcePast(index, allowance);
  };
  let low = isAllowed(steps) ? steps : 0;
  for (let high = steps; high - low > 1; ) {
    const middle = (low + high) >> 1;
    if (isAllowed(middle)) low = middle;
    else high = middle;
  }
  const [now, grown, total] = [withSteps(0), withSteps(low), index.snapshot.cluster.total];
  if (!now || !grown || !total) return most;
  const dominant = dominantShare(index.vector(grown.limit), index.vector(total), grown.calculator.compared);
  return mapResources(most, (name) => {
    if (name === 'memoryMB') return low === steps ? amount(most, name) : low * step;
    const isCompared = index.compared(total).includes(name);
    const allowed = Math.floor(dominant * amount(total, name) + 1e-6) - amount(now.used, name);
    return isCompared ? Math.min(amount(most, name), allowed) : amount(most, name);
  });
}

/** The most memory that a user may hold in a leaf now. */
export function userLimitMB(index: ClusterIndex, place: UserPlace): number | null {
  const allowance = userAllowance(index, place);
  const maximum = limitsIn(place.leaf, place.partition)?.maximum;
  if (!allowance || !maximum) return null;
  if (resourcePast(index, allowance)) return allowance.limit.memoryMB;
  const left = mapResources(maximum, (name) => Math.max(0, amount(maximum, name) - amount(allowance.used, name)));
  return amount(allowance.used, 'memoryMB') + amount(userRoom(index, place, left), 'memoryMB');
}
