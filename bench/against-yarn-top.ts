/**
 * yarn-top against Hadoop's `yarn top`, on real RMs of three sizes. Arguments choose sizes by their leaves.
 * BENCH_SECONDS sets how long each is watched.
 */
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sumBy } from '../src/model/collections.js';
import { ENDPOINTS, INFO, PLAIN_BEANS_PATH } from '../src/rm/endpoints.js';
import { grow } from '../test/lab/grow.js';
import { Lab } from '../test/lab/lab.js';
import { BIN, cleanEnv } from '../test/support/terminal.js';
import { describeMachine, median, percentile, report, timed } from './figures.js';
import { Run } from './pty-run.js';

const SIZES = [
  { leaves: 20, apps: 40, nodes: 10, seconds: 60, sooner: 6, cpu: 1, rss: 0.9, gauges: 5, appAge: 5 },
  { leaves: 1000, apps: 2000, nodes: 200, seconds: 60, sooner: 4, cpu: 0.7, rss: 0.6, gauges: 5, appAge: 35 },
  { leaves: 5000, apps: 10_000, nodes: 1000, seconds: 90, sooner: 4, cpu: 0.7, rss: 0.4, gauges: 20, appAge: 70 },
];
const PORT = 19_400;
const STARTS = 3;
/** Left out of the steady state: both programs are still loading and compiling. */
const SETTLE_MS = 15_000;

type Size = (typeof SIZES)[number];

interface Contender {
  start(): Run;
  hasQueueFigures(output: string): boolean;
}

function curlAll(url: string): void {
  const paths = [INFO, ...ENDPOINTS].map(({ name, path }) =>
    name === 'jmx' ? PLAIN_BEANS_PATH : `/ws/v1/cluster${path}`,
  );
  execFileSync('curl', [
    '-qsSfg',
    '--compressed',
    '--noproxy',
    '*',
    '-H',
    'Accept: application/json',
    ...paths.flatMap((path) => ['-o', '/dev/null', url + path]),
  ]);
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

function reportRequests(log: string, from: number, to: number, size: Size): void {
  const all: [path: string, start: number, end: number][] = readFileSync(log, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const open = sumBy(all, ([, start, end]) => Math.max(0, Math.min(end, to) - Math.max(start, from)));
  // Figures are oldest just before the next answer has arrived.
  const oldest = (part: string): number => {
    const asked = all.filter(([path, start]) => path.includes(part) && start < to);
    const replacedAt = (index: number): number => asked[index + 1]?.[2] ?? to;
    return (
      Math.max(...asked.map(([, start], index) => (replacedAt(index) > from ? replacedAt(index) - start : 0))) / 1000
    );
  };
  report('share of the time with a request open', (100 * open) / (to - from), '%', 'at most 10');
  report('oldest queue gauges', oldest('name=QueueMetrics'), 's', `at most ${size.gauges}`);
  report('oldest apps', oldest('/apps'), 's', `at most ${size.appAge}`);
}

async function compare(size: Size): Promise<void> {
  const lab = await Lab.start(grow(size.leaves, size.apps, size.nodes), { port: PORT, beatMs: 1000, heap: '6g' });
  try {
    for (let count = 0; count < (size.leaves > 20 ? 4 : 30); count++) curlAll(lab.url);
    const seconds = Number(process.env.BENCH_SECONDS ?? size.seconds);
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
      return new Run([process.execPath, '--import', new URL('request-log.mjs', import.meta.url).href, BIN, lab.url], {
        REQUEST_LOG: log,
      });
    };
    const ours = await watch({ start, hasQueueFigures: (output) => output.includes('team0x0') }, seconds);
    const keys = await keyLatencies(ours.run);
    await ours.run.end();

    const run =
      (...args: string[]) =>
      (): unknown =>
        execFileSync(process.execPath, [BIN, ...args], { env: cleanEnv(), stdio: 'ignore' });
    // Start-up is the same command with nothing to read: this port of the lab is closed.
    const startUpAlone = (): unknown =>
      spawnSync(process.execPath, [BIN, `localhost:${PORT + 7}`, '--json'], { env: cleanEnv() });
    const rounds = Array.from({ length: 3 }, () => ({
      curl: timed(() => curlAll(lab.url)),
      json: timed(run(lab.url, '--json')),
      start: timed(startUpAlone),
    }));
    const [curl = 0, json = 0, startUp = 0] = (['curl', 'json', 'start'] as const).map((name) =>
      median(rounds.map((round) => round[name])),
    );

    console.log(`\n${size.leaves} leaves, ${size.apps} apps, ${size.nodes} nodes, watched for ${seconds} s`);
    const pair = (mine: number, other: number, unit: string): string =>
      `${Number(mine.toPrecision(3))} against ${Number(other.toPrecision(3))} ${unit}`;
    report(
      `first frame, times sooner (${pair(ours.firstFrameMs, theirs.firstFrameMs, 'ms')})`,
      theirs.firstFrameMs / ours.firstFrameMs,
      '',
      `at least ${size.sooner}`,
    );
    report(
      `CPU, ratio (${pair(100 * ours.cpu, 100 * theirs.cpu, '% of a core')})`,
      ours.cpu / theirs.cpu,
      '',
      `at most ${size.cpu}`,
    );
    report(
      `peak RSS, ratio (${pair(ours.rssMB, theirs.rssMB, 'MB')})`,
      ours.rssMB / theirs.rssMB,
      '',
      `at most ${size.rss}`,
    );
    report('key to paint during a refresh, p95', percentile(keys, 0.95), 'ms', 'at most 16');
    reportRequests(log, ours.from, ours.to, size);
    report(
      `--json less start-up, over curl (${pair(json - startUp, curl, 'ms')})`,
      (json - startUp) / curl,
      '',
      'at most 1.5',
    );
  } finally {
    await lab.stop();
  }
}

console.log(describeMachine());
const chosen = process.argv.slice(2).map(Number);
for (const size of SIZES) if (chosen.length === 0 || chosen.includes(size.leaves)) await compare(size);
