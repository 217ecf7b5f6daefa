import { type App, type Ask, isFinished } from '../../core/model/apps/app.js';
import { type Cause, isAdmissionLimit, isOfKind } from '../../core/model/apps/causes.js';
import type { Waiting } from '../../core/model/apps/waiting.js';
import { strainOf } from '../../core/model/cluster/rm-health.js';
import { lastReadAt, READ_TOGETHER_MS, readAt } from '../../core/model/read-times.js';
import { rmTimeOf, type Snapshot } from '../../core/model/snapshot.js';
import { ClusterIndex } from './cluster-index.js';
import { describeChange, settingOf } from './remedy.js';
import { type Case, caseOf, needs, type Reason, type Rule, UNDECIDED } from './rule.js';
import { queueAmLimit, userAmLimit } from './rules/am-limits.js';
import { queueAppLimit, userAppLimit } from './rules/app-limits.js';
import { queueMax, userLimit } from './rules/ceilings.js';
import { guaranteeLent } from './rules/guarantee.js';
import { keptForAnotherQueue } from './rules/kept-room.js';
import { asksForMissingHost, fullHost, missingHost, nodesExcluded, placementConstraint } from './rules/node-choice.js';
import { behindInQueue } from './rules/ordering.js';
import { askFitsNoNode, noNodes, partitionUnavailable } from './rules/placement.js';
import { clusterFull, fragmented, reserved } from './rules/room.js';

/** What has been found so far decides whether a rule is tried. */
type Condition = (found: readonly Cause[], subject: Case) => boolean;

const ifAdmitted: Condition = (found) => !found.some(isAdmissionLimit);
const ifNothingElse: Condition = (found) => found.length === 0;
/** Room is beside the point for an app that insists on a host that is not there. */
const ifAnyNodeWouldDo: Condition = (_, subject) => !asksForMissingHost(subject);
const ifSomeNodeHasRoom: Condition = (_, { room }) => room?.open.length !== 0;

/** In order of precedence: first what more hardware would not cure. */
const RULES: readonly [Rule, ...Condition[]][] = [
  [noNodes],
  [queueAppLimit],
  [userAppLimit],
  [queueAmLimit],
  [userAmLimit],
  [partitionUnavailable],
  [askFitsNoNode],
  [missingHost],
  [queueMax],
  [userLimit],
  [nodesExcluded],
  [fullHost, ifSomeNodeHasRoom],
  [placementConstraint],
  [behindInQueue, ifAdmitted, ifAnyNodeWouldDo],
  [reserved, ifNothingElse],
  [keptForAnotherQueue, ifNothingElse],
  [fragmented, ifAnyNodeWouldDo],
  [guaranteeLent, ifAnyNodeWouldDo],
  [clusterFull, ifAnyNodeWouldDo],
  [fullHost],
];

/** Whether the app's blacklist, which takes a request of its own to read, could be the real cause. */
function mayBeBlacklist(cause: Cause = 'undetermined'): boolean {
  return isOfKind(cause, 'unknown', 'turn') || cause === 'nodes-excluded' || cause === 'reserved';
}

/** How long an app that has room may be thought to be between heartbeats. */
const PATIENCE_MS = 15_000;

/** When an app that runs was first seen with its present unmet ask. */
export type AskingSince = (app: App) => string | null;

function waitingOn(cause: Cause, since: string | null, finding: Reason, index: ClusterIndex): Waiting {
  const { at = null, message, change, advice, borrower, heldBy = [] } = finding;
  const binding = new Set(finding.also?.filter((other) => other !== cause));
  const unproven = [...new Set(finding.unproven)].filter((other) => other !== cause && !binding.has(other));
  return {
    cause,
    at,
    setting: change ? settingOf(change, index) : null,
    message,
    remedy: [change && describeChange(change, index), advice].filter(Boolean).join(' '),
    also: [...binding, ...unproven],
    heldBy,
    since,
    ...(unproven.length > 0 && { unproven }),
    ...(change && { change }),
    ...(borrower && { borrower }),
  };
}

function explainWithoutAsk(app: App, index: ClusterIndex): Waiting | null {
  if (app.state === 'RUNNING' || isFinished(app)) return null;
  const undetermined = (message: string, advice: string): Waiting =>
    waitingOn('undetermined', app.startedAt, { message, advice }, index);
  if (app.state !== 'ACCEPTED')
    return undetermined(
      `It is ${app.state}, so the scheduler has not seen it yet.`,
      "If that lasts, check the RM's state store and token renewal.",
    );
  if (app.hidden)
    return undetermined(
      'It has not started, and ACLs hide what it asks for.',
      'Ask as its owner or as an administrator of its queue.',
    );
  if (app.asks === null && !app.allocated.containers)
    return undetermined('It has not started, and this RM does not report what apps ask for.', 'Read its diagnostics.');
  const advice = app.unmanaged
    ? 'Its master runs outside the cluster; look at the program that submitted it.'
    : `If that lasts, read the master's log: yarn-top logs ${app.id}`;
  const message = 'The scheduler owes it nothing: its master is starting and has not registered with the RM yet.';
  return waitingOn('am-starting', app.startedAt, { message, advice }, index);
}

