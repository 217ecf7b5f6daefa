// yarn-top against Hadoop's `yarn top`, on real RMs of three sizes. Arguments choose among them by name.
// BENCH_SECONDS sets how long each is watched, and BENCH_RUNS how often.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { sumBy } from '../src/core/util/collections.js';
import { grow, leafOf } from '../test/lab/grow.js';
import { Lab } from '../test/lab/lab.js';
import { BIN } from '../test/support/terminal.js';
import { keepBusy } from './busy.js';
import { choose, describeMachine, median, percentile, report } from './figures.js';
import { curlAll, timeSnapshots } from './one-snapshot.js';
import { Run } from './pty-run.js';
import { oldestShown, openShare, REQUEST_LOGGER, readRequests } from './requests.js';

const SMALL = { leaves: 20, apps: 40, nodes: 10, seconds: 60, rounds: 25, appsASecond: 0 };
const MEDIUM = { leaves: 1000, apps: 2000, nodes: 200, seconds: 90, rounds: 5, appsASecond: 0 };
const LARGE = { leaves: 5000, apps: 10_000, nodes: 1000, seconds: 120, rounds: 3, appsASecond: 0 };
const SIZES = {
  20: { ...SMALL, targets: { sooner: 12, cpu: 0.5, rss: 0.45, keyMs: 8 } },
  1000: { ...MEDIUM, targets: { sooner: 10, cpu: 0.25, rss: 0.25, keyMs: 10 } },
  5000: { ...LARGE, targets: { sooner: 8, cpu: 0.25, rss: 0.15, keyMs: 10 } },
  // At rest most of an answer repeats the last, which yarn-top makes use of. Here every leaf keeps changing.
  busy: { ...MEDIUM, appsASecond: 20, targets: { sooner: 10, cpu: 0.4, rss: 0.25, keyMs: 10 } },
};
const PORT = 19_400;
/** The peer's CPU varies by half from run to run, so each figure is the median of these. */
const RUNS = Number(process.env.BENCH_RUNS ?? 3);
const PROBES = 4;
/** Left out of the steady state: both programs are still loading and compiling. */
const SETTLE_MS = 15_000;

type Size = (typeof SIZES)[keyof typeof SIZES];

interface Contender {
  start(): Run;
  hasQueueFigures(output: string): boolean;
}

async function watch({ start, hasQueueFigures }: Contender, seconds: number) {
  const run = start();
  const firstFrameMs = await run.until(hasQueueFigures);
  await sleep(SETTLE_MS);
  const [from, cpuBefore] = [Date.now(), run.cpuMs()];
  await sleep(seconds * 1000);
  return {
    run,
    from,
    to: Date.now(),
    firstFrameMs,
    cpu: (run.cpuMs() - cpuBefore) / (Date.now() - from),
    rssMB: run.peakRssMB(),
  };
}

/** Keys are pressed while `r` has the RM's largest answers fetched and decoded. */
async function keyLatencies(run: Run): Promise<number[]> {
  run.type('r');
  const latencies: number[] = [];
  for (let count = 0; count < 200; count++) {
    latencies.push((await run.press(count % 40 < 20 ? 'j' : 'k')).ms);
    await sleep(33);
  }
  return latencies;
}

/** Submits apps one by one, and times each until its row is on the screen. The first stays selected. */
async function probeApps(lab: Lab, run: Run, name: string) {
  run.type(`2/${name}\r`);
  const [waits, ids]: [number[], string[]] = [[], []];
  let from = 0;
  for (let count = 0; count < PROBES; count++) {
    // The pauses differ, so that the apps come at different moments between two polls.
    await sleep(1000 + 530 * count);
    const submitted = Date.now();
    ids.push(...(await lab.do([`app name=${name}n${count} queue=${leafOf(0, 20)} containers=0`])));
    await run.until((output) => output.includes(`${name}n${count}`));
    waits.push((Date.now() - submitted) / 1000);
    from ||= Date.now() + 2000;
  }
  const span = { from, to: Date.now() };
  await lab.do(ids.map((_, count) => `finish name=${name}n${count}`));
  return { longestWait: Math.max(...waits), span, selected: ids[0] };
}

/** Has old apps on the screen ask for more, and times each from the RM's grant until its queue's row shows it. */
async function probeGrants(lab: Lab, run: Run, { leaves }: Size, round: number): Promise<number> {
  const heldGB = async (query: string): Promise<number> => {
    const answer = await fetch(`${lab.url}/ws/v1/cluster/apps?states=RUNNING&${query}`);
    return sumBy((await answer.json()).apps.app, ({ allocatedMB }) => allocatedMB) / 1024;
  };
  const waits: number[] = [];
  for (let count = 0; count < PROBES; count++) {
    await sleep(4000 + 530 * count);
    const [leaf, before] = [leafOf(0, leaves), await heldGB(`queue=${leafOf(0, leaves)}`)];
    await lab.do([`change name=job-0 containers=${2 + round * PROBES + count}`]);
    let held = before;
    while (held === before) [held] = await Promise.all([heldGB(`queue=${leaf}`), sleep(100)]);
    const granted = Date.now();
    await run.until((output) => Number(rowFigures(output, leaf)) > before);
    waits.push((Date.now() - granted) / 1000);
  }
  return Math.max(...waits);
}

