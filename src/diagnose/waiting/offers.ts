import type { Ask } from '../../core/model/apps/app.js';
import type { Queue } from '../../core/model/cluster/queue.js';
import {
  addResources,
  amountOf,
  NO_RESOURCES,
  type Resources,
  subtractResources,
} from '../../core/model/cluster/resources.js';
import type { Calculator } from '../../yarn/rules/calculator.js';
import { compareRanks, keepsRoom, roomUnder, servingRank } from '../../yarn/rules/offers.js';
import { toResources } from '../../yarn/rules/vector.js';
import { type ClusterIndex, limitsIn } from './cluster-index.js';
import { type Case, caseOf, overflow } from './rule.js';
import { userExcess, withoutOwnReservation } from './rules/ceilings.js';

/** Capacity keeps the room that a queue cannot use, because its ask is larger, from the queues that it serves later. */

/** What a leaf is offered on one heartbeat. */
interface Offer {
  room: Resources;
  /** The ask for which the most was kept back before its turn. */
  keptFor: Case | undefined;
  /** Its first app asks for more than that, and it serves nobody behind that app. */
  isBlocked: boolean;
}

interface Kept {
  amount: Resources;
  largest?: { amountMB: number; subject: Case };
}

function merge(a: Kept, b: Kept): Kept {
  const largest = (b.largest?.amountMB ?? 0) > (a.largest?.amountMB ?? 0) ? b.largest : a.largest;
  return { amount: addResources(a.amount, b.amount), largest };
}

const NOTHING: Kept = { amount: NO_RESOURCES };

function inServingOrder(index: ClusterIndex, parent: Queue, partition: string, calculator: Calculator): Queue[] {
  const ranked = index.children(parent.path).map((queue) => {
    const row = limitsIn(queue, partition);
    const contender = {
      used: index.vector(row?.used ?? NO_RESOURCES),
      guaranteed: index.vector(row?.guaranteed ?? NO_RESOURCES),
      priority: queue.limits?.priority ?? 0,
    };
    return { queue, rank: servingRank(calculator, contender, parent.limits?.ordersByPriority) };
  });
  return ranked.sort((a, b) => compareRanks(a.rank, b.rank)).map(({ queue }) => queue);
}

export function exceeds(subject: Case, room: Resources): boolean {
  return overflow(subject, withoutOwnReservation(subject, { used: NO_RESOURCES, limit: room })) !== undefined;
}

/** The first app that a leaf offers room to. */
function firstInLine(index: ClusterIndex, leaf: Queue, partition: string): Case | undefined {
  const line = index.line(leaf.path);
  const memory = (each: (typeof line)[number]): number => each.allocated.memoryMB ?? 0;
  for (const app of leaf.limits?.ordering === 'fair' ? line.toSorted((a, b) => memory(a) - memory(b)) : line) {
    const ask = app.admission === 'admitted' ? app.asks?.find((each) => each.partition === partition) : undefined;
    const subject = ask && caseOf(app, ask, index);
    if (subject && !userExcess(subject, partition) && !subject.ask.constraint) return subject;
  }
  return undefined;
}

/** What a queue's maximum leaves of an offer. Undefined where it has none in the partition. */
function roomOf(index: ClusterIndex, queue: Queue, partition: string, offered: Resources): Resources | undefined {
  const row = limitsIn(queue, partition);
  const calculator = index.calculator(partition);
  if (!row?.maximum || !calculator) return undefined;
  const room = roomUnder(calculator, index.vector(offered), index.vector(row.maximum), index.vector(row.used));
  return toResources(room, index.dimensions);
}

/** The offer to a queue if nothing is kept back from it. */
function wholeOffer(index: ClusterIndex, path: string, partition: string): Resources | undefined {
  return index.once(`whole offer ${partition} ${path}`, () => {
    const queue = index.queue(path);
    const offered =
      queue && (queue.parent === null ? index.total(partition) : wholeOffer(index, queue.parent, partition));
    return offered ? roomOf(index, queue, partition, offered) : undefined;
  });
}

/** On a cluster with room no ask is larger than its offer, and the heartbeat need not be played. */
function mayBeKept(index: ClusterIndex, partition: string): boolean {
  return index.asking.some(({ asks, queue }) => {
    const room = wholeOffer(index, queue, partition);
    const isLarger = ({ size }: Ask): boolean =>
      index.compared(size).some((name) => room && (amountOf(size, name) ?? 0) > (amountOf(room, name) ?? 0));
    return room && asks?.some(isLarger);
  });
}

/** Plays one heartbeat down the tree, as the scheduler does when nobody takes the node. */
function playHeartbeat(index: ClusterIndex, partition: string): Map<string, Offer> {
  const offers = new Map<string, Offer>();
  const calculator = index.calculator(partition);
  const visit = (queue: Queue, offered: Resources, before: Kept): Kept => {
    const room = roomOf(index, queue, partition, offered);
    if (!room || !calculator) return NOTHING;
    if (queue.leaf) {
      const subject = firstInLine(index, queue, partition);
      const isBlocked = subject !== undefined && exceeds(subject, room);
      offers.set(queue.path, { room, keptFor: before.largest?.subject, isBlocked });
      if (!isBlocked || !keepsRoom(calculator, index.vector(room))) return NOTHING;
      return { amount: room, largest: { amountMB: room.memoryMB ?? 0, subject } };
    }
    let kept = NOTHING;
    for (const child of inServingOrder(index, queue, partition, calculator))
      kept = merge(kept, visit(child, subtractResources(room, kept.amount), merge(before, kept)));
    return kept;
  };
  const [root, total] = [index.queue('root'), index.total(partition)];
  if (root && total) visit(root, total, NOTHING);
  return offers;
}

export function offerTo(index: ClusterIndex, leaf: string, partition: string): Offer | undefined {
  if (index.snapshot.scheduler !== 'capacity') return undefined;
  if (index.once(`may be kept ${partition}`, () => mayBeKept(index, partition)))
    return index.once(`offers ${partition}`, () => playHeartbeat(index, partition)).get(leaf);
  const room = wholeOffer(index, leaf, partition);
  return room && { room, keptFor: undefined, isBlocked: false };
}
