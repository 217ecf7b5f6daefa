import { CAUSES } from '../../../core/model/apps/causes.js';
import type { Queue, RuntimeBucket } from '../../../core/model/cluster/queue.js';
import { amountOf, DEFAULT_PARTITION, type Figure, resourceNames } from '../../../core/model/cluster/resources.js';
import type { Snapshot } from '../../../core/model/snapshot.js';
import { boundedCache } from '../../../core/util/bounded-cache.js';
import { clamp, entryOf } from '../../../core/util/collections.js';
import { formatDuration } from '../../../core/util/units.js';
import { BLANK, type Cell, type Column, countColumn, memoryColumn, textColumn } from '../column.js';
import { bar } from '../text.js';
import { customResources, loadColumns } from './load.js';

/** Use as a percentage of the guarantee, in the enforced resource of which it has used the most. */
export function usedPercent(queue: Queue, { cluster, partition }: Snapshot): Figure {
  const { guaranteed, allocated } = queue;
  if (guaranteed?.memoryMB == null)
    return entryOf(queue.limits?.partitions, partition ?? DEFAULT_PARTITION)?.usedPercent ?? null;
  const names = cluster.compares === 'all' ? resourceNames(guaranteed) : ['memoryMB'];
  const shares = names.flatMap((name) => {
    const [used, owed] = [amountOf(allocated, name), amountOf(guaranteed, name)];
    return used !== null && owed ? [(100 * used) / owed] : [];
  });
  return shares.length > 0 ? Math.round(Math.max(...shares) * 10) / 10 : allocated.memoryMB === 0 ? 0 : null;
}

function barCell(percent: Figure): Cell {
  return percent === null || percent <= 0
    ? BLANK
    : { text: bar(percent / 100, 8), tone: percent > 100.5 ? 'warn' : 'good' };
}

function bucketColumns(buckets: readonly RuntimeBucket[]): Column<Queue>[] {
  const span = (minutes = 0): string => formatDuration(minutes * 60_000);
  const height = ({ apps }: RuntimeBucket): string =>
    apps === 0 ? '·' : apps === null ? '–' : '▁▂▃▄▅▆▇█'.charAt(clamp(apps, 1, 8) - 1);
  const summary = textColumn<Queue>({
    id: 'ages',
    group: 'APP',
    title: 'AGES',
    standsInFor: 'RUNNING FOR',
    width: Math.max(4, buckets.length),
    priority: 2.5,
    meaning: 'The next columns where room is short: a bar for each, which is full at eight apps',
    value: ({ runtimeBuckets }) =>
      runtimeBuckets?.every(({ apps }) => apps === 0) ? 0 : (runtimeBuckets?.map(height).join('') ?? null),
  });
  const whole = buckets.map(({ fromMinutes }, index) => {
    const next = buckets[index + 1]?.fromMinutes;
    const title = index === 0 && next ? `<${span(next)}` : span(fromMinutes);
    return countColumn<Queue>({
      id: `running_${fromMinutes}`,
      group: 'RUNNING FOR',
      title,
      width: title.length,
      priority: 6.5,
      meaning: `Apps that have run for ${[index > 0 && `${span(fromMinutes)} or more`, next && `less than ${span(next)}`].filter(Boolean).join(', but ')}`,
      value: (queue) => queue.runtimeBuckets?.[index]?.apps ?? null,
    });
  });
  return [summary, ...whole];
}

const DEFAULT_BUCKETS = [0, 60, 300, 1440].map((fromMinutes) => ({ fromMinutes, apps: 0 }));

const known = boundedCache<Column<Queue>[]>(4);

/** They depend on the cluster's runtime buckets and resource types. While those stay, so does the list and its layout. */
export function queueColumns(snapshot?: Snapshot): Column<Queue>[] {
  const custom = snapshot && customResources(snapshot);
  const buckets = snapshot?.queues?.find((queue) => queue.runtimeBuckets)?.runtimeBuckets ?? DEFAULT_BUCKETS;
  const hasNoLimits = snapshot?.source.kind === 'events';
  const key = JSON.stringify([custom, buckets.map(({ fromMinutes }) => fromMinutes), hasNoLimits]);
  return known(key, () => columnsFor(custom, buckets, hasNoLimits));
}

