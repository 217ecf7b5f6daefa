import type { App } from '../../../core/model/apps/app.js';
import { addResources } from '../../../core/model/cluster/resources.js';
import { appHolder } from '../cluster-index.js';
import { describeChange } from '../remedy.js';
import { type Case, caseOf, holds, type Reason, type Rule, UNDECIDED } from '../rule.js';
import { bindingCeilings, queueMax, raisedMaximum, userLimit } from './ceilings.js';
import { takesNode } from './node-choice.js';
import { unmanagedHold } from './unmanaged.js';

interface Blocker {
  app: App;
  place: number;
  /** Its case, if a queue's maximum holds it and it is not simply short of room. */
  held?: Case;
}

/** The first app in line that is being offered room and cannot take it. The scheduler passes over the others. */
function firstBlocker(
  { app: behind, ask: { partition }, scheduler, index }: Case,
  hasRoom: boolean,
): Blocker | undefined {
  return index.once(`blocker ${hasRoom} ${partition} ${behind.queue}`, () => {
    for (const [place, app] of index.line(behind.queue).entries()) {
      const ask = app.asks?.find((each) => each.partition === partition);
      if (!ask || (scheduler !== 'fifo' && app.admission !== 'admitted')) continue;
      const ahead = caseOf(app, ask, index);
      if (ahead.room?.largeEnough === 0 || holds(userLimit.test(ahead)) || unmanagedHold(ahead)) continue;
      if (scheduler === 'capacity' && holds(queueMax.test(ahead))) return { app, place, held: ahead };
      // One that waits for a host is passed over elsewhere, and what one has reserved is a cause of its own.
      if (ask.onlyOn || (hasRoom && app.reserved.memoryMB)) continue;
      if (ahead.room?.open.length && !ahead.room.open.some((node) => takesNode(ahead, node))) continue;
      if (scheduler !== 'capacity' || ahead.room?.open.length === 0) return { app, place };
    }
    return undefined;
  });
}

function reordering(
  { app, ask, scheduler, index }: Case,
  { app: ahead, held }: Blocker,
): Pick<Reason, 'change' | 'advice'> {
  if (scheduler === 'fair')
    return { change: { setting: 'schedulingPolicy', queue: app.queue, direction: 'set', value: 'fair' } };
  if (scheduler !== 'capacity')
    return {
      change: {
        setting: 'yarn.resourcemanager.scheduler.class',
        direction: 'set',
        value: "Capacity's or Fair's class",
      },
      advice: 'Or end that app.',
    };
  const priority = (ahead.priority ?? 0) + 1;
  // The RM clamps a priority to yarn.cluster.max-application-priority, which is 0 unless it is set.
  const mayOvertake = priority <= (index.snapshot.cluster.settings?.maxAppPriority ?? 0);
  const overtaking = mayOvertake ? ` Giving this app priority ${priority} helps at once.` : '';
  const [ceiling] = held ? bindingCeilings(held) : [];
  const forBoth = held && ceiling && raisedMaximum(held, { ...ceiling, used: addResources(ceiling.used, ask.size) });
  const lifting = forBoth
    ? ` It gets none at the maximum, so change that too. ${describeChange(forBoth, index)}`
    : ' If no room comes free for that, add a node or end that app.';
  return {
    change: { setting: 'ordering-policy', queue: app.queue, direction: 'set', value: 'fair' },
    advice: `That helps once the app ahead has got another container.${lifting}${overtaking}`,
  };
}

export const behindInQueue: Rule = {
  cause: 'behind-in-queue',
  test(subject) {
    const { app, leaf, room, scheduler, index } = subject;
    if (!leaf?.limits) return UNDECIDED;
    const { ordering } = leaf.limits;
    const hasRoom = room?.open.length !== 0;
    // On a full cluster the two orders look alike, so an order that is not reported is blamed only beside free room.
    if ((ordering === null ? !hasRoom : !ordering.startsWith('fifo')) || room?.nodes.length === 0) return null;
    // Only Capacity stops at the first app; the others let a smaller ask pass into a gap.
    if (scheduler !== 'capacity' && hasRoom) return null;
    const blocker = index.line(app.queue)[0] === app ? undefined : firstBlocker(subject, hasRoom);
    if (!blocker) return null;
    const places = index.once(
      `places ${app.queue}`,
      () => new Map(index.line(app.queue).map((each, place) => [each, place])),
    );
    if (blocker.place >= (places.get(app) ?? 0)) return null;
    const other = `${blocker.app.id} (${blocker.app.name})`;
    const state = blocker.held ? "held by a queue's maximum" : 'still short of room';
    return {
      at: scheduler === 'fifo' ? null : app.queue,
      message:
        ordering === null
          ? `A node has room, but ${other} is older and ${state}, and ${app.queue} serves nobody past its first app. This RM does not report the queue's order.`
          : `${app.queue} serves apps in order, and ${other} is ahead and ${state}.`,
      ...reordering(subject, blocker),
      also: blocker.held ? ['queue-max'] : [],
      heldBy: [appHolder(blocker.app)],
    };
  },
};
