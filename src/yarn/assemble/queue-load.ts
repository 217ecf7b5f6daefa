// What each queue holds and asks for. An RM's answers are of different moments, and it caches each JMX bean by itself
// for ten seconds. So all leaves take their figures from one answer, and each parent is the sum of its children.

import { type App, hasStarted } from '../../core/model/apps/app.js';
import { loadByPartition } from '../../core/model/apps/app-load.js';
import type { AppCounts, Queue, QueueCounters, QueueUser } from '../../core/model/cluster/queue.js';
import {
  DEFAULT_PARTITION,
  type Figure,
  fillLoad,
  fillUsage,
  type Load,
  NO_LOAD,
  plus,
  type Resources,
  subtractResources,
  sumLoads,
  UNKNOWN_LOAD,
  type Usage,
  usageOf,
} from '../../core/model/cluster/resources.js';
import { sumUsers, usersOfApps } from '../../core/model/cluster/tallies.js';
import type { SchedulerKind } from '../../core/model/snapshot.js';
import { entryOf, firstPlace, getOrAdd, mapValues, maxBy, sumBy } from '../../core/util/collections.js';
import type { Branch, QueueGauges } from './readings.js';
import type { Witness } from './witness.js';

export interface QueueLoad extends Load {
  partitions: Record<string, Load>;
  apps: Pick<AppCounts, 'running' | 'pending'>;
  users: QueueUser[] | null;
}

export interface LoadContext {
  witness: Witness;
  kind: SchedulerKind | null;
  /** Whether there is any partition but the default one. */
  hasLabels: boolean;
  /** RMs before 2.10.1, and 3.0 to 3.2, measure the default partition only. */
  labelsWithoutBeans: string[];
}

/** What the answers say of one queue. */
export interface QueueAnswers {
  branch: Branch;
  gauges: QueueGauges | undefined;
  /** From its users' beans, where the RM has those. */
  gaugeUsers: QueueUser[] | undefined;
  /** Undefined unless all of its apps are listed. */
  apps: readonly App[] | undefined;
}

function sumPartitions(all: readonly Record<string, Load>[]): Record<string, Load> {
  const loads = new Map<string, Load[]>();
  for (const rows of all) for (const name in rows) getOrAdd(loads, name, () => []).push(rows[name] as Load);
  return Object.fromEntries([...loads].map(([name, own]) => [name, sumLoads(own)]));
}

function partitionLoads({ branch, gauges, apps }: QueueAnswers, context: LoadContext): Record<string, Load> {
  const { witness, hasLabels, labelsWithoutBeans } = context;
  const summed =
    apps && (hasLabels ? sumPartitions(apps.map(loadByPartition)) : { [DEFAULT_PARTITION]: sumLoads(apps) });
  const loadIn = (name: string): Load => {
    const ofApps = summed && (witness === 'apps' || !hasLabels) ? (entryOf(summed, name) ?? NO_LOAD) : undefined;
    const told = entryOf(branch.load, name);
    const measured = entryOf(gauges?.load, name);
    const [first = UNKNOWN_LOAD, ...others] = (
      witness === 'apps' ? [ofApps, told, measured] : [told, ofApps, measured]
    ).filter((load) => load !== undefined);
    return others.reduce(fillLoad, first);
  };
  if (!hasLabels && labelsWithoutBeans.length === 0 && witness === 'apps')
    return { [DEFAULT_PARTITION]: loadIn(DEFAULT_PARTITION) };
  const names = Object.keys({
    [DEFAULT_PARTITION]: null,
    ...branch.load,
    ...gauges?.load,
    ...(witness === 'apps' && summed),
  });
  // What a queue holds under a label that has no beans is unknown, not nothing.
  const unmeasured = witness === 'gauges' ? labelsWithoutBeans : [];
  return Object.fromEntries([...names, ...unmeasured].map((name) => [name, loadIn(name)]));
}

/** Capacity's "active" apps may still lack a master, but none can be running in a leaf that holds nothing. */
function countApps({ branch: { limits }, gauges, apps }: QueueAnswers, allocated: Usage): QueueLoad['apps'] {
  if (apps && !apps.some((app) => app.hidden)) {
    const running = apps.filter(hasStarted).length;
    return { running, pending: apps.length - running };
  }
  if (limits?.activeApps == null) {
    const { running = null, pending = null } = gauges?.counters.apps ?? {};
    return { running, pending };
  }
  const waiting = plus(limits.pendingApps, limits.heldApps ?? 0);
  const running = Math.min(limits.activeApps, allocated.memoryMB === 0 ? 0 : Number.POSITIVE_INFINITY);
  return { running, pending: plus(waiting, limits.activeApps - running) };
}