function columnsFor(
  custom: string[] | undefined,
  buckets: readonly RuntimeBucket[],
  hasNoLimits: boolean,
): Column<Queue>[] {
  // A source without a scheduler, such as the engine, gives its room to the columns that it can fill.
  const withLimits = (priority: number): number => (hasNoLimits ? 20 : priority);
  return [
    textColumn({
      id: 'queue',
      title: 'QUEUE',
      meaning: 'The queue; one that is not running is marked',
      width: 14,
      maxWidth: 44,
      priority: 0,
      value: (queue) => queue.path,
    }),
    textColumn({
      id: 'usedBar',
      group: 'USE AS % OF',
      title: '',
      width: 8,
      priority: withLimits(6.8),
      meaning: 'The next column as a bar, full at the guarantee',
      value: (queue, { snapshot }) => usedPercent(queue, snapshot),
      cell: (queue, { snapshot }) => barCell(usedPercent(queue, snapshot)),
    }),
    countColumn({
      id: 'usedPercent',
      group: 'USE AS % OF',
      title: 'GUAR',
      width: 4,
      priority: withLimits(3),
      meaning:
        'Allocated, as a share of the guarantee (on Fair, the steady share) in the most used resource. Above 100% it is borrowing',
      value: (queue, { snapshot }) => usedPercent(queue, snapshot),
      format: (percent) => (percent >= 999.5 ? `${Math.round(percent / 100)}x` : `${Math.round(percent)}%`),
      toneOf: (queue, { snapshot }) => ((usedPercent(queue, snapshot) ?? 0) > 100.5 ? 'warn' : 'plain'),
    }),
    memoryColumn({
      id: 'guaranteedMB',
      group: 'LIMITS',
      title: 'GUAR',
      meaning: 'Guaranteed memory; on Fair, the steady share',
      priority: withLimits(4.5),
      value: (queue) => queue.guaranteed?.memoryMB ?? null,
    }),
    memoryColumn({
      id: 'maximumMB',
      group: 'LIMITS',
      title: 'MAX',
      meaning: 'The most memory that it may hold',
      priority: withLimits(4.5),
      value: (queue) => queue.maximum?.memoryMB ?? null,
    }),
    ...loadColumns<'allocated', Queue>('allocated', { priorities: [1, 7, 7], custom }),
    ...loadColumns<'pending', Queue>('pending', { priorities: [1, 9, 9], custom }),
    ...loadColumns<'reserved', Queue>('reserved', { priorities: [2, 12, 10] }),
    countColumn({
      id: 'appsRunning',
      group: 'APPS',
      title: 'RUN',
      meaning: 'Apps that have a container',
      priority: 5,
      value: (queue) => queue.apps.running,
    }),
    countColumn({
      id: 'appsPending',
      group: 'APPS',
      title: 'PEND',
      meaning: 'Apps that have none yet',
      priority: 5,
      tone: 'warn',
      value: (queue) => queue.apps.pending,
    }),
    countColumn({
      id: 'preemptedContainers',
      group: 'PREEMPTED',
      title: 'CTR',
      meaning: 'Containers taken back since the RM became active',
      priority: 2,
      value: (queue) => queue.preempted.containers,
    }),
    countColumn({
      id: 'preemptedPerMinute',
      group: 'PREEMPTED',
      title: '/MIN',
      meaning: 'Their rate over the last minute',
      priority: 6,
      tone: 'bad',
      format: (rate) => String(rate < 10 ? rate : Math.round(rate)),
      value: (queue) => queue.preemptedPerMinute,
    }),
    memoryColumn({
      id: 'preemptedMB',
      group: 'PREEMPTED',
      title: 'MEM',
      meaning: 'Their memory',
      priority: 13,
      value: (queue) => queue.preempted.memoryMB,
    }),
    ...bucketColumns(buckets),
    memoryColumn({
      id: 'headroomMB',
      group: 'HEAD',
      title: 'ROOM',
      priority: withLimits(4),
      tone: 'good',
      meaning: 'Memory that a new job of yours could get in this leaf now, without preemption',
      value: (queue, { snapshot, user, limits }) => limits.headroomMB(snapshot, queue, user),
      cell: (queue) => (queue.leaf ? undefined : BLANK),
    }),
    textColumn({
      id: 'waitingOn',
      title: 'WAITING ON',
      meaning: 'Why its apps wait, the most common cause first',
      width: 16,
      maxWidth: 60,
      priority: withLimits(2),
      tone: 'warn',
      value: ({ waiting }) => waiting?.map(({ cause }) => cause).join(' ') ?? null,
      short: ({ waiting }) =>
        waiting?.[0] ? `${CAUSES[waiting[0].cause].label}${waiting.length > 1 ? ` +${waiting.length - 1}` : ''}` : '',
      cell: ({ waiting, leaf }) =>
        waiting
          ? { text: waiting.map(({ cause }) => CAUSES[cause].label).join(', '), tone: leaf ? 'warn' : 'quiet' }
          : undefined,
    }),
  ];
}
