import { cachedBy, compareText, entryOf, firstPlace, mapValues } from '../../util/collections.js';
import {
  addUsage,
  type Figure,
  type Load,
  NO_USAGE,
  type Preempted,
  type RawMetrics,
  type Resources,
  scaleResources,
  type Usage,
  usageOf,
} from '../cluster/resources.js';
import type { Ending, Exit, Failure, HiddenFailure, LogError, NodeLoss } from './ending.js';
import type { JobProgress } from './progress.js';
import type { Forecast, Review, RunFigures } from './run-figures.js';
import type { Waiting } from './waiting.js';

/** A request for containers of one size. */
export interface Ask {
  size: Resources;
  containers: number;
  partition: string;
  /** Lower numbers are served first. */
  priority: Figure;
  /** Whether it names hosts or racks. */
  local: boolean;
  /** The hosts and racks outside which it takes nothing. */
  onlyOn?: string[];
  /** A placement constraint, such as `notin,node,TAG`. */
  constraint?: string;
}

/** The scheduler's last word on letting an app start: yes, not yet, or the limit that holds it. */
export type Admission =
  'admitted' | 'queued' | 'queue-app-limit' | 'user-app-limit' | 'queue-am-limit' | 'user-am-limit';

/** What the RM tells of one app only when it is asked about that app. */
export interface PlacementEvidence {
  /** The hosts and racks that its master has blacklisted. Null if the RM did not give the attempt. */
  excluded: string[] | null;
  /** Those on which the RM will not start its master. */
  excludedForMaster: string[] | null;
  /** Capacity's own reasons for passing it over, on a sample of node heartbeats. */
  skipReasons?: string[];
}

export interface App extends Load {
  id: string;
  name: string;
  user: string;
  state: string;
  /** The full path, where it can be resolved. */
  queue: string;
  type: string | null;
  priority: Figure;
  /** From 0 to 100. */
  progress: Figure;
  partition: string;
  startedAt: string | null;
  /** When its first master was launched. Absent until then, and on an RM that does not tell. */
  launchedAt?: string;
  finishedAt: string | null;
  finalStatus: string | null;
  /** ACLs keep the caller from seeing its figures, which are then null. */
  hidden: boolean;
  admission: Admission | null;
  asks: Ask[] | null;
  diagnostics: string | null;
  memoryMBSeconds: Figure;
  vcoreSeconds: Figure;
  preempted: Preempted;
  /** How many of the preempted containers were its master. */
  mastersPreempted: Figure;
  trackingUrl: string | null;
  masterLogUrl: string | null;
  /** Only from a Federation Router: the sub-cluster that runs its master. */
  subCluster?: string;
  /** Its master runs outside the cluster, and takes no container. */
  unmanaged?: boolean;
  /** Where its master runs, if that is not `partition`. */
  masterPartition?: string;
  /** What is allocated to it in each partition. Absent where all of that is in `partition`. */
  usedByPartition?: Record<string, Resources>;
  /** Read only for an app whose wait nothing else explains. */
  evidence?: PlacementEvidence;
  /** Null when it is not waiting. */
  waiting: Waiting | null;
  /** Only from `why --app`, for an app that has ended. */
  ending?: Ending;
  /** For a run that YARN counts as a success. Null if its own record shows no failure, and absent if that was not read. */
  hiddenFailure?: HiddenFailure | null;
  /** Set by `why` for one app, from its logs. */
  failure?: Failure;
  /** Set by `why` for one app. */
  review?: Review;
  forecasts?: Forecast[];
  /** Set by `why` for one app: the nodes whose loss cost it work. */
  nodeLosses?: NodeLoss[];
  /** Set by `why` for one app: the latest queries of a Hive session, as Hive shortens them, with their ids. */
  queries?: string[];
  /** Set by a recorder, once the app has ended. */
  figures?: RunFigures;
  /** Only from `why --app`. */
  attempts?: Attempt[];
  /** Only from `why`, for the app asked about and for Spark apps that hold others up. */
  job?: JobProgress;
  /** Only with `--raw`. */
  metrics?: RawMetrics | null;
}

export interface Attempt {
  id: string;
  startedAt: string | null;
  finishedAt: string | null;
  node: string | null;
  logUrl: string | null;
  evidence?: PlacementEvidence;
  /** From 1. */
  number?: number;
  state?: string | null;
  /** The id of its master's container, once it has one. */
  master?: string | null;
  nodeHttpAddress?: string | null;
  /** Read for an attempt that has ended. */
  diagnostics?: string | null;
  /** Set if it failed. */
  exit?: Exit;
  error?: LogError;
}

export interface AppDetail {
  app: App;
  /** Oldest first. */
  attempts: Attempt[] | null;
  /** How far its logs have been copied off the nodes, as the RM's `logAggregationStatus`. */
  aggregation?: string | null;
  /** All of it was made out from the user's files, and no RM was asked. */
  isFromFiles?: boolean;
  /** What those files need beside them: the cluster for an app that waits, or the output of a driver outside YARN. */
  lacks?: 'cluster' | 'driver';
}

