import { getOrAdd } from '../../model/collections.js';
import { isWithinMaximums, type Outcome, offerToTree, type Policy, type PolicyContext, tryInOrder } from '../policy.js';
import {
  byPriorityThenAge,
  nextRequest,
  type Request,
  rootOf,
  type SimApp,
  type SimNode,
  type SimQueue,
} from '../state.js';
import { addTo, dominantShare, fits, mapVector, type Vector } from '../vector.js';
import { CapacityLimits, setBounds } from './capacity-limits.js';
import { capacityPreemption } from './capacity-preemption.js';

const always = (): boolean => true;

export function capacityPolicy(context: PolicyContext): Policy {
  const { config, partition, ledger, compared, minimum } = context;
  setBounds(context);
  const limits = new CapacityLimits(context);
  const unadmitted = new Map<SimQueue, SimApp[]>();

  /** As in Hadoop, this happens only when an app of the leaf comes or goes. */
  const admit = (leaf: SimQueue): void => {
    const queueLimit = limits.masterLimit(leaf);
    const held = (unadmitted.get(leaf) ?? []).filter((app) => {
      const size = app.master.vector;
      // A queue's first master is exempt.
      if (leaf.masters[0] === 0) app.admission = 'admitted';
      else if (!fits(size, queueLimit, compared, leaf.masters)) app.admission = 'queue-am-limit';
      else
        app.admission = fits(size, limits.userMasterLimit(leaf, app.user), compared, app.user.masters)
          ? 'admitted'
          : 'user-am-limit';
      if (app.admission !== 'admitted') return true;
      addTo(leaf.masters, size);
      addTo(app.user.masters, size);
      ledger.updateAsking(app);
      return false;
    });
    unadmitted.set(leaf, held);
  };

  const usedOfGuarantee = ({ used, guaranteed }: SimQueue): number =>
    guaranteed[0] === 0
      ? Number.MAX_VALUE
      : dominantShare(used, partition.total, compared) / dominantShare(guaranteed, partition.total, compared);
  const compareQueues = (a: SimQueue, b: SimQueue): number =>
    usedOfGuarantee(a) - usedOfGuarantee(b) || b.guaranteed[0] - a.guaranteed[0];
  const byUse = (a: SimApp, b: SimApp): number => a.used[0] - b.used[0] || a.number - b.number;

  /** Which limit holds the app's next container, if any. */
  const limitOn = (app: SimApp, size: Vector, userBase: Vector, givenUp?: Vector): 'user' | 'queue' | undefined => {
    const less = (amounts: Vector): Vector =>
      givenUp ? mapVector(amounts, (amount, index) => amount - (givenUp[index] ?? 0)) : amounts;
    if (limits.compare(less(app.user.used), limits.userLimit(app.leaf, app.user, userBase)) > 0) return 'user';
    return isWithinMaximums(app.leaf, less(size), compared) ? undefined : 'queue';
  };

  const offerToLeaf = (leaf: SimQueue, node: SimNode): Outcome => {
    limits.noteReach(leaf);
    const userBase = limits.baseUserLimit(leaf);
    let outcome = 'limited' as Outcome;
    /** Returns whether the leaf's search ends with this app. */
    const attempt = (app: SimApp): boolean => {
      const { shape, outstanding } = nextRequest(app) as Request;
      const hasRoom = fits(shape.vector, node.free, compared);
      const limit = limitOn(app, shape.vector, userBase);
      // An app at its limit may still trade a reservation elsewhere for room here.
      const traded = limit && app.reservedNodes.at(-1);
      if (limit && (!traded || limitOn(app, shape.vector, userBase, traded.reservation?.shape.vector)))
        return limit === 'queue';
      outcome = 'no-room';
      if (hasRoom) {
        if (traded) ledger.unreserve(traded);
        ledger.grant(app, node);
      } else if (!limit && app.reservedNodes.length < outstanding && fits(shape.vector, node.total, compared))
        ledger.reserve(app, node);
      else return false;
      outcome = 'taken';
      return true;
    };
    if (leaf.spec.ordering === 'fifo') leaf.askers.some(attempt);
    else tryInOrder(leaf.askers, always, byUse, attempt);
    return outcome;
  };

  return {
    add(app) {
      const waiting = getOrAdd(unadmitted, app.leaf, () => []);
      waiting.splice(waiting.findLastIndex((other) => byPriorityThenAge(other, app) < 0) + 1, 0, app);
      admit(app.leaf);
    },
    remove(app) {
      addTo(app.leaf.masters, app.master.vector, -1);
      addTo(app.user.masters, app.master.vector, -1);
      admit(app.leaf);
    },
    offer(node, round) {
      let grants = 0;
      while (grants < config.grantsPerHeartbeat && !node.reservation && fits(minimum, node.free, compared)) {
        if (offerToTree(rootOf(partition), round, compareQueues, (leaf) => offerToLeaf(leaf, node)) !== 'taken') break;
        grants++;
      }
      return grants > 0;
    },
    preemption: config.capacityPreemption && capacityPreemption(context, config.capacityPreemption, limits),
    masterLimit: (leaf) => limits.masterLimit(leaf),
    userLimits: (leaf, user) => ({
      limit: limits.userLimit(leaf, user),
      masterLimit: limits.userMasterLimit(leaf, user),
    }),
  };
}
