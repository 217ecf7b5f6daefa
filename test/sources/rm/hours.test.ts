// Hours of polling a large cluster, on a simulated clock.

import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { readAt } from '../../../src/core/model/read-times.js';
import { sumBy } from '../../../src/core/util/collections.js';
import { connect } from '../../support/mock-rm.js';
import { queueOf } from '../../support/program.js';
import { brokenSums } from '../../support/sums.js';
import { largeRm, leafOf } from './large-rm.js';
import { appId, pause, times } from './stand-ins.js';

// Fake timers do not reach this module.
vi.mock('node:timers/promises', () => ({ setTimeout: (ms) => pause(ms) }));
beforeEach(() => void vi.useFakeTimers({ now: 1e12 }));
afterEach(() => void vi.useRealTimers());

const HOUR = 3600;
const ON_SCREEN = ['root', 'root.o1', ...times(20, (number) => leafOf(100 + number))];
const pass = (seconds) => vi.advanceTimersByTimeAsync(1000 * seconds);

async function watched({ isScreen = true, prepare } = {}) {
  const rm = largeRm();
  prepare?.(rm);
  const source = connect('http://a:1,http://b:1', { delaySeconds: 2, progressive: isScreen });
  const seen = { frames: 0 };
  onTestFinished(source.subscribe((frame) => Object.assign(seen, { frame, frames: seen.frames + 1 })));
  if (isScreen) source.polling.look({ queues: ON_SCREEN });
  await pass(20);
  rm.requests.length = 0;
  return {
    rm,
    source,
    seen,
    heldBy: (path) => queueOf(seen.frame, path).allocated.memoryMB / 1024,
    openShare: (seconds) => sumBy(rm.requests, ({ openMs }) => openMs) / (1000 * seconds),
    sweeps: () => rm.requests.filter(({ path, rows }) => path.startsWith('/apps') && rows > 300).length,
  };
}

function churn(rm) {
  rm.end(rm.live()[0]);
  return rm.submit();
}

test('in a busy hour each new app shows within 4 s, every frame adds up, and the RM is asked a tenth of the time', async () => {
  const { rm, seen, openShare, sweeps } = await watched();
  for (let second = 0; second < HOUR; second += 4) {
    const { id } = churn(rm);
    await pass(4);
    expect([seen.frame.apps.at(-1).id, seen.frame.apps.length]).toEqual([id, 400]);
    if (second % 120 === 0) expect(brokenSums(seen.frame)).toEqual([]);
  }
  expect(openShare(HOUR)).toBeLessThan(0.1);
  expect(sweeps()).toBeLessThanOrEqual(HOUR / 30);
});

test('an hour at rest is confirmed by the totals, with a sweep a minute', async () => {
  const { seen, openShare, sweeps } = await watched();
  await pass(HOUR);
  expect(Date.now() - Date.parse(seen.frame.asOf.gauges)).toBeLessThan(2500);
  expect(sweeps()).toBeLessThanOrEqual(HOUR / 60);
  expect(openShare(HOUR)).toBeLessThan(0.01);
});

test('an RM that is fifty times slower is asked no larger a share of an hour, and the pace comes back with it', async () => {
  const { rm, seen, openShare } = await watched();
  rm.slowness = 50;
  for (let second = 0; second < HOUR; second += 4) {
    churn(rm);
    await pass(4);
  }
  expect(openShare(HOUR)).toBeLessThan(0.1);
  rm.slowness = 1;
  await pass(120);
  const { id } = churn(rm);
  await pass(4);
  expect(seen.frame.apps.at(-1).id).toBe(id);
});

test('through ten failovers the figures stay, marked as stale, and are fresh 10 s after each', async () => {
  const { rm, seen, heldBy } = await watched();
  for (const next of 'bababababa') {
    rm.active = undefined;
    await pass(60);
    expect([seen.frame.source.stale, heldBy('root')]).toEqual([expect.stringContaining('it is down'), 400]);
    rm.active = next;
    await pass(10);
    expect([seen.frame.source, heldBy('root')]).toEqual([{ kind: 'rm', name: `http://${next}:1` }, 400]);
    await pass(290);
  }
});

