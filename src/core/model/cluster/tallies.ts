// Figures summed from the app list, for what neither QueueMetrics nor the scheduler reports.

import { changingGroups } from '../../util/changes.js';
import { compareText, getOrAdd, groupBy } from '../../util/collections.js';
import { type App, compareAppIds, hasStarted } from '../apps/app.js';
import type { Cause } from '../apps/causes.js';
import type { Queue, QueueUser } from './queue.js';
import { addUsage, type Load, NO_LOAD, sumUsage } from './resources.js';
import { lineage } from './tree.js';

export interface Tally extends Load {
  runningApps: number;
  pendingApps: number;
}

export const NO_TALLY: Tally = { ...NO_LOAD, runningApps: 0, pendingApps: 0 };

/** Sums apps under each key that `keysOf` gives them. */
export function tallyApps(apps: readonly App[], keysOf: (app: App) => string[]): Map<string, Tally> {
  const tallies = new Map<string, Tally>();
  for (const app of apps) {
    for (const key of keysOf(app)) {
      const tally = getOrAdd(tallies, key, () => ({ ...NO_TALLY }));
      tally.allocated = addUsage(tally.allocated, app.allocated);
      tally.pending = addUsage(tally.pending, app.pending);
      tally.reserved = addUsage(tally.reserved, app.reserved);
      if (hasStarted(app)) tally.runningApps++;
      else tally.pendingApps++;
    }
  }
  return tallies;
}

/** One row for each name, in the order of the names. */
export function sumUsers(rows: readonly QueueUser[]): QueueUser[] {
  const sumOf = (own: QueueUser[]): QueueUser => {
    const { name, allocated, pending } = own[0] as QueueUser;
    if (own.length === 1) return { name, allocated, pending };
    return { name, allocated: sumUsage(own, (user) => user.allocated), pending: sumUsage(own, (user) => user.pending) };
  };
  if (rows.length < 2) return rows.map((row) => sumOf([row]));
  return [...groupBy(rows, ({ name }) => name).values()].map(sumOf).sort((a, b) => compareText(a.name, b.name));
}

export function usersOfApps(apps: readonly App[]): QueueUser[] {
  return sumUsers(apps.map(({ user, allocated, pending }) => ({ name: user, allocated, pending })));
}

/** Makes the function that gives each queue's own apps, oldest first, and those that changed since its last call. */
export const appsByQueue = () =>
  changingGroups<App>(
    ({ queue }) => queue,
    (a, b) => compareAppIds(a.id, b.id),
  );

export function appsUnderEachQueue(apps: readonly App[]): Map<string, App[]> {
  const groups = new Map<string, App[]>();
  for (const app of apps) for (const path of lineage(app.queue)) getOrAdd(groups, path, () => []).push(app);
  return groups;
}

/** A queue whose causes stay the same stays the same object. */
const lastCounted = new WeakMap<Queue, { key: string; queue: Queue }>();

/** Counts, in each queue, the causes on which the apps in and below it wait. */
export function withCauses(queues: Queue[], apps: App[]): Queue[] {
  const causes = new Map<string, Cause[]>();
  apps.forEach(({ queue, waiting }) => {
    if (waiting) for (const path of lineage(queue)) getOrAdd(causes, path, () => []).push(waiting.cause);
  });
  return queues.map((queue) => {
    const own = causes.size > 0 ? causes.get(queue.path) : undefined;
    if (!own) return queue.waiting?.length ? { ...queue, waiting: [] } : queue;
    const key = own.join();
    const last = lastCounted.get(queue);
    if (last?.key === key) return last.queue;
    const counted = [...groupBy(own, (cause) => cause)].map(([cause, alike]) => ({ cause, apps: alike.length }));
    const result = { ...queue, waiting: counted.sort((a, b) => b.apps - a.apps) };
    lastCounted.set(queue, { key, queue: result });
    return result;
  });
}
