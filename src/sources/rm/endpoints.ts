import { askingApps, compareAppIds, completedAsFailed, isFinished, LIVE_STATES } from '../../core/model/apps/app.js';
import { DEFAULT_PARTITION, toFigure } from '../../core/model/cluster/resources.js';
import type { AsOf } from '../../core/model/snapshot.js';
import type { Part } from '../../core/model/sources/source.js';
import { parseMegabytes } from '../../core/util/units.js';
import type { Readings } from '../../yarn/assemble/readings.js';
import { appsMissing, hasLabels } from '../../yarn/assemble/witness.js';
import { appsDecoder } from './decode/apps.js';
import {
  exclusivityDecoder,
  infoDecoder,
  jvmDecoder,
  settingDecoder,
  summaryDecoder,
  waitingCallsDecoder,
} from './decode/cluster.js';
import { jmxDecoder } from './decode/jmx.js';
import type { Decoder } from './decode/json-stream.js';
import { nodesDecoder } from './decode/nodes.js';
import { schedulersDecoder } from './decode/scheduler.js';
import { flag } from './decode/values.js';
import { Refusal } from './http/faults.js';
/** The RM's answers, declared once for the poller, saved folders and the doctor. */

export type EndpointName =
  | 'info'
  | 'jmx'
  | 'metrics'
  | 'scheduler'
  | 'apps'
  | 'nodes'
  | 'labels'
  | 'monitor'
  | 'priority'
  | 'minimum'
  | 'increment'
  | 'older-increment'
  | 'filter'
  | 'recovery'
  | 'work-preserving'
  | 'cache'
  | 'preemption'
  | 'jvm'
  | 'calls';

export interface Endpoint {
  /** Also its name in `problems`, and its file's in a saved folder. */
  name: EndpointName;
  /** Below `/ws/v1/cluster`, except for `/jmx`. */
  path: string;
  /** Asks for more. It serves where `path` says too little, and on an RM that calls `path` a bad request. */
  fullPath?: string;
  needsFullPath?(readings: Readings): boolean;
  /** The top-level field by which a saved answer is recognised. */
  envelope: string;
  reading: keyof Readings;
  /** The part of a snapshot that it serves. Without one it is always read. */
  part?: Part;
  /** Its share of the time that requests may take. */
  weight: number;
  /** Set on one that only refines the others. It is asked seldom, and its failure is no problem. */
  isNeeded?(readings: Readings): boolean;
  /** For such a one whose answer moves. It is then read only while the RM is watched. */
  everyMs?: number;
  /** What it means that `/conf` does not have the setting. */
  ifUnset?: Readings;
  /** What a user goes without when it fails. */
  supplies: string;
  /** What the answer repeats of `before` is shared with that, so that all that follows can skip it. */
  decoder(raw: boolean, before?: Readings): Decoder<Readings>;
}

export const BEANS = '/jmx?qry=Hadoop:service=ResourceManager,name=';
export const PARTITION_BEANS_PATH = `${BEANS}PartitionQueueMetrics,partition=*`;
const LIVE_APPS_PATH = `/apps?states=${LIVE_STATES.join(',')}`;

function into<Result>(decoder: Decoder<Result>, place: (result: Result) => Readings): Decoder<Readings> {
  return { ...decoder, finish: (answer) => place(decoder.finish(answer)) };
}

export const INFO: Endpoint = {
  name: 'info',
  path: '/info',
  envelope: 'clusterInfo',
  reading: 'info',
  weight: 1,
  supplies: 'the version and uptime',
  decoder: () => into(infoDecoder, (info) => ({ info })),
};

export const METRICS: Endpoint = {
  name: 'metrics',
  path: '/metrics',
  envelope: 'clusterMetrics',
  reading: 'summary',
  weight: 1,
  supplies: 'the counts of nodes that have left',
  decoder: () => into(summaryDecoder, (summary) => ({ summary })),
};

export const JMX: Endpoint = {
  name: 'jmx',
  // On a cluster without labels, the partition beans only double the answer.
  path: `${BEANS}QueueMetrics,*`,
  fullPath: `${BEANS}*QueueMetrics,*`,
  needsFullPath: hasLabels,
  envelope: 'beans',
  reading: 'gauges',
  weight: 2,
  part: 'queues',
  supplies: 'preemption counters, runtime buckets and lifetime app counts',
  decoder: (raw, before) => into(jmxDecoder(raw, before?.gauges), (gauges) => ({ gauges })),
};