test('under ACLs what is refused is asked for seldom, and the rest stays fresh', async () => {
  const { rm, seen } = await watched({ prepare: (rm) => Object.assign(rm, { hidesJmx: true }) });
  await pass(HOUR);
  const { id } = churn(rm);
  await pass(4);
  expect(seen.frame.apps.at(-1).id).toBe(id);
  expect(seen.frame.problems).toContainEqual(expect.objectContaining({ part: 'jmx' }));
  expect(rm.requests.length).toBeLessThan(HOUR);
});

test.each([true, false])(
  'a grant to an old app off the screen is found by one sweep (a screen: %s)',
  async (isScreen) => {
    const { rm, heldBy, sweeps } = await watched({ isScreen });
    rm.apps.get(appId(205)).allocatedMB = 5120;
    await pass(8);
    expect([heldBy('root'), heldBy('root.o2.t5'), sweeps()]).toEqual([404, 5, 1]);
  },
);

test('a grant on the screen shows within 4 s with no sweep, and only what was read is called fresh', async () => {
  const { rm, source, seen, heldBy, sweeps } = await watched();
  rm.apps.get(appId(105)).allocatedMB = 5120;
  await pass(4);
  expect([heldBy('root.o1.t5'), sweeps()]).toEqual([5, 0]);
  // What the user asks for uses up the room for a sweep.
  source.polling.charge(3000);
  source.polling.look({ queues: ON_SCREEN, selectedApp: appId(7) });
  for (const number of [7, 106, 205]) rm.apps.get(appId(number)).allocatedMB = 5120;
  await pass(4);
  // The first of these leaves has a second app.
  expect([7, 106, 205].map((number) => heldBy(leafOf(number)))).toEqual([6, 5, 1]);
  expect(readAt(seen.frame, 'gauges', leafOf(106))).toBeGreaterThan(readAt(seen.frame, 'gauges', leafOf(205)));
});

test('the counters on the screen are read again while the cluster moves', async () => {
  const { rm, seen } = await watched();
  rm.preempted = { 'root.o1.t5': 3, 'root.o2.t5': 4 };
  churn(rm);
  await pass(14);
  const counted = seen.frame.queues.filter(({ preempted }) => preempted.containers);
  expect(counted.map(({ path }) => path)).toEqual(['root', 'root.o1', 'root.o1.t5']);
});

test('counters show as soon as the cache of the RM lets them, with half the requests', async () => {
  const { rm, seen } = await watched();
  const lags = [];
  for (let second = 1; second <= 600; second++) {
    rm.preempted = { 'root.o1.t5': second };
    churn(rm);
    await pass(1);
    lags.push(second - queueOf(seen.frame, 'root.o1.t5').preempted.containers);
  }
  expect(Math.max(...lags.slice(20))).toBeLessThanOrEqual(12);
  expect(rm.requests.filter(({ path }) => path.endsWith('q1=o1,q2=*')).length).toBeLessThan(160);
});

test('a frame has new rows only for what changed, though more was read', async () => {
  const { rm, seen } = await watched();
  const newIn = (part, before) => seen.frame[part].filter((row) => !before[part].includes(row));
  const before = seen.frame;
  for (const app of rm.live()) app.memorySeconds = 7;
  rm.apps.get(appId(105)).allocatedMB = 5120;
  await pass(4);
  expect(newIn('apps', before).map(({ id }) => id)).toEqual([appId(105)]);
  expect(newIn('queues', before).map(({ path }) => path)).toEqual(['root', 'root.o1', 'root.o1.t5']);
  const between = seen.frame;
  await pass(120);
  const [swept, old] = [seen.frame, between].map(({ apps }) => apps[0]);
  expect([swept.memoryMBSeconds, swept.allocated === old.allocated]).toEqual([7, true]);
});

test('a new delay and a refresh take effect at once, and nothing is asked once it is closed', async () => {
  const { rm, source, seen, sweeps } = await watched();
  source.polling.delaySeconds = 60;
  await pass(3);
  const { frames } = seen;
  await pass(30);
  expect(seen.frames).toBe(frames);
  source.polling.focus('apps');
  source.polling.refresh();
  await pass(1);
  expect(sweeps()).toBe(1);
  source.close();
  rm.requests.length = 0;
  await pass(600);
  expect(rm.requests).toEqual([]);
});
