// `yarn-top serve` as it records a busy RM of 1,000 leaves and is scraped. BENCH_SECONDS sets for how long.

import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { grow } from '../test/lab/grow.js';
import { Lab } from '../test/lab/lab.js';
import { BIN } from '../test/support/terminal.js';
import { keepBusy } from './busy.js';
import { describeMachine, median, percentile, report } from './figures.js';
import { Run } from './pty-run.js';
import { openShare, REQUEST_LOGGER, readRequests } from './requests.js';

const SECONDS = Number(process.env.BENCH_SECONDS ?? 600);
const LISTEN = '127.0.0.1:19420';

async function scrapeMs(): Promise<number> {
  const start = performance.now();
  await (await fetch(`http://${LISTEN}/metrics`)).arrayBuffer();
  return performance.now() - start;
}

console.log(describeMachine());
const lab = await Lab.start(grow(1000, 2000, 200), { port: 19_400, beatMs: 1000, heap: '6g' });
const rest = keepBusy(lab, { leaves: 1000, appsASecond: 20 });
const [log, recording] = [join(lab.home, `requests-${Date.now()}.log`), join(lab.home, `serve-${Date.now()}.ytr`)];
const serve = [BIN, 'serve', lab.url, '--listen', LISTEN, '--record', recording];
const run = new Run([process.execPath, '--require', REQUEST_LOGGER, ...serve], { REQUEST_LOG: log });
try {
  await run.until((output) => output.includes('serving'));
  await sleep(20_000);
  const [from, cpuBefore] = [Date.now(), run.cpuMs()];
  const scrapes: number[] = [];
  for (const third of [1, 2, 3]) {
    // The pause has no factor in common with the polls, so that scrapes meet every part of one.
    for (; Date.now() < from + (third * SECONDS * 1000) / 3; await sleep(3100)) scrapes.push(await scrapeMs());
    report(`peak RSS after ${Math.round((third * SECONDS) / 3)} s`, run.peakRssMB(), 'MB', 'at most 200');
  }
  const to = Date.now();
  report('a scrape, median', median(scrapes), 'ms', 'at most 100');
  report('a scrape, p95', percentile(scrapes, 0.95), 'ms', 'at most 50');
  report('CPU', (100 * (run.cpuMs() - cpuBefore)) / (to - from), '% of a core');
  report('share of the time with a request open', 100 * openShare(readRequests(log), { from, to }), '%', 'at most 10');
  report('the recording', statSync(recording).size / 2 ** 20, 'MB');
} finally {
  rest();
  await run.end();
  await lab.stop();
}
