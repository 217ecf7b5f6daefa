/** Fair's preemption: an app that has been starved for long enough has room cleared for it, node by node. */
import { sumBy } from '../../model/collections.js';
import type { Policy, PolicyContext } from '../policy.js';
import type { FairPreemption } from '../scenario.js';
import { type Container, nextRequest, rootOf, type SimApp, type SimNode, type SimQueue } from '../state.js';
import { addTo, dominantShare, fits, type Vector } from '../vector.js';
import type { FairShares } from './fair-shares.js';

interface Clearance {
  app: SimApp;
  node: SimNode;
  victims: Container[];
  due: number;
}

export function fairPreemption(
  { partition, ledger, compared }: PolicyContext,
  settings: FairPreemption,
  shares: FairShares,
  isAllowed: (app: SimApp) => boolean,
): Policy['preemption'] {
  const leaves = [...partition.queues.values()].filter((queue) => queue.children.length === 0);
  let starvedSince = new Map<SimQueue | SimApp, number>();
  let clearances: Clearance[] = [];
  const doomed = new Set<Container>();
  /** The memory that each app is about to lose. */
  const losing = new Map<SimApp, number>();

  const setDoomed = (container: Container, isDoomed: boolean): void => {
    if (isDoomed) doomed.add(container);
    else doomed.delete(container);
    const memoryMB = (losing.get(container.app) ?? 0) + (isDoomed ? 1 : -1) * container.request.shape.memoryMB;
    if (memoryMB === 0) losing.delete(container.app);
    else losing.set(container.app, memoryMB);
  };

  /** No victim drops below its own share. */
  const isSpare = (container: Container): boolean => {
    const { app, request } = container;
    return (
      app.leaf.spec.preemptable &&
      !doomed.has(container) &&
      app.used[0] - (losing.get(app) ?? 0) - request.shape.memoryMB >= shares.ofApp(app)[0]
    );
  };

  const clearRoom = (app: SimApp, size: Vector, due: number, sparesMasters: boolean): boolean =>
    partition.nodes.some((node) => {
      if (node.reservation && node.reservation.app !== app) return false;
      // What is free may already be counted on by another clearance.
      const room = node.free.map((amount) => (clearances.some((other) => other.node === node) ? 0 : amount)) as Vector;
      const victims: Container[] = [];
      for (const container of [...node.containers].reverse()) {
        if (victims.length > 0 && fits(size, room, compared)) break;
        if (container.app === app || (sparesMasters && container.isMaster) || !isSpare(container)) continue;
        victims.push(container);
        setDoomed(container, true);
        addTo(room, container.request.shape.vector);
      }
      const suffices = victims.length > 0 && fits(size, room, compared);
      if (suffices) clearances.push({ app, node, victims, due });
      else for (const container of victims) setDoomed(container, false);
      return suffices;
    });

  const relieve = (app: SimApp, shortfallMB: number, now: number): void => {
    const request = nextRequest(app);
    if (!request || !isAllowed(app) || clearances.some((clearance) => clearance.app === app)) return;
    const due = now + settings.waitBeforeKillMs;
    const count = Math.min(
      request.outstanding,
      Math.max(request.isMaster ? 1 : 0, Math.floor(shortfallMB / request.shape.memoryMB)),
    );
    for (let cleared = 0; cleared < count; cleared++) {
      if (!clearRoom(app, request.shape.vector, due, true) && !clearRoom(app, request.shape.vector, due, false)) return;
    }
  };

  const carryOut = ({ app, node, victims }: Clearance): void => {
    for (const container of victims) {
      setDoomed(container, false);
      if (node.containers.has(container)) ledger.preempt(container);
    }
    if (node.reservation?.app === app) ledger.unreserve(node);
    const request = nextRequest(app);
    if (request && !node.reservation && isAllowed(app) && fits(request.shape.vector, node.free, compared))
      ledger.grant(app, node);
  };

  return {
    intervalMs: 1000,
    run(now) {
      for (const clearance of clearances) if (clearance.due <= now) carryOut(clearance);
      clearances = clearances.filter((clearance) => clearance.due > now);

      const before = starvedSince;
      starvedSince = new Map();
      const overdue = (subject: SimQueue | SimApp, shortfallMB: number, timeoutMs: number): number => {
        if (shortfallMB <= 0 || timeoutMs === Number.POSITIVE_INFINITY) return 0;
        const since = before.get(subject) ?? now;
        starvedSince.set(subject, since);
        return now - since >= timeoutMs ? shortfallMB : 0;
      };
      const isBusy = dominantShare(rootOf(partition).used, partition.total, compared) > settings.utilizationThreshold;
      for (const leaf of leaves) {
        const { fair } = leaf.spec;
        if (!fair || leaf.askingApps === 0) continue;
        const demand = Math.min(leaf.used[0] + sumBy(leaf.askers, (app) => app.pending[0]), leaf.maximum[0]);
        let belowMinimum = overdue(
          leaf,
          Math.min(shares.minimum(leaf)[0], demand) - leaf.used[0],
          fair.minShareTimeoutMs,
        );
        for (const app of [...leaf.askers]) {
          const owed = Math.min(shares.ofApp(app)[0] * fair.fairShareThreshold, app.used[0] + app.pending[0]);
          const shortfall = Math.max(
            overdue(app, owed - app.used[0], fair.fairShareTimeoutMs),
            Math.min(belowMinimum, app.pending[0]),
          );
          belowMinimum = Math.max(0, belowMinimum - shortfall);
          if (isBusy && shortfall > 0) relieve(app, shortfall, now);
        }
      }
      return clearances.length > 0 || starvedSince.size > 0;
    },
  };
}