export const SCHEDULER: Endpoint = {
  name: 'scheduler',
  path: '/scheduler',
  envelope: 'scheduler',
  reading: 'scheduler',
  weight: 3,
  part: 'queues',
  supplies: 'queue limits and states, and the explanations that rest on them',
  decoder: () => schedulersDecoder,
};

/** Only `resourceInfo`, which is over half of an app, tells what it holds under each label and of custom resources. */
export function needsAppDetail(readings: Readings): boolean {
  const { summary, scheduler } = readings;
  const total = summary?.total ?? scheduler?.totals[DEFAULT_PARTITION];
  const isLargerThanDefault = (summary?.total?.memoryMB ?? 0) > (summary?.defaultTotal?.memoryMB ?? 0);
  return hasLabels(readings) || isLargerThanDefault || total?.custom !== undefined;
}

export const APPS: Endpoint = {
  name: 'apps',
  // Hadoop 2.9 knows the parameter but not these values.
  path: `${LIVE_APPS_PATH}&deSelects=resourceInfo,timeouts`,
  fullPath: LIVE_APPS_PATH,
  needsFullPath: needsAppDetail,
  envelope: 'apps',
  reading: 'apps',
  weight: 6,
  part: 'apps',
  supplies: 'the apps view and every explanation',
  decoder: (raw, before) =>
    into(appsDecoder(raw, before?.apps), ({ apps, rmTime, areDetailed }) => ({
      rmTime,
      areAppsDetailed: areDetailed,
      // A live RM is not asked for finished apps, but a saved answer may have them.
      ...(apps.some(isFinished) && { completedAsFailed: apps.filter(completedAsFailed).length }),
      apps: apps.filter((app) => !isFinished(app)).sort((a, b) => compareAppIds(a.id, b.id)),
    })),
};

const NODES: Endpoint = {
  name: 'nodes',
  path: '/nodes',
  envelope: 'nodes',
  reading: 'nodes',
  weight: 0.5,
  part: 'nodes',
  supplies: 'the nodes view, free gaps, and the explanations that rest on them',
  decoder: () => into(nodesDecoder, (nodes) => ({ nodes })),
};

/** In the order in which they are asked for. */
export const ENDPOINTS: readonly Endpoint[] = [JMX, METRICS, APPS, SCHEDULER, NODES];

export const ALL_ENDPOINTS: readonly Endpoint[] = [INFO, ...ENDPOINTS];

function setting(
  name: EndpointName,
  key: string,
  reading: keyof Readings,
  parse: (value: string | null) => unknown,
  rest: Pick<Endpoint, 'supplies' | 'isNeeded' | 'ifUnset'>,
): Endpoint {
  const decoder = (): Decoder<Readings> =>
    into(settingDecoder(key), (value) => ({ [reading]: parse(value) ?? undefined }));
  return { name, path: `/conf?name=${key}`, envelope: 'property', reading, weight: 0.1, decoder, ...rest };
}

export const APP_FILTER_KEY = 'yarn.webapp.filter-entity-list-by-user';

/** Such an amount may have a unit, as in `1Gi`. */
const megabytesOfResource = (value: string | null): number | undefined =>
  toFigure(value) ?? parseMegabytes(value ?? '');

const someAppAsks = ({ apps }: Readings): boolean => apps !== undefined && askingApps(apps).length > 0;

const LABELS: Endpoint = {
  name: 'labels',
  path: '/get-node-labels',
  envelope: 'nodeLabelInfo',
  reading: 'labels',
  weight: 0.1,
  supplies: 'which labels may be borrowed',
  isNeeded: hasLabels,
  decoder: () => into(exclusivityDecoder, (labels) => ({ labels })),
};

function ownBeans(name: EndpointName, beans: string, reading: keyof Readings, decoder: Decoder<unknown>): Endpoint {
  const own = { name, reading, path: BEANS + beans, envelope: 'beans', weight: 0.1, everyMs: 30_000 };
  return { ...own, supplies: "the RM's own health", decoder: () => into(decoder, (value) => ({ [reading]: value })) };
}

