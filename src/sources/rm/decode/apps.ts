import {
  type Admission,
  type App,
  type AppDetail,
  type Ask,
  believable,
  FINAL_STATES,
  findInOrder,
  isFinished,
  totalAsk,
} from '../../../core/model/apps/app.js';
import {
  type Figure,
  NO_RESOURCES,
  type Preempted,
  plus,
  type RawMetrics,
  type Resources,
  sumResources,
  toFigure,
  UNKNOWN_RESOURCES,
  UNKNOWN_USAGE,
  usageOf,
} from '../../../core/model/cluster/resources.js';
import { type Fields, fields, keyword, list, text, time } from '../../../core/model/fields.js';
import { groupBy } from '../../../core/util/collections.js';
import { reusing } from '../../../core/util/reusing.js';
import type { Decoder } from './json-stream.js';
import { applicable, decodedList, envelope, flag, maskedText, partitionName, resources } from './values.js';

/** In order: Fair begins every message with "not yet activated", whatever the reason. */
const ADMISSIONS: [RegExp, Admission][] = [
  [/The queue .* maximum limit of runnable applications/, 'queue-app-limit'],
  [/The user .* maximum limit of runnable applications/, 'user-app-limit'],
  [/Queue's AM resource limit exceeded|exceeds maximum AM resource allowed/, 'queue-am-limit'],
  [/User's AM resource limit exceeded/, 'user-am-limit'],
  [/is Activated|Resource request: |AM container is launched|assigned a container for AM/, 'admitted'],
  [/not yet activated/, 'queued'],
];

function admissionOf(state: string, diagnostics: string): Admission | null {
  if (state !== 'ACCEPTED') return state === 'RUNNING' ? 'admitted' : null;
  return ADMISSIONS.find(([pattern]) => pattern.test(diagnostics))?.[1] ?? null;
}

/** Rows for hosts and racks stand beside the `*` row of their request. A request with a constraint has no such name. */
function asksOf(app: Fields, appPartition: string): Ask[] | null {
  // An app without asks has no such field, and neither has any app before 2.8, which this other field dates.
  if (app.resourceRequests === undefined && app.unmanagedApplication === undefined) return null;
  const rows = list(app.resourceRequests)
    .map(fields)
    .filter((row) => (toFigure(row.numContainers) ?? 0) > 0);
  const requestOf = (row: Fields): string => `${priorityOf(row)} ${text(row.allocationRequestId)}`;
  const isWhole = (row: Fields): boolean => (row.resourceName ?? '*') === '*';
  const places = groupBy(
    rows.filter((row) => !isWhole(row)),
    requestOf,
  );
  return rows
    .filter(isWhole)
    .map((row): Ask => {
      const named = places.get(requestOf(row)) ?? [];
      const isStrict = row.resourceName === '*' && flag(row.relaxLocality) === false && named.length > 0;
      const constraint = text(row.placementConstraint);
      return {
        size: resources(row.capability) ?? UNKNOWN_RESOURCES,
        containers: toFigure(row.numContainers) ?? 0,
        partition: row.resourceName === undefined ? appPartition : partitionName(row.nodeLabelExpression),
        priority: priorityOf(row),
        local: named.length > 0,
        ...(isStrict && {
          onlyOn: named.flatMap((place) => (flag(place.relaxLocality) && text(place.resourceName)) || []),
        }),
        ...(constraint && { constraint }),
      };
    })
    .sort((a, b) => (a.priority ?? 0) - (b.priority ?? 0));
}

/** Only Capacity's long form of an app tells what it holds under each label, and of custom resources. */
function detailOf(app: Fields): Map<string, Fields> {
  const rows = list(fields(app.resourceInfo).resourceUsagesByPartition).map(fields);
  return new Map(rows.map((row) => [partitionName(row.partitionName), row]));
}

/** Left out where it says no more than `partition` does. */
function usedByPartition(detail: Map<string, Fields>, partition: string): Pick<App, 'usedByPartition'> {
  const used = [...detail]
    .map(([name, row]) => [name, resources(row.used) ?? NO_RESOURCES] as const)
    .filter(([, amount]) => amount.memoryMB);
  return used.some(([name]) => name !== partition) ? { usedByPartition: Object.fromEntries(used) } : {};
}

function customIn(detail: Map<string, Fields>, kind: 'used' | 'reserved'): Resources['custom'] {
  return sumResources([...detail.values()].map((row) => resources(row[kind])))?.custom;
}

function priorityOf(row: Fields): Figure {
  return toFigure(row.priority) ?? toFigure(fields(row.priority).priority);
}

/** REST does not count an app's reservations, but each stands for one of its asks. */
function countReservations(reservedMB: Figure, asks: Ask[] | null): Figure {
  if (!reservedMB) return reservedMB;
  const [size, ...others] = new Set(asks?.map((ask) => ask.size.memoryMB));
  return size && others.length === 0 && reservedMB % size === 0 ? reservedMB / size : null;
}

/** The maps are rebuilt from their twin fields, because up to 3.4 they repeat a key and so lose entries. */
function rawMetrics(
  { memoryMBSeconds, vcoreSeconds, mastersPreempted }: App,
  preempted: Preempted,
  tasksPreempted: Figure,
): RawMetrics {
  return {
    resourcePreempted: { memoryMB: preempted.memoryMB, vcores: preempted.vcores },
    numNonAMContainersPreempted: tasksPreempted,
    numAMContainersPreempted: mastersPreempted,
    resourceSecondsMap: { 'memory-mb': memoryMBSeconds, vcores: vcoreSeconds },
    memorySeconds: memoryMBSeconds,
    vcoreSeconds,
    preemptedResourceSecondsMap: { 'memory-mb': preempted.memoryMBSeconds, vcores: preempted.vcoreSeconds },
    preemptedMemorySeconds: preempted.memoryMBSeconds,
    preemptedVcoreSeconds: preempted.vcoreSeconds,
    totalAllocatedContainers: null,
  };
}

export function decodeApp(value: unknown, raw: boolean): App {
  const row = fields(value);
  const state = keyword(row.state) ?? 'UNKNOWN';
  // A caller without view rights gets zeros for every figure, the start time among them.
  const hidden = toFigure(row.startedTime) === 0;
  const figure = (name: string): Figure => (hidden ? null : applicable(row[name]));
  const diagnostics = maskedText(row.diagnostics) ?? '';
  const partition = partitionName(row.appNodeLabelExpression || row.amNodeLabelExpression);
  const masterPartition = row.amNodeLabelExpression == null ? partition : partitionName(row.amNodeLabelExpression);
  const asks = hidden ? null : asksOf(row, partitionName(row.appNodeLabelExpression));
  const reservedMB = figure('reservedMB');
  const tasksPreempted = figure('numNonAMContainerPreempted');
  const mastersPreempted = figure('numAMContainerPreempted');
  const preempted = {
    containers: plus(tasksPreempted, mastersPreempted),
    memoryMB: figure('preemptedResourceMB'),
    vcores: figure('preemptedResourceVCores'),
    memoryMBSeconds: figure('preemptedMemorySeconds'),
    vcoreSeconds: figure('preemptedVcoreSeconds'),
  };
  const launchedAt = time(row.launchTime);
  const subCluster = text(row.rmClusterId);
  const detail = detailOf(row);
  const app: App = {
    id: text(row.id) ?? '',
    name: text(row.name) ?? '',
    user: text(row.user) ?? '',
    state,
    queue: text(row.queue) ?? '',
    type: text(row.applicationType),
    priority: toFigure(row.priority),
    progress: applicable(row.progress),
    partition,
    startedAt: time(row.startedTime),
    finishedAt: time(row.finishedTime),
    finalStatus: FINAL_STATES.includes(state) ? keyword(row.finalStatus) : null,
    hidden,
    admission: admissionOf(state, diagnostics),
    allocated: usageOf(
      { memoryMB: figure('allocatedMB'), vcores: figure('allocatedVCores'), custom: customIn(detail, 'used') },
      figure('runningContainers'),
    ),
    pending: asks ? totalAsk(asks) : UNKNOWN_USAGE,
    reserved: usageOf(
      { memoryMB: reservedMB, vcores: figure('reservedVCores'), custom: customIn(detail, 'reserved') },
      countReservations(reservedMB, asks),
    ),
    asks,
    diagnostics: hidden || diagnostics === '' ? null : diagnostics,
    memoryMBSeconds: figure('memorySeconds'),
    vcoreSeconds: figure('vcoreSeconds'),
    preempted: believable(preempted),
    mastersPreempted,
    trackingUrl: text(row.trackingUrl),
    masterLogUrl: text(row.amContainerLogs),
    waiting: null,
    ...(launchedAt && { launchedAt }),
    ...(subCluster && { subCluster }),
    ...(flag(row.unmanagedApplication) && { unmanaged: true }),
    ...(masterPartition !== partition && { masterPartition }),
    ...usedByPartition(detail, partition),
  };
  return raw ? { ...app, metrics: rawMetrics(app, preempted, tasksPreempted) } : app;
}

export interface AppList {
  /** Finished or not. */
  apps: App[];
  /** What the RM's clock read as it answered, which only an unfinished app tells. */
  rmTime?: number;
  areDetailed: boolean;
}

/** `known` is in the order of the ids. What an app repeats of its row there is shared with that. */
export function appsDecoder(raw: boolean, known: readonly App[] = []): Decoder<AppList> {
  let rmTime: number | undefined;
  let areDetailed = true;
  const item = (value: unknown): App => {
    const decoded = decodeApp(value, raw);
    const app = reusing(findInOrder(known, decoded.id), decoded);
    const { startedTime, elapsedTime, resourceInfo } = fields(value);
    if (!resourceInfo && app.allocated.containers && !isFinished(app)) areDetailed = false;
    const now = app.startedAt && !app.finishedAt ? plus(toFigure(startedTime), applicable(elapsedTime)) : null;
    if (time(now) && now && !isFinished(app) && now > (rmTime ?? 0)) rmTime = now;
    return app;
  };
  return {
    lists: ['app'],
    item,
    finish: (answer) => ({ apps: decodedList(envelope(answer, 'apps').app, item), rmTime, areDetailed }),
  };
}

export function appDecoder(raw: boolean): Decoder<Omit<AppDetail, 'attempts'>> {
  return {
    finish(answer) {
      const row = envelope(answer, 'app');
      return { app: decodeApp(row, raw), aggregation: keyword(row.logAggregationStatus) };
    },
  };
}
