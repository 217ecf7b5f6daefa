import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Snapshot } from '../../core/model/snapshot.js';
import { UsageError } from '../../core/util/errors.js';
import { follow } from '../../diagnose/alerts/follow.js';
import { Outbox } from '../../diagnose/alerts/outbox.js';
import { describeUnread, unreadParts } from '../../diagnose/alerts/rules/unreadable.js';
import { AlertWatcher } from '../../diagnose/alerts/watcher.js';
import { PAST_MS } from '../../diagnose/runs/ended-apps.js';
import { framesOf } from '../../sources/open/frames.js';
import { changeJson, changeLine, RULE_OPTION, straysReporter, thresholdsIn } from '../alerting.js';
import type { ArgumentsOf, Command } from '../command.js';
import { type Io, offer, outliveOutput, troubleReporter } from '../io.js';
import { decimal, text } from '../options/option.js';
import { MONITOR_OPTIONS, RM_OPTIONS, ROTATION_OPTIONS, SOURCE_OPTIONS } from '../options/shared.js';
import { recordedRuns, recordingTo } from '../recording-to.js';
import { type Poll, type Published, readyToServe, serveMetrics } from '../serving/metrics-server.js';
import { runHook } from '../serving/on-alert.js';
import { StateFile } from '../serving/state-file.js';
import { openSource } from '../sources/open.js';
import { tuneForPolling } from '../tune-runtime.js';

const OPTIONS = {
  ...RM_OPTIONS,
  demo: SOURCE_OPTIONS.demo,
  delay: decimal('Seconds between two polls (10)', 0.001, 86_400),
  listen: text('Where to answer /metrics and /health (127.0.0.1:9877)'),
  record: MONITOR_OPTIONS.record,
  ...ROTATION_OPTIONS,
  rule: RULE_OPTION,
  'on-alert': text('Run this shell command for each start and end, with the alert as JSON on its standard input'),
};

/** A failover takes less, and is no reason to call the process unhealthy. */
const BLIND_FOR_MS = 30_000;
/** A hook that is cut off is run again after the restart, so it is given a moment to end. */
const LAST_HOOK_MS = 3000;

/** Makes the function that says which parts have been unreadable for `limitMs`. */
function blindness(io: Io, watcher: AlertWatcher, limitMs: number): (snapshot: Snapshot) => string[] {
  let since: number | undefined;
  return (snapshot) => {
    const unread = [...unreadParts({ snapshot, memory: watcher.memory })];
    since = unread.length > 0 ? (since ?? io.now()) : undefined;
    const isBlind = since !== undefined && io.now() - since >= limitMs;
    return isBlind ? unread.map(([part, reason]) => describeUnread(part, reason)) : [];
  };
}

async function run(args: ArgumentsOf<typeof OPTIONS>, io: Io): Promise<void> {
  const { listen = '127.0.0.1:9877', delay = 10, record, 'on-alert': hook } = args;
  const threshold = thresholdsIn(args.rule);
  const opened = await openSource(io, { ...args, record: record ?? '' }, { defaultDelaySeconds: delay });
  if (opened.frames)
    throw new UsageError('serve watches a live source; yarn-top alerts says what would have fired in a recording');
  tuneForPolling();
  outliveOutput(io);
  const identity = opened.identity ?? args.source ?? 'demo';
  const typed = [args.source ?? args.config ?? process.env.HADOOP_CONF_DIR, args.cluster, args.demo, hook];
  const file = new StateFile({ identity, hook }, typed);
  const stored = file.read(io);
  const watcher = new AlertWatcher(threshold, stored);
  const store = (): void => file.write({ ...watcher.state, unsent: outbox.waiting });
  const outbox = new Outbox(stored.unsent, {
    send: (change) => runHook(io, hook ?? '', changeJson(change, args.clusterName ?? identity)),
    onSent: store,
    onFault: (fault) => io.say(`${fault}; it will be tried again`),
  });

  let latest: { poll?: Poll; faults: string[] } = { faults: [] };
  const published = (): Published => ({
    poll: latest.poll,
    alerts: watcher.firing,
    unsent: outbox.waiting.length,
    faults: [...latest.faults, outbox.fault, file.fault].filter((fault) => fault !== undefined),
  });
  const server = await serveMetrics(listen, published, Math.max(120_000, 4000 * delay));
  for (const signal of ['SIGINT', 'SIGTERM'])
    process.once(signal, () => Promise.race([outbox.underWay, sleep(LAST_HOOK_MS)]).then(() => process.exit(0)));
  if (record !== undefined) for await (const apps of recordedRuns(io, record, PAST_MS)) watcher.remember(apps);
  const recorder = record === undefined ? undefined : await recordingTo(io, record, opened.source, args);
  const see = follow(watcher, opened.source, { readsRecords: true });
  const blindTo = blindness(io, watcher, Math.min(BLIND_FOR_MS, threshold('rm-unreadable')));
  const [reportSource, reportFile] = [
    troubleReporter(io, 'the RM answers again'),
    troubleReporter(io, 'storing the alerts again'),
  ];
  const reportStrays = straysReporter(io, threshold);
  const { address, port, family } = server.address() as AddressInfo;
  io.say(
    `serving http://${family === 'IPv6' ? `[${address}]` : address}:${port}/metrics${record ? `, and recording to ${record}` : ''}`,
  );
  if (hook !== undefined) void outbox.run();

  for await (const snapshot of framesOf(opened)) {
    const changes = see(snapshot);
    if (hook !== undefined) outbox.waiting.push(...changes);
    store();
    outbox.wake();
    for (const change of changes) offer(io.stdout, changeLine(change));
    reportSource(snapshot.source.stale && `${snapshot.source.stale}; still trying`);
    reportFile(file.fault);
    reportStrays(snapshot);
    const isRecorded = (await recorder?.append(snapshot)) ?? true;
    const faults = [...blindTo(snapshot), ...(isRecorded ? [] : ['frames are being lost'])];
    latest = { poll: await readyToServe(snapshot), faults };
  }
}

export const command: Command<typeof OPTIONS> = {
  usage: 'serve [source]',
  audience: 'cluster',
  describe: 'Record, alert and answer Prometheus, all in one process',
  options: OPTIONS,
  examples: [
    ['serve --record week.ytr --max-age 1d --keep 7 --on-alert ./page.sh', 'The one process to leave running'],
  ],
  run,
};