export const HEALTH_ENDPOINTS: readonly Endpoint[] = [
  ownBeans('jvm', 'JvmMetrics', 'jvm', jvmDecoder),
  ownBeans('calls', 'RpcActivityForPort*', 'waitingCalls', waitingCallsDecoder),
];

export const OPTIONAL_ENDPOINTS: readonly Endpoint[] = [
  LABELS,
  setting('preemption', 'yarn.scheduler.fair.preemption', 'preemption', flag, {
    supplies: 'whether Fair preempts',
    ifUnset: { preemption: false },
    isNeeded: ({ scheduler }) => scheduler?.kind === 'fair',
  }),
  setting('monitor', 'yarn.resourcemanager.scheduler.monitor.enable', 'preemptionMonitor', flag, {
    supplies: 'whether preemption is off or every queue has opted out',
    isNeeded: (readings) =>
      readings.scheduler?.kind === 'capacity' && !readings.scheduler.preemption && someAppAsks(readings),
  }),
  setting('priority', 'yarn.cluster.max-application-priority', 'maxAppPriority', toFigure, {
    supplies: 'whether a higher priority would help',
    isNeeded: (readings) => readings.scheduler?.kind === 'capacity' && someAppAsks(readings),
  }),
  setting('recovery', 'yarn.resourcemanager.recovery.enabled', 'recovery', flag, {
    supplies: 'whether apps outlive a restart of the RM',
    isNeeded: someAppAsks,
  }),
  setting('work-preserving', 'yarn.resourcemanager.work-preserving-recovery.enabled', 'recoversContainers', flag, {
    supplies: 'whether containers outlive a restart of the RM',
    isNeeded: ({ recovery }) => recovery === true,
  }),
  setting('filter', APP_FILTER_KEY, 'filtersApps', flag, {
    supplies: 'whether the apps of other users are listed',
    ifUnset: { filtersApps: false },
    isNeeded: (readings) => appsMissing(readings) > 0,
  }),
  setting('cache', 'yarn.apps.cache.enable', 'cachesApps', flag, {
    supplies: 'whether the list of apps is live',
    ifUnset: { cachesApps: false },
    isNeeded: (readings) => Boolean(readings.haveAppsLagged) || appsMissing(readings) > 0,
  }),
  setting('minimum', 'yarn.scheduler.minimum-allocation-mb', 'minimumAllocationMB', toFigure, {
    supplies: 'the size of the smallest container',
    isNeeded: ({ scheduler, apps }) => Boolean(scheduler && apps) && !scheduler?.minimumAllocationMB,
  }),
  setting('increment', 'yarn.resource-types.memory-mb.increment-allocation', 'incrementMB', megabytesOfResource, {
    supplies: 'the steps in which Fair gives memory',
    isNeeded: ({ scheduler, apps }) => scheduler?.kind === 'fair' && apps !== undefined,
  }),
  setting('older-increment', 'yarn.scheduler.increment-allocation-mb', 'olderIncrementMB', toFigure, {
    supplies: 'the same under its older name',
    isNeeded: ({ scheduler, apps, incrementMB }) => scheduler?.kind === 'fair' && apps !== undefined && !incrementMB,
  }),
];

/** Reads an endpoint by `ask`. `tooShort` remembers those whose short path this RM has refused. */
export async function askEndpoint(
  endpoint: Endpoint,
  readings: Readings,
  tooShort: Set<Endpoint>,
  ask: (path: string) => Promise<Readings>,
): Promise<Readings> {
  const { path, fullPath, needsFullPath } = endpoint;
  if (!fullPath) return ask(path);
  if (tooShort.has(endpoint) || needsFullPath?.(readings)) return ask(fullPath);
  return ask(path).catch((error) => {
    if (!(error instanceof Refusal && error.status === 400)) throw error;
    tooShort.add(endpoint);
    return ask(fullPath);
  });
}

export function endpointsFor(parts: readonly Part[]): Endpoint[] {
  return ENDPOINTS.filter(({ part }) => !part || parts.includes(part));
}

export function asOfReadings(timeOf: (name: EndpointName) => string | null): AsOf {
  return {
    gauges: timeOf('jmx'),
    limits: timeOf('scheduler'),
    apps: timeOf('apps'),
    nodes: timeOf('nodes'),
  };
}
