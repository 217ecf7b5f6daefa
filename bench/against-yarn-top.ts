/**
 * yarn-top against Hadoop's `yarn top`, on real RMs of three sizes. Arguments choose among them by name.
 * BENCH_SECONDS sets how long each is watched.
 */

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { grow, leafOf } from '../test/lab/grow.js';
import { Lab } from '../test/lab/lab.js';
import { BIN } from '../test/support/terminal.js';
import { choose, describeMachine, median, percentile, report } from './figures.js';
import { curlAll, timeSnapshots } from './one-snapshot.js';
import { Run } from './pty-run.js';
import { REQUEST_LOGGER, readRequests } from './requests.js';

const SMALL = { leaves: 20, apps: 40, nodes: 10, seconds: 60, rounds: 25, appsASecond: 0 };
const MEDIUM = { leaves: 1000, apps: 2000, nodes: 200, seconds: 90, rounds: 5, appsASecond: 0 };
const LARGE = { leaves: 5000, apps: 10_000, nodes: 1000, seconds: 120, rounds: 3, appsASecond: 0 };
const SIZES = {
  20: { ...SMALL, targets: { sooner: 6, cpu: 1, rss: 0.9, gauges: 5, apps: 5 } },
  1000: { ...MEDIUM, targets: { sooner: 4, cpu: 0.7, rss: 0.6, gauges: 5, apps: 35 } },
  5000: { ...LARGE, targets: { sooner: 4, cpu: 0.7, rss: 0.4, gauges: 20, apps: 70 } },
  // At rest most of an answer repeats the last, which yarn-top makes use of. Here every leaf keeps changing.
  busy: { ...MEDIUM, appsASecond: 20, targets: { sooner: 4, cpu: 0.7, rss: 0.6, gauges: 5, apps: 35 } },
};
const PORT = 19_400;
const STARTS = 3;
/** Left out of the steady state: both programs are still loading and compiling. */
const SETTLE_MS = 15_000;

type Size = (typeof SIZES)[keyof typeof SIZES];

interface Contender {
  start(): Run;
  hasQueueFigures(output: string): boolean;
}

/** Submits short apps to one leaf after another, until the returned function is called. */
function keepBusy(lab: Lab, { leaves, appsASecond }: Size): () => void {
  let submitted = 0;
  const command = (): string => `app name=short queue=${leafOf(submitted++, leaves)} containers=2 mb=2048 seconds=10`;
  const timer = setInterval(() => appsASecond > 0 && lab.do(Array.from({ length: appsASecond }, command)), 1000);
  return () => clearInterval(timer);
}

async function watch({ start, hasQueueFigures }: Contender, seconds: number) {
  const firstFrames: number[] = [];
  for (let count = 1; count < STARTS; count++) {
    const run = start();
    firstFrames.push(await run.until(hasQueueFigures));
    await run.end();
    // The RM is still answering the program that was ended.
    await sleep(seconds * 40);
  }
  const run = start();
  firstFrames.push(await run.until(hasQueueFigures));
  await sleep(SETTLE_MS);
  const [from, cpuBefore] = [Date.now(), run.cpuMs()];
  await sleep(seconds * 1000);
  return {
    run,
    from,
    to: Date.now(),
    firstFrameMs: median(firstFrames),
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

async function watchBoth(lab: Lab, seconds: number) {
  const theirs = await watch(
    {
      start: () => new Run(['java', ...lab.javaArguments(), 'org.apache.hadoop.yarn.client.cli.TopCLI']),
      hasQueueFigures: (output) => output.includes('Queue(s) Containers'),
    },
    seconds,
  );
  await theirs.run.end();

  const log = join(lab.home, 'requests.log');
  const start = (): Run => {
    writeFileSync(log, '');
    return new Run([process.execPath, '--require', REQUEST_LOGGER, BIN, lab.url], { REQUEST_LOG: log });
  };
  const ours = await watch({ start, hasQueueFigures: (output) => output.includes('team0x0') }, seconds);
  const keys = await keyLatencies(ours.run);
  await ours.run.end();
  return { theirs, ours, keys, requests: readRequests(log, ours.from, ours.to) };
}

async function compare(size: Size): Promise<void> {
  const { leaves, apps, nodes, rounds, appsASecond, targets } = size;
  const seconds = Number(process.env.BENCH_SECONDS ?? size.seconds);
  const lab = await Lab.start(grow(leaves, apps, nodes), { port: PORT, beatMs: 1000, heap: '6g' });
  try {
    for (let count = 0; count < rounds; count++) curlAll(lab.url);
    const rest = keepBusy(lab, size);
    const { theirs, ours, keys, requests } = await watchBoth(lab, seconds).finally(rest);
    const { curl, json, startUp } = timeSnapshots(lab.url, `localhost:${PORT + 7}`, rounds);

    console.log(
      `\n${leaves} leaves, ${apps} apps and ${appsASecond} more a second, ${nodes} nodes, watched for ${seconds} s`,
    );
    const ratio = (what: string, one: number, other: number, unit: string, target: string): void =>
      report(
        `${what} (${Number(one.toPrecision(3))} over ${Number(other.toPrecision(3))} ${unit})`,
        one / other,
        '',
        target,
      );
    ratio('first frame, times sooner', theirs.firstFrameMs, ours.firstFrameMs, 'ms', `at least ${targets.sooner}`);
    ratio('CPU', 100 * ours.cpu, 100 * theirs.cpu, '% of a core', `at most ${targets.cpu}`);
    ratio('peak RSS', ours.rssMB, theirs.rssMB, 'MB', `at most ${targets.rss}`);
    report('key to paint during a refresh, p95', percentile(keys, 0.95), 'ms', 'at most 16');
    report('share of the time with a request open', 100 * requests.open, '%', 'at most 10');
    report('oldest queue gauges', requests.gauges, 's', `at most ${targets.gauges}`);
    report('oldest apps', requests.apps, 's', `at most ${targets.apps}`);
    ratio(`--json less ${Math.round(startUp)} ms of start-up, to curl`, json - startUp, curl, 'ms', 'at most 1.5');
  } finally {
    await lab.stop();
  }
}

console.log(describeMachine());
for (const size of choose(SIZES).values()) await compare(size);
