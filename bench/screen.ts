import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ROOT } from '../scripts/bundle.js';
import { BIN, cleanEnv } from '../test/support/terminal.js';
import { median, percentile, report, timed } from './figures.js';
import { Run } from './pty-run.js';

const KEYS = 200;
const STARTS = 15;

async function pressKeys(run: Run, label: string, keyAt: (count: number) => string): Promise<void> {
  const cpuBefore = run.cpuMs();
  const presses = [];
  for (let count = 0; count < KEYS; count++) {
    presses.push(await run.press(keyAt(count)));
    await sleep(20);
  }
  report(`${label}: CPU a key`, (run.cpuMs() - cpuBefore) / KEYS, 'ms', 'at most 16');
  report(
    `${label}: key to paint, p95`,
    percentile(
      presses.map(({ ms }) => ms),
      0.95,
    ),
    'ms',
  );
  report(`${label}: rows repainted of 50, median`, median(presses.map(({ rows }) => rows)));
  await run.end();
}

async function scrollApps(scratch: string, count: number): Promise<void> {
  const folder = join(scratch, `apps-${count}`);
  cpSync(join(ROOT, 'fixtures/captures/3.4.2-capacity'), folder, { recursive: true });
  const { resourceInfo: _, ...model } = JSON.parse(readFileSync(join(folder, 'apps.json'), 'utf8')).apps.app.find(
    (app: { name: string }) => app.name === 'train',
  );
  const app = Array.from({ length: count }, (_, index) => ({
    ...model,
    id: `application_1_${index}`,
    name: `job-${index}`,
    allocatedMB: 1024 * (index % 97),
  }));
  writeFileSync(join(folder, 'apps.json'), JSON.stringify({ apps: { app } }));
  const run = new Run([process.execPath, BIN, folder]);
  await run.until((output) => output.includes('adhoc'));
  await run.press('2');
  await pressKeys(run, `${count} apps`, (pressed) => (pressed % 98 < 49 ? 'j' : 'k'));
}

export async function measureScreen(scratch: string): Promise<void> {
  const [bare, first]: number[][] = [[], []];
  for (let count = 0; count < STARTS; count++) {
    bare?.push(timed(() => execFileSync(process.execPath, ['-e', '0'], { env: cleanEnv() })));
    const run = new Run([process.execPath, BIN, '--demo']);
    first?.push(await run.until((output) => output.includes('adhoc')));
    await run.end();
  }
  const [bareMs, firstMs] = [median(bare ?? []), median(first ?? [])];
  report(
    `the demo's first frame over node -e 0 (${firstMs.toFixed(0)} and ${bareMs.toFixed(0)} ms)`,
    firstMs / bareMs,
    'times',
    'at most 10',
  );

  const demo = new Run([process.execPath, BIN, '--demo']);
  await demo.until((output) => output.includes('adhoc'));
  demo.type(' ');
  await pressKeys(demo, 'the tree', (count) => (count % 16 < 8 ? 'j' : 'k'));
  for (const count of [50, 50_000]) await scrollApps(scratch, count);
}