/** No rule holds. Undefined while the app may just be between heartbeats. */
function withoutCause(subject: Case, undecided: Cause[], since: string | null): Reason | undefined {
  const { app, ask, leaf, room, index } = subject;
  if (undecided.length > 0) {
    const lacking = [!leaf?.limits && `the limits of ${app.queue}`, !room && 'the nodes'].filter(Boolean).join(' or ');
    return {
      message: `${needs(subject)}. Without ${lacking || 'all the limits'}, the cause cannot be told.`,
      advice: 'yarn-top doctor says what is missing.',
      unproven: undecided,
    };
  }
  const { time, source } = index.snapshot;
  if (
    !since ||
    rmTimeOf({ time: lastReadAt(index.snapshot, 'apps') ?? time, source }) - Date.parse(since) < PATIENCE_MS
  )
    return undefined;
  const reasons = app.evidence?.skipReasons?.length
    ? ` The scheduler last said: ${app.evidence.skipReasons.join('; ')}.`
    : '';
  return {
    message: `${needs(subject)}. A node has room and no limit is seen to bind${ask.local ? ', but it prefers particular hosts or racks' : ''}.${reasons}`,
    advice: 'It may be waiting a while for a preferred host, or be served more slowly than it asks.',
    unproven: app.evidence?.excluded || index.snapshot.source.simulatedSeconds !== undefined ? [] : ['nodes-excluded'],
  };
}

/** The RM names an admission limit in the app's own diagnostics, and the impossible does not change with the load. */
function needsFreshLimits(cause: Cause): boolean {
  return !isAdmissionLimit(cause) && !isOfKind(cause, 'impossible');
}

function isNewerThanLimits(app: App, snapshot: Snapshot): boolean {
  const { asOf, source, reread } = snapshot;
  if (!reread || !asOf.limits || !app.startedAt) return false;
  const isApart = readAt(snapshot, 'apps', app.id) - Date.parse(asOf.limits) > READ_TOGETHER_MS;
  return isApart && Date.parse(app.startedAt) > rmTimeOf({ time: asOf.limits, source });
}

function explainAsk(app: App, ask: Ask, index: ClusterIndex, since: string | null): Waiting | null {
  const subject = caseOf(app, ask, index);
  const found: Cause[] = [];
  const undecided: Cause[] = [];
  let first: Reason | undefined;
  for (const [rule, ...conditions] of RULES) {
    const verdict = conditions.every((isMet) => isMet(found, subject)) ? rule.test(subject) : null;
    if (verdict === UNDECIDED) undecided.push(rule.cause);
    else if (verdict) {
      found.push(rule.cause);
      // New nodes would not serve an app that insists on its hosts, whatever else is said of a full cluster.
      if (first && !first.change && rule === fullHost) first = { ...first, advice: verdict.advice };
      first ??= verdict;
    }
  }
  const [cause = 'undetermined'] = found;
  if (needsFreshLimits(cause) && isNewerThanLimits(app, index.snapshot)) {
    const message = `${needs(subject)}. It was submitted after the queues' limits were last read, so the cause cannot be told yet.`;
    return waitingOn('undetermined', since, { message, advice: 'r reads them now.', unproven: found }, index);
  }
  const finding = first
    ? { ...first, also: [...(first.also ?? []), ...found], unproven: [...(first.unproven ?? []), ...undecided] }
    : withoutCause(subject, undecided, since);
  return finding ? waitingOn(cause, since, finding, index) : null;
}

/** An RM that cannot keep up is the cause only where no limit and no lack of room is. */
function explainApp(app: App, index: ClusterIndex, askingSince: AskingSince): Waiting | null {
  const waiting = explainByRules(app, index, askingSince);
  const isOpen = waiting ? waiting.cause === 'undetermined' && !app.hidden : Boolean(app.asks?.length);
  const message = isOpen && strainOf(index.snapshot.cluster.rm);
  if (!message) return waiting;
  const advice = "Submit less for now. An administrator should look at the RM's CPU, its heap and who calls it most.";
  return waitingOn('rm-overloaded', waiting?.since ?? null, { message, advice, unproven: waiting?.unproven }, index);
}

function explainByRules(app: App, index: ClusterIndex, askingSince: AskingSince): Waiting | null {
  if (!app.asks?.length) return explainWithoutAsk(app, index);
  const since = app.state === 'RUNNING' ? askingSince(app) : app.startedAt;
  for (const ask of app.asks) {
    const waiting = explainAsk(app, ask, index, since);
    if (waiting) return waiting;
  }
  return null;
}

/** Fills in `waiting`. A pure function, so it works alike on every source. `known` gives an app whose explanation still stands. */
export function explainApps(
  snapshot: Snapshot,
  askingSince: AskingSince,
  known?: (app: App) => App | undefined,
): App[] {
  const index = new ClusterIndex(snapshot);
  return (snapshot.apps ?? []).map((app) => {
    if (app.state === 'RUNNING' && !app.asks?.length) return app;
    const kept = known?.(app);
    if (kept) return kept;
    const waiting = explainApp(app, index, askingSince);
    return waiting ? { ...app, waiting } : app;
  });
}

/** The apps of an explained snapshot for which a node has room that they may have excluded, the largest ask first. */
export function appsNeedingEvidence(snapshot: Snapshot): string[] {
  const index = new ClusterIndex(snapshot);
  const isOpen = (app: App): boolean =>
    mayBeBlacklist(app.waiting?.cause) && Boolean(app.asks?.some((ask) => caseOf(app, ask, index).room?.open.length));
  return index.asking
    .filter(isOpen)
    .sort((a, b) => (b.pending.memoryMB ?? 0) - (a.pending.memoryMB ?? 0))
    .map((app) => app.id);
}
