// Prometheus text, in base units. A figure that is unknown has no sample.

import type { Queue } from '../../core/model/cluster/queue.js';
import type { Figure, Load, Resources } from '../../core/model/cluster/resources.js';
import type { Alert } from '../../core/model/results/alerts.js';
import type { Snapshot } from '../../core/model/snapshot.js';
import { groupBy, maxBy } from '../../core/util/collections.js';
import { waitedMs } from '../present/columns/apps.js';
import { safeText } from '../present/text.js';

/** Labels are written once and shared, since each queue has dozens of samples. */
type Labels = string;
type Sample = [labels: Labels, value: Figure | undefined];

const MB = 2 ** 20;
const bytes = (megabytes: Figure | undefined): Figure => (megabytes == null ? null : megabytes * MB);

const ratio = (percent: Figure | undefined): Figure => (percent == null ? null : percent / 100);

function escapeLabel(value: string): string {
  return value.replace(/[\\"]/g, '\\$&').split('\n').map(safeText).join('\\n');
}

function labelled(values: Record<string, string>, outer: Labels = ''): Labels {
  const pairs = Object.entries(values).map(([key, text]) => `${key}="${escapeLabel(text)}"`);
  return (outer ? [outer, ...pairs] : pairs).join(',');
}

function family(name: string, help: string, samples: Sample[]): string {
  let lines = '';
  for (const [labels, value] of samples) if (value != null) lines += `${name}${labels && `{${labels}}`} ${value}\n`;
  return lines && `# HELP ${name} ${help}\n# TYPE ${name} ${name.endsWith('_total') ? 'counter' : 'gauge'}\n${lines}`;
}

function resourceFamilies(prefix: string, what: string, rows: [Labels, Resources | null][]): string[] {
  const custom = rows.flatMap(([labels, row]) =>
    Object.entries(row?.custom ?? {}).map(([resource, amount]): Sample => [labelled({ resource }, labels), amount]),
  );
  return [
    family(
      `${prefix}_memory_bytes`,
      `Memory ${what}.`,
      rows.map(([labels, row]) => [labels, bytes(row?.memoryMB)]),
    ),
    family(
      `${prefix}_vcores`,
      `Vcores ${what}.`,
      rows.map(([labels, row]) => [labels, row?.vcores]),
    ),
    family(`${prefix}_resources`, `Custom resources ${what}.`, custom),
  ];
}

const LOADS: Record<keyof Load, string> = {
  allocated: 'granted, without reservations',
  pending: 'asked for and not granted',
  reserved: 'reserved on nodes',
};

function* queueFamilies(queues: Queue[]): Generator<string> {
  const rows = queues.map((queue) => ({ queue, labels: labelled({ queue: queue.path, leaf: String(queue.leaf) }) }));
  const shares = rows.flatMap(({ queue, labels }) =>
    Object.entries(queue.partitions).map(([partition, share]) => ({
      labels: labelled({ partition }, labels),
      share,
    })),
  );
  const each = (value: (queue: Queue) => Figure): Sample[] => rows.map(({ queue, labels }) => [labels, value(queue)]);
  // These keys are our own words and numbers, which need no escapes.
  const split = (label: string, values: (queue: Queue) => [string, Figure][]): Sample[] =>
    rows.flatMap(({ queue, labels }) =>
      values(queue).map(([key, value]): Sample => [`${labels},${label}="${key}"`, value]),
    );
  for (const kind of Object.keys(LOADS) as (keyof Load)[]) {
    yield* resourceFamilies(
      `yarn_queue_${kind}`,
      LOADS[kind],
      shares.map(({ labels, share }) => [labels, share[kind]]),
    );
    yield family(
      `yarn_queue_${kind}_containers`,
      `Containers ${LOADS[kind]}.`,
      shares.map(({ labels, share }) => [labels, share[kind].containers]),
    );
  }
  yield* resourceFamilies(
    'yarn_queue_guaranteed',
    'guaranteed to the queue',
    shares.map(({ labels, share }) => [labels, share.guaranteed]),
  );
  yield* resourceFamilies(
    'yarn_queue_maximum',
    'that the queue may hold',
    shares.map(({ labels, share }) => [labels, share.maximum]),
  );
  yield family(
    'yarn_queue_apps',
    'Unfinished apps.',
    split('state', ({ apps }) => [
      ['running', apps.running],
      ['pending', apps.pending],
    ]),
  );
  yield family(
    'yarn_queue_apps_submitted_total',
    'Apps submitted.',
    each(({ apps }) => apps.submitted),
  );
  yield family(
    'yarn_queue_apps_ended_total',
    'Apps ended.',
    split('state', ({ apps }) => [
      ['completed', apps.completed],
      ['killed', apps.killed],
      ['failed', apps.failed],
    ]),
  );
  yield family(
    'yarn_queue_apps_by_age',
    'Running apps in disjoint age buckets.',
    split(
      'from_minutes',
      (queue) => queue.runtimeBuckets?.map((bucket) => [String(bucket.fromMinutes), bucket.apps]) ?? [],
    ),
  );
  yield family(
    'yarn_queue_waiting_apps',
    'Waiting apps by cause.',
    split('cause', (queue) => queue.waiting?.map(({ cause, apps }) => [cause, apps]) ?? []),
  );
  yield family(
    'yarn_queue_preempted_containers_total',
    'Containers preempted.',
    each(({ preempted }) => preempted.containers),
  );
  yield family(
    'yarn_queue_preempted_memory_bytes_total',
    'Memory of preempted containers.',
    each(({ preempted }) => bytes(preempted.memoryMB)),
  );
  yield family(
    'yarn_queue_preempted_vcores_total',
    'Vcores of preempted containers.',
    each(({ preempted }) => preempted.vcores),
  );
  yield family(
    'yarn_queue_preempted_memory_byte_seconds_total',
    'Memory times lifetime of preempted containers.',
    each(({ preempted }) => bytes(preempted.memoryMBSeconds)),
  );
  yield family(
    'yarn_queue_preempted_vcore_seconds_total',
    'Vcores times lifetime of preempted containers.',
    each(({ preempted }) => preempted.vcoreSeconds),
  );
}

export function upText(isUp: boolean): string {
  return family('yarn_top_up', 'Whether the source could be read.', [['', Number(isUp)]]);
}

/** Each is made as it is taken, since all of a large cluster's would hold a server up. */
export function* prometheusFamilies({ source, asOf, cluster, queues, problems }: Snapshot): Generator<string> {
  yield* [
    upText(!source.stale),
    family('yarn_top_problems', 'Parts that could not be read, or did not add up.', [['', problems.length]]),
    family(
      'yarn_top_read_timestamp_seconds',
      'When each part was read.',
      Object.entries(asOf).map(([part, time]) => [labelled({ part }), time ? Date.parse(time) / 1000 : null]),
    ),
  ];
  // Prometheus would stamp old figures with the present time.
  if (source.stale) return;
  const { rm } = cluster;
  yield* [
    ...resourceFamilies(
      'yarn_cluster',
      'on nodes in service',
      Object.entries(cluster.partitions).map(([partition, { total }]) => [labelled({ partition }), total]),
    ),
    family('yarn_cluster_largest_gap_memory_bytes', 'The most free memory on one node.', [
      ['', bytes(cluster.largestGap?.memoryMB)],
    ]),
    family(
      'yarn_cluster_nodes',
      'Nodes by state.',
      Object.entries(cluster.nodes).map(([state, count]) => [labelled({ state }), count]),
    ),
    family('yarn_cluster_apps_completed_as_failed', 'Completed apps whose job reported failure.', [
      ['', cluster.completedAsFailed],
    ]),
    family('yarn_cluster_real_memory_bytes', 'Memory that containers really use.', [
      ['', bytes(cluster.realUse?.memoryMB)],
    ]),
    family('yarn_cluster_real_cores', 'Cores that containers keep busy.', [['', cluster.realUse?.cores]]),
    family('yarn_cluster_unmeasured_nodes', 'Nodes with containers whose real use is not in those figures.', [
      ['', cluster.realUse?.unmeasuredNodes],
    ]),
    family('yarn_rm_scheduler_busy_ratio', "The share of the time in which the RM's scheduler works.", [
      ['', ratio(rm?.schedulerBusyPercent)],
    ]),
    family('yarn_rm_waiting_events', 'Events that wait in the RM.', [
      ['for="scheduler"', rm?.schedulerEvents],
      ['for="dispatcher"', rm?.rmEvents],
    ]),
    family('yarn_rm_waiting_calls', 'Calls that wait at the busiest port of the RM.', [['', rm?.waitingCalls]]),
    family('yarn_rm_heap_bytes', "The RM's heap.", [
      ['kind="used"', bytes(rm?.heapMB)],
      ['kind="max"', bytes(rm?.maxHeapMB)],
    ]),
    family('yarn_rm_garbage_ratio', 'The share of the time in which the RM collects garbage.', [
      ['', ratio(rm?.garbagePercent)],
    ]),
  ];
  yield* queueFamilies(queues ?? []);
}

export function prometheusText(snapshot: Snapshot): string {
  return [...prometheusFamilies(snapshot)].join('');
}

export function waitsText(snapshot: Snapshot): string {
  const waiting = snapshot.source.stale ? [] : (snapshot.apps ?? []).filter((app) => app.waiting);
  const oldest = [...groupBy(waiting, (app) => app.queue)].map(([queue, apps]): Sample => {
    const longest = maxBy(
      apps.map((app) => waitedMs(app, snapshot)),
      (ms) => ms ?? -1,
    );
    return [labelled({ queue }), longest && Math.round(longest / 1000)];
  });
  return family('yarn_queue_oldest_wait_seconds', 'How long the app that has waited longest has waited.', oldest);
}

/** What `serve` tells of itself. These have samples even while the source is stale. */
export function serveText(faults: number, unsent: number, firing: readonly Alert[]): string {
  return [
    family('yarn_top_healthy', 'Whether the health check says ok.', [['', Number(faults === 0)]]),
    family('yarn_top_announcements_waiting', 'Starts and ends that the hook has not yet taken.', [['', unsent]]),
    family(
      'yarn_top_alert',
      'An alert that fires.',
      firing.map(({ rule, subject, severity }) => [
        labelled({ rule, kind: subject.kind, subject: subject.name, severity }),
        1,
      ]),
    ),
    family(
      'yarn_top_alert_cause',
      'The present cause of an alert.',
      firing.flatMap(({ rule, subject, cause }): Sample[] =>
        cause ? [[labelled({ rule, subject: subject.name, cause }), 1]] : [],
      ),
    ),
    family('yarn_top_alerts', 'How many alerts fire.', [['', firing.length]]),
  ].join('');
}