export const LIVE_STATES = ['NEW', 'NEW_SAVING', 'SUBMITTED', 'ACCEPTED', 'RUNNING'];
export const FINAL_STATES = ['FINISHED', 'FAILED', 'KILLED'];

export function isFinished(app: App): boolean {
  return FINAL_STATES.includes(app.state);
}

/** Whether the scheduler has taken it into a queue. Until then it may name one that does not exist. */
export function isScheduled({ state }: App): boolean {
  return state === 'ACCEPTED' || state === 'RUNNING';
}

/** As QueueMetrics counts it: from the first container, not from the master's registration. */
export function hasStarted(app: App): boolean {
  return app.state === 'RUNNING' || (app.allocated.containers ?? 0) > 0;
}

export function totalAsk(asks: readonly Ask[]): Usage {
  return asks.reduce(
    (sum, ask) => addUsage(sum, usageOf(scaleResources(ask.size, ask.containers), ask.containers)),
    NO_USAGE,
  );
}

/** Oldest first. The counter in an id outgrows its four digits, so length decides before text. */
export function compareAppIds(a: string, b: string): number {
  if (a.length === b.length) return compareText(a, b);
  const [cutA, cutB] = [a.lastIndexOf('_'), b.lastIndexOf('_')];
  if (a.slice(0, cutA) === b.slice(0, cutB)) return a.length - b.length;
  return compareText(a, b);
}

/** What YARN says. An app that ran to its end can still have reported failure. */
export function yarnOutcomeOf(app: App): string {
  return app.state === 'FINISHED' && app.finalStatus !== 'UNDEFINED' ? (app.finalStatus ?? app.state) : app.state;
}

/** What became of it, which the job's own record may know better than YARN. */
export function outcomeOf(app: App): string {
  return app.hiddenFailure ? 'FAILED' : yarnOutcomeOf(app);
}

/** Whether it holds or asks for anything in a partition. */
export function isInPartition(app: App, partition: string): boolean {
  return (
    app.partition === partition ||
    app.masterPartition === partition ||
    Boolean(entryOf(app.usedByPartition, partition)?.memoryMB) ||
    Boolean(app.asks?.some((ask) => ask.partition === partition))
  );
}

/** Spark and MapReduce report a failure and then end normally, so the RM counts them as completed. */
export function completedAsFailed(app: App): boolean {
  return app.state === 'FINISHED' && app.finalStatus === 'FAILED';
}

export const appsById = cachedBy((apps: readonly App[]) => new Map(apps.map((app) => [app.id, app])));

/** After a restart the RM gives all that an app has used as lost to preemption, and has forgotten what really was. */
export function believable(preempted: Preempted): Preempted {
  const isInvented = preempted.containers === 0 && Boolean(preempted.memoryMBSeconds);
  return isInvented
    ? { containers: null, memoryMB: null, vcores: null, memoryMBSeconds: null, vcoreSeconds: null }
    : preempted;
}

/** A restart of the RM lowers what an app has used so far, and loses what it was preempted of. */
export function withLargerUse(app: App, earlier: App | undefined): App {
  const larger = (now: Figure, then: Figure): Figure => (now === null || (then ?? 0) > now ? then : now);
  const hasFallen = (then: App): boolean =>
    larger(app.memoryMBSeconds, then.memoryMBSeconds) !== app.memoryMBSeconds ||
    larger(app.preempted.containers, then.preempted.containers) !== app.preempted.containers;
  if (!earlier || app.hidden || !hasFallen(earlier)) return app;
  return {
    ...app,
    memoryMBSeconds: larger(app.memoryMBSeconds, earlier.memoryMBSeconds),
    vcoreSeconds: larger(app.vcoreSeconds, earlier.vcoreSeconds),
    preempted: mapValues({ ...app.preempted }, (figure, name) => larger(figure, earlier.preempted[name])),
  };
}

/** The RM turned it away, so it never had an attempt. */
export function wasRefused({ state, launchedAt, memoryMBSeconds, diagnostics }: App): boolean {
  return state === 'FAILED' && !launchedAt && !memoryMBSeconds && !/appattempt_/.test(diagnostics ?? '');
}

/** Where an id stands, or would stand, in a list that has the oldest app first. */
export function placeInOrder(apps: readonly App[], id: string): number {
  return firstPlace(apps, (app) => compareAppIds(app.id, id) >= 0);
}

export function findInOrder(apps: readonly App[], id: string): App | undefined {
  const app = apps[placeInOrder(apps, id)];
  return app?.id === id ? app : undefined;
}

/** The apps that ask for something, which on a cluster with room are few. */
export const askingApps = cachedBy((apps: readonly App[]) => apps.filter(({ asks }) => asks?.length));
