import { type App, outcomeOf } from '../../core/model/apps/app.js';
import type { EndedBatch } from '../../core/model/apps/ended.js';
import type { Queue } from '../../core/model/cluster/queue.js';
import { queuesByPath } from '../../core/model/cluster/tree.js';
import { type ClusterEvent, describeEvent, type Happening } from '../../core/model/results/events.js';
import type { Snapshot } from '../../core/model/snapshot.js';
import { boundedCache } from '../../core/util/bounded-cache.js';
import { isoTime } from '../../core/util/units.js';
import { configChanges } from './config-changes.js';
import { appPreemptions, queuePreemptions } from './preemptions.js';
import { waitWatcher } from './waits.js';

/** What changed between two consecutive snapshots, as things that happened. */

/** A mass change is one story, and must not push every other event out of the list. */
const MOST_OF_A_KIND = 25;
const MOST_REMEMBERED = 2000;
const LONGEST_REASON = 300;

function capped(changes: Happening[]): Happening[] {
  const first = changes[MOST_OF_A_KIND];
  if (!first) return changes;
  return [
    ...changes.slice(0, MOST_OF_A_KIND),
    { kind: 'more', subject: 'more', fields: { of: first.kind, count: changes.length - MOST_OF_A_KIND } },
  ];
}

function queueChanges(before: Queue[], after: Queue[]): Happening[] {
  const isInPlace = ({ path, state }: Queue, place: number): boolean =>
    before[place]?.path === path && before[place].state === state;
  if (before.length === after.length && after.every(isInPlace)) return [];
  const [earlier, later] = [queuesByPath(before), queuesByPath(after)];
  const changes: Happening[] = [];
  for (const { path, state } of after) {
    const old = earlier.get(path);
    if (!old) changes.push({ kind: 'queue', subject: path, fields: { change: 'added' } });
    else if (old.state && state && old.state !== state)
      changes.push({ kind: 'queue', subject: path, fields: { change: 'state', state } });
  }
  for (const { path } of before)
    if (!later.has(path)) changes.push({ kind: 'queue', subject: path, fields: { change: 'removed' } });
  return changes;
}

function nodeChanges({ nodes: before }: Snapshot, { nodes: after }: Snapshot): Happening[] {
  if (!before || !after || before === after) return [];
  const states = new Map(before.map((node) => [node.id, node.state]));
  const changes: Happening[] = [];
  for (const { id, state, healthReport } of after) {
    const was = states.get(id);
    states.delete(id);

    if (was !== state)
      changes.push({
        kind: 'node',
        subject: id,
        fields: { from: was ?? null, to: state, report: healthReport || null },
      });
  }
  for (const [id, from] of states)
    changes.push({ kind: 'node', subject: id, fields: { from, to: null, report: null } });
  return changes;
}

function connectionChanges(before: Snapshot, after: Snapshot, usualIntervalMs: number): Happening[] {
  const subject = after.source.name;
  const changes: Happening[] = [];
  const silence = Date.parse(after.time) - Date.parse(before.time);
  if (after.source.stale && !before.source.stale)
    changes.push({ kind: 'gap', subject, fields: { change: 'began', reason: after.source.stale } });
  else if (before.source.stale && !after.source.stale)
    changes.push({ kind: 'gap', subject, fields: { change: 'ended' } });
  else if (after.source.simulatedSeconds === undefined && silence > Math.max(3 * usualIntervalMs, 30_000)) {
    changes.push({ kind: 'gap', subject, fields: { change: 'silence', seconds: silence / 1000 } });
  }
  if (before.cluster.id && after.cluster.id && before.cluster.id !== after.cluster.id) {
    changes.push({
      kind: 'failover',
      subject,
      fields: { from: before.source.name === subject ? null : before.source.name },
    });
  }
  return changes;
}

function failure({ id, name, user, queue, diagnostics }: App): Happening {
  const [reason] = diagnostics?.split(/[\r\n]/, 1) ?? [];
  return {
    kind: 'failed',
    subject: id,
    fields: { name, user, queue, reason: reason?.slice(0, LONGEST_REASON) || null },
  };
}

function missedOutcomes(ended: readonly EndedBatch[], subject: string): Happening[] {
  return ended.flatMap(({ from, missedSince }) =>
    missedSince === undefined
      ? []
      : {
          kind: 'gap',
          subject,
          fields: { change: 'apps-missed', from: isoTime(missedSince), to: isoTime(from) },
        },
  );
}

/** Makes the function that takes each snapshot in turn, with what ended before it, and gives the events since the last. */
export function eventDetector(): (snapshot: Snapshot, ended?: readonly EndedBatch[]) => ClusterEvent[] {
  // An app is told of again while its figures still grow.
  const firstTelling = boundedCache<App>(MOST_REMEMBERED);
  const waitChanges = waitWatcher();
  let before: Snapshot | undefined;
  let intervalMs = Number.POSITIVE_INFINITY;
  return (after, ended = []) => {
    const previous = before ?? after;
    const isFirst = !before;
    before = after;
    const failed = ended
      .flatMap(({ apps }) => apps)
      .filter((app) => outcomeOf(app) === 'FAILED' && firstTelling(app.id, () => app) === app);
    const groups = [
      failed.map(failure),
      missedOutcomes(ended, after.source.name),
      connectionChanges(previous, after, intervalMs),
      waitChanges(previous, after),
      nodeChanges(previous, after),
      appPreemptions(previous.apps, after.apps),
    ];
    if (!isFirst) intervalMs = Date.parse(after.time) - Date.parse(previous.time);
    // A screen's first frame may have only some of the queues, and then no time for them.
    if (previous.queues && after.queues && previous.asOf.gauges !== null) {
      if (previous.cluster.id === after.cluster.id) groups.push(queuePreemptions(previous.queues, after.queues));
      if (previous.asOf.limits !== after.asOf.limits) groups.push(configChanges(previous.queues, after.queues));
      // Beans outlive their queues, so a tree from beans is not comparable with the scheduler's.
      if (!previous.asOf.limits === !after.asOf.limits) groups.push(queueChanges(previous.queues, after.queues));
    }
    return groups.flatMap(capped).map((change) => ({ time: after.time, ...change, message: describeEvent(change) }));
  };
}