/** Capacity's figure for a user includes reservations, which it tells only for the whole leaf. */
function withoutReservations(users: QueueUser[], reserved: Usage, apps: readonly App[] = []): QueueUser[] {
  const largest = maxBy(users, ({ allocated }) => allocated.memoryMB ?? 0);
  const reserving = apps.filter((app) => app.reserved.memoryMB);
  const unseen = reserving.map((app): Resources => app.reserved).reduce(subtractResources, reserved);
  // A reservation that no visible app has is laid to the largest user, so that the users still add up to the leaf.
  return users.map((user) => {
    const own = [
      ...reserving.filter((app) => app.user === user.name).map((app) => app.reserved),
      ...(user === largest ? [unseen] : []),
    ];
    return { ...user, allocated: usageOf(own.reduce(subtractResources, user.allocated), null) };
  });
}

function leafUsers(
  { branch, gaugeUsers, apps }: QueueAnswers,
  reserved: Usage,
  context: LoadContext,
): QueueUser[] | null {
  const listed = apps && usersOfApps(apps);
  const own = context.kind === 'capacity' ? branch.users : undefined;
  const told = own && reserved.memoryMB ? withoutReservations(own, reserved, apps) : own;
  const measured = context.labelsWithoutBeans.length === 0 ? gaugeUsers : undefined;
  const visible = apps?.some((app) => app.hidden) ? undefined : listed;
  const lead = context.witness === 'apps' ? listed : (told ?? visible ?? measured ?? listed);
  if (listed && lead === listed && !measured) return listed;
  const others = [listed, measured].flatMap((users) => (users && users !== lead ? users : []));
  const filled = (user: QueueUser): QueueUser =>
    others
      .filter(({ name }) => name === user.name)
      .reduce(
        (known, other) => ({
          name: known.name,
          allocated: fillUsage(known.allocated, other.allocated),
          pending: fillUsage(known.pending, other.pending),
        }),
        user,
      );
  return lead ? sumUsers(lead.map(filled)) : null;
}

export function leafLoad(answers: QueueAnswers, context: LoadContext): QueueLoad {
  const partitions = partitionLoads(answers, context);
  const summed = sumLoads(Object.values(partitions));
  // An app that is spread over partitions may count its containers only in all.
  const total = answers.apps && context.hasLabels ? fillLoad(summed, sumLoads(answers.apps)) : summed;
  return {
    ...total,
    partitions,
    apps: countApps(answers, total.allocated),
    users: leafUsers(answers, total.reserved, context),
  };
}

/** A parent as it was, when since then nothing has changed below it but some apps of these users. */
export interface Earlier {
  queue: Queue;
  changedUsers: ReadonlySet<string>;
}

function parentUsers(children: readonly Queue[], earlier: Earlier | undefined): QueueUser[] | null {
  if (children.some(({ users }) => !users)) return null;
  const hasChanged = ({ name }: QueueUser): boolean => !earlier?.queue.users || earlier.changedUsers.has(name);
  const summed = sumUsers(children.flatMap(({ users }) => users?.filter(hasChanged) ?? []));
  const users = earlier?.queue.users?.filter((user) => !hasChanged(user)) ?? [];
  for (const user of summed)
    users.splice(
      firstPlace(users, ({ name }) => name > user.name),
      0,
      user,
    );
  return users;
}

export function parentLoad(
  { load }: Branch,
  children: readonly Queue[],
  { hasLabels }: LoadContext,
  earlier?: Earlier,
): QueueLoad {
  const count = (state: 'running' | 'pending'): Figure => children.map(({ apps }) => apps[state]).reduce(plus, 0);
  const total = sumLoads(children);
  const own = (): Record<string, Load> => mapValues({ [DEFAULT_PARTITION]: NO_LOAD, ...load }, () => NO_LOAD);
  return {
    ...total,
    partitions: hasLabels
      ? sumPartitions([own(), ...children.map(({ partitions }) => partitions)])
      : { [DEFAULT_PARTITION]: total },
    apps: { running: count('running'), pending: count('pending') },
    users: parentUsers(children, earlier),
  };
}

/** A parent's bean may be older than its children's. A counter never falls, so it is at least their sum. */
export function parentCounters(own: QueueCounters, children: readonly QueueCounters[]): QueueCounters {
  const atLeast = <Group extends 'apps' | 'preempted'>(group: Group): QueueCounters[Group] => {
    const figures = { ...own[group] };
    for (const name of Object.keys(figures) as (keyof QueueCounters[Group])[]) {
      const below = sumBy(children, (child) => Number(child[group][name]));
      if (figures[name] !== null && Number(figures[name]) < below) Object.assign(figures, { [name]: below });
    }
    return figures;
  };
  const runtimeBuckets =
    own.runtimeBuckets?.map(({ fromMinutes }, place) => ({
      fromMinutes,
      apps: sumBy(children, (child) => child.runtimeBuckets?.[place]?.apps ?? 0),
    })) ?? null;
  return { ...own, apps: atLeast('apps'), preempted: atLeast('preempted'), runtimeBuckets };
}
