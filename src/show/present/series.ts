import type { App } from '../../core/model/apps/app.js';
import type { Queue, QueueUser } from '../../core/model/cluster/queue.js';
import { type Figure, type Load, NO_LOAD, plus } from '../../core/model/cluster/resources.js';
import { childrenOf } from '../../core/model/cluster/tree.js';
import { readAt } from '../../core/model/read-times.js';
import { type ClusterNode, rmTimeOf, type Snapshot } from '../../core/model/snapshot.js';
import type { Subject } from '../../core/model/sources/source.js';
import { entryOf } from '../../core/util/collections.js';
/** What a chart is drawn from: a queue, user, app or node, as each frame of the past shows it. */

export interface Sample {
  allocatedMB: Figure;
  pendingMB?: Figure;
  guaranteedMB?: Figure;
  maximumMB?: Figure;
  realMB?: Figure;
  /** A count that only grows. */
  preempted?: Figure;
}

export interface Series {
  subject: Subject;
  /** Undefined where the frame does not tell. */
  sampleOf(frame: Snapshot): Sample | undefined;
  /** The largest children of a parent. */
  parts: Series[];
}

/** A figure that a frame only carries on from so long before is drawn as a gap. */
const OLDEST_MS = 120_000;
const MOST_PARTS = 3;

/** A row keeps nearly the same place from one frame to the next, so the search goes outwards from the last. */
function finder<Row>(isWanted: (row: Row) => boolean): (rows: readonly Row[] | null | undefined) => Row | undefined {
  let last = 0;
  return (rows) => {
    for (let step = 0; rows && step < 2 * Math.max(rows.length, last + 1); step++) {
      const place = last + (step % 2 === 0 ? step / 2 : -(step + 1) / 2);
      const row = place >= 0 ? rows[place] : undefined;
      if (row === undefined || !isWanted(row)) continue;
      last = place;
      return row;
    }
    return undefined;
  };
}

function isFresh(frame: Snapshot, readTime: number): boolean {
  return !frame.source.stale && Date.parse(frame.time) - readTime <= OLDEST_MS;
}

function loadSample({ allocated, pending }: Pick<Load, 'allocated' | 'pending'>): Sample {
  return { allocatedMB: allocated.memoryMB, pendingMB: pending.memoryMB };
}

function queueSampler(path: string, partition: string | null): Series['sampleOf'] {
  const find = finder<Queue>((queue) => queue.path === path);
  return (frame) => {
    const queue = isFresh(frame, readAt(frame, 'gauges', path)) ? find(frame.queues) : undefined;
    const share = partition === null ? queue : entryOf(queue?.partitions, partition);
    return (
      share && {
        ...loadSample(share),
        guaranteedMB: share.guaranteed?.memoryMB,
        maximumMB: share.maximum?.memoryMB,
        preempted: queue?.preempted.containers,
      }
    );
  };
}

function userSampler(name: string): Series['sampleOf'] {
  const find = finder<QueueUser>((user) => user.name === name);
  return (frame) => {
    const users = frame.queues?.[0]?.users;
    if (!users || !isFresh(frame, Date.parse(frame.asOf.gauges ?? ''))) return undefined;
    return loadSample(find(users) ?? NO_LOAD);
  };
}

function appSampler(id: string, now: Snapshot): Series['sampleOf'] {
  const find = finder<App>((app) => app.id === id);
  const startedAt = Date.parse(find(now.apps)?.startedAt ?? '');
  return (frame) => {
    if (!frame.apps || !isFresh(frame, readAt(frame, 'apps', id))) return undefined;
    const app = rmTimeOf(frame) < startedAt ? undefined : find(frame.apps);
    return app ? { ...loadSample(app), preempted: app.preempted.containers } : loadSample(NO_LOAD);
  };
}

function nodeSampler(id: string): Series['sampleOf'] {
  const find = finder<ClusterNode>((node) => node.id === id);
  return (frame) => {
    const node = isFresh(frame, Date.parse(frame.asOf.nodes ?? '')) ? find(frame.nodes) : undefined;
    return (
      node && { allocatedMB: node.allocated.memoryMB, maximumMB: node.total.memoryMB, realMB: node.realUse?.memoryMB }
    );
  };
}

/** `now` is the snapshot that shows, whose partition a queue's series follows. */
export function seriesOf(subject: Subject, now: Snapshot): Series {
  const { kind, name } = subject;
  if (kind !== 'queue') {
    const samplers = { user: userSampler, app: appSampler, node: nodeSampler };
    return { subject, sampleOf: samplers[kind](name, now), parts: [] };
  }
  const children = childrenOf(now.queues ?? [], name);
  // The guarantee counts too, so that the choice holds still while the load moves.
  const size = (queue: Queue): number => plus(queue.allocated.memoryMB, queue.guaranteed?.memoryMB ?? 0) ?? 0;
  const largest = new Set(children.toSorted((a, b) => size(b) - size(a)).slice(0, MOST_PARTS));
  const queueSeries = (path: string, parts: Series[]): Series => ({
    subject: { kind, name: path },
    sampleOf: queueSampler(path, now.partition),
    parts,
  });
  return queueSeries(
    name,
    children.filter((child) => largest.has(child)).map(({ path }) => queueSeries(path, [])),
  );
}