/** The gigabytes that a queue's row last showed as allocated, which come after its guarantee and maximum. */
function rowFigures(output: string, leaf: string): string | undefined {
  const rows = stripVTControlCharacters(output).matchAll(
    new RegExp(`[├└]─? ?${leaf} .*?\\d[MGT] +[\\d.]+[MGTP] +([\\d.]+)G`, 'g'),
  );
  return [...rows].at(-1)?.[1];
}

async function watchBoth(lab: Lab, size: Size, seconds: number, count: number) {
  const theirs = await watch(
    {
      start: () => new Run(['java', ...lab.javaArguments(), 'org.apache.hadoop.yarn.client.cli.TopCLI']),
      hasQueueFigures: (output) => output.includes('Queue(s) Containers'),
    },
    seconds,
  );
  await theirs.run.end();
  // The RM is still answering the program that was ended.
  await sleep(seconds * 30);
  const log = join(lab.home, 'requests.log');
  writeFileSync(log, '');
  const start = (): Run => new Run([process.execPath, '--require', REQUEST_LOGGER, BIN, lab.url], { REQUEST_LOG: log });
  const ours = await watch({ start, hasQueueFigures: (output) => output.includes('team0x0') }, seconds);
  const grant = await probeGrants(lab, ours.run, size, count);
  const keys = await keyLatencies(ours.run);
  const probes = await probeApps(lab, ours.run, `probe${count}`);
  await ours.run.end();
  await sleep(seconds * 30);
  const requests = readRequests(log);
  return {
    theirs,
    ours,
    keyMs: percentile(keys, 0.95),
    newApp: probes.longestWait,
    open: openShare(requests, ours),
    grant,
    selectedApp: oldestShown(
      requests,
      probes.span,
      new RegExp(`/apps/${probes.selected}(\\?|$)`),
      /\/apps\?states=NEW/,
    ),
  };
}

async function compare(size: Size): Promise<void> {
  const { leaves, apps, nodes, rounds, appsASecond, targets } = size;
  const seconds = Number(process.env.BENCH_SECONDS ?? size.seconds);
  const lab = await Lab.start(grow(leaves, apps, nodes), { port: PORT, beatMs: 1000, heap: '6g' });
  try {
    for (let count = 0; count < rounds; count++) curlAll(lab.url);
    const rest = keepBusy(lab, size);
    const runs: Awaited<ReturnType<typeof watchBoth>>[] = [];
    for (let count = 0; count < RUNS; count++) runs.push(await watchBoth(lab, size, seconds, count));
    rest();
    const { curl, json, startUp } = timeSnapshots(lab.url, `localhost:${PORT + 7}`, rounds);
    console.log(
      `\n${leaves} leaves, ${apps} apps and ${appsASecond} more a second, ${nodes} nodes; medians of ${RUNS} runs of ${seconds} s`,
    );
    const middle = (figure: (run: (typeof runs)[number]) => number): number => median(runs.map(figure));
    const both = (name: 'firstFrameMs' | 'cpu' | 'rssMB', scale = 1): [ours: number, theirs: number] => [
      scale * middle(({ ours }) => ours[name]),
      scale * middle(({ theirs }) => theirs[name]),
    ];
    const ratio = (what: string, [one = 0, other = 0]: number[], unit: string, target: string): void =>
      report(
        `${what} (${Number(one.toPrecision(3))} over ${Number(other.toPrecision(3))} ${unit})`,
        one / other,
        '',
        target,
      );
    ratio('first frame, times sooner', both('firstFrameMs').toReversed(), 'ms', `at least ${targets.sooner}`);
    ratio('CPU', both('cpu', 100), '% of a core', `at most ${targets.cpu}`);
    ratio('peak RSS', both('rssMB'), 'MB', `at most ${targets.rss}`);
    report(
      'key to paint during a refresh, p95',
      middle((run) => run.keyMs),
      'ms',
      `at most ${targets.keyMs}`,
    );
    report(
      `a new app appears after, the longest of ${PROBES}`,
      middle((run) => run.newApp),
      's',
      'at most 4',
    );
    report('share of the time with a request open', 100 * middle((run) => run.open), '%', 'at most 10');
    report(
      `a grant shows after, the longest of ${PROBES}`,
      middle((run) => run.grant),
      's',
      'at most 4',
    );
    report(
      'oldest selected app',
      middle((run) => run.selectedApp),
      's',
      'at most 4',
    );
    ratio(`--json less ${Math.round(startUp)} ms of start-up, to curl`, [json - startUp, curl], 'ms', 'at most 1.5');
  } finally {
    await lab.stop();
  }
}

console.log(describeMachine());
for (const size of choose(SIZES).values()) await compare(size);
