import { describe, expect, test } from 'vitest';
import { filteredFrom, wholeOf } from '../../../src/core/model/whole.js';
import { LaunchTimes } from '../../../src/sources/history/launches.js';
import { withRates } from '../../../src/sources/history/rates.js';
import { Sharer } from '../../../src/sources/history/sharing.js';
import { withHistory } from '../../../src/sources/history/with-history.js';
import { app, endedApp, frame, passedThrough, queue, timeAt } from './frames.js';

describe('the rate of preemption', () => {
  const counted = (seconds, containers, fields = {}) =>
    frame(seconds, {
      asOf: { gauges: timeAt(seconds) },
      queues: [queue('root', { preempted: { containers } })],
      ...fields,
    });
  const ratesOf = (...frames) =>
    passedThrough(withRates, frames).given.map(({ queues }) => queues?.[0]?.preemptedPerMinute);

  test.each([
    ['needs 20 s of an RM', [100, 119, 120, 135], [0, 5, 5, 5], [null, null, 15, 8.6]],
    ['is of the last minute', [0, 30, 89, 90], [2, 8, 8, 8], [null, 12, 4, 0]],
    ['starts again when a counter falls', [0, 30, 60], [5, 2, 3], [null, null, 2]],
    ['starts again when a counter is cleared', [0, 30, 60], [5, 0, 3], [null, null, 6]],
    ['starts again when the clock goes back', [0, 50, 30, 60], [0, 1, 1, 2], [null, 1.2, null, 2]],
    ['takes the later of two readings of one moment', [0, 0, 30, 30], [1, 2, 3, 4], [null, null, 2, 4]],
    ['is unknown without a counter', [0, 30], [null, null], [null, null]],
  ])('%s', (_, times, counts, rates) => {
    expect(ratesOf(...times.map((seconds, place) => counted(seconds, counts[place])))).toEqual(rates);
  });

  test('starts again with another RM', () => {
    expect(ratesOf(counted(0, 1), counted(30, 2, { cluster: { id: '2' } }))).toEqual([null, null]);
  });

  test("needs no span on a simulation, and goes by the counters' own time", () => {
    const source = { kind: 'demo' };
    expect(
      ratesOf(counted(0, 0, { source }), counted(9, 1, { source, asOf: { gauges: timeAt(9), counters: timeAt(2) } })),
    ).toEqual([null, 30]);
  });

  test.each([[{ asOf: {} }], [{ queues: null }], [{ queues: [] }]])('leaves a snapshot with %j as it is', (fields) => {
    const snapshot = counted(30, 1, fields);
    expect(passedThrough(withRates, [counted(0, 0), snapshot]).given[1]).toBe(snapshot);
  });

  test('gives the same list while neither the queues nor the rates change', () => {
    const queues = [queue('root'), queue('root.a', { preempted: { containers: null } })];
    const { given } = passedThrough(
      withRates,
      [0, 30, 40].map((seconds) => counted(seconds, 0, { queues })).concat(counted(50, 0)),
    );
    expect(given[1].queues).toEqual([{ ...queues[0], preemptedPerMinute: 0 }, queues[1]]);
    expect([given[2].queues === given[1].queues, given[3].queues.length]).toEqual([true, 1]);
  });

  test('falls as time passes over the same queues', () => {
    const later = counted(30, 3);
    expect(ratesOf(counted(0, 0), later, counted(45, 3, { queues: later.queues }))).toEqual([null, 6, 4]);
  });
});

describe('a launch that the RM does not tell', () => {
  function launchOf(frames, ended = endedApp(1, 900)) {
    const launches = new LaunchTimes();
    for (const each of frames) launches.see(each);
    const { launchedAt } = launches.fill(ended);
    return launchedAt && Date.parse(launchedAt) / 1000;
  }
  const holding = (seconds, fields = {}, frameFields = {}) =>
    frame(seconds, { apps: [app(1, { memoryMBSeconds: 3000, ...fields })], ...frameFields });
  const ACCEPTED = { state: 'ACCEPTED', allocated: { containers: 0 } };

  test.each([
    ['is as long ago as its use shows', [holding(20, ACCEPTED), holding(30), holding(40)], 27],
    ['is not before the frame that lacked it', [frame(29), holding(30)], 29],
    ['is not before its submission', [frame(5), holding(11)], 10],
    [
      'is the frame, for an app without figures',
      [frame(20), holding(30, { memoryMBSeconds: null, allocated: {} })],
      30,
    ],
    ['goes by when the apps were read', [frame(20), holding(39, {}, { asOf: { apps: timeAt(30) } })], 27],
    ['is unknown for an app of the first frame', [holding(30), holding(40)], undefined],
    ['is unknown before any frame', [], undefined],
    [
      'is kept for one frame after the app has left',
      [frame(20), holding(30), frame(40), frame(40), frame(50, { apps: null })],
      27,
    ],
    ['is the last frame, for an app that none saw', [frame(900)], 900],
    ['is unknown for an app that ended before the last frame', [frame(901)], undefined],
  ])('%s', (_, frames, seconds) => expect(launchOf(frames)).toBe(seconds));

  test.each([
    [{ launchedAt: timeAt(12) }, 12],
    [{ memoryMBSeconds: 0 }, undefined],
    [{ memoryMBSeconds: 0, allocated: { containers: 1 } }, 20],
    [{ startedAt: null }, undefined],
  ])('of an app with %j is at %s', (fields, seconds) =>
    expect(launchOf([frame(20)], endedApp(1, 900, fields))).toBe(seconds),
  );
});

describe('sharing', () => {
  function share(before, after, origin = undefined) {
    const sharer = new Sharer();
    const shared = sharer.share(before, after, origin);
    expect(shared).toStrictEqual(after);
    return { shared, fresh: sharer.fresh };
  }
  const row = (id, size = 1) => ({ id, use: { size } });

  test('an equal value is the old one', () => {
    const before = { rows: [row('a')], text: 'x'.repeat(300), none: null };
    const { shared, fresh } = share(before, structuredClone(before));
    expect([shared === before, fresh]).toEqual([true, 0]);
  });

  test('rows are found by their ids, and only what changed is new', () => {
    const before = { rows: [row('a'), row('b'), row('c')] };
    const after = { rows: [row('c'), row('b', 2), row('d')] };
    const { shared, fresh } = share(before, after);
    expect(shared.rows[0]).toBe(before.rows[2]);
    expect(shared.rows[1]).toBe(after.rows[1]);
    expect([after.rows[0] === before.rows[2], fresh]).toEqual([false, 6]);
  });

  test.each([
    [{ a: 1, b: 2 }, { a: 1 }],
    [[1, 2], [1]],
    [[], {}],
    [{}, []],
    [null, { a: 1 }],
  ])('%j does not stand in for %j', (before, after) => expect(share(before, after).fresh).toBe(1));

  test.each([
    [128, 1],
    [129, 2],
    [400, 4],
  ])('a new text of %i characters weighs as %i objects with its holder', (length, fresh) => {
    expect(share({ text: '' }, { text: 'x'.repeat(length) }).fresh).toBe(fresh);
  });

  test('a part that the source hands over again is not compared', () => {
    const part = { id: 'a' };
    const kept = { id: 'a', isKept: true };
    expect(new Sharer().share({ rows: [kept] }, { rows: [part] }, { rows: [part] }).rows[0]).toBe(kept);
  });
});

describe('the history', () => {
  const historyOf = (frames, members = {}) => passedThrough(withHistory, frames, members).source.history;
  const secondsOf = (history) => history.frames().map(({ time }) => Date.parse(time) / 1000);
  const read = (seconds, ...parts) =>
    frame(seconds, { asOf: Object.fromEntries(parts.map((part) => [part, timeAt(seconds)])) });

  test('drops the frames of a start, and no later one', () => {
    const parts = [[], ['gauges'], ['gauges', 'apps'], ['gauges'], ['gauges', 'apps', 'nodes']];
    expect(secondsOf(historyOf(parts.map((each, seconds) => read(seconds, ...each))))).toEqual([2, 3, 4]);
  });

  test('has the last 900 frames, which share what did not change', () => {
    const frames = historyOf(Array.from({ length: 1000 }, (_, at) => frame(at, { queues: [queue('root')] }))).frames();
    expect([frames.length, frames.at(-1).time]).toEqual([900, timeAt(999)]);
    expect(frames[0].queues).toBe(frames.at(-1).queues);
  });

  test('of a large RM is as long as its new rows allow', () => {
    const apps = Array.from({ length: 2000 }, (_, number) => app(`application_1_${number}`));
    const kept = (appsAt) =>
      historyOf(Array.from({ length: 100 }, (_, at) => frame(at, { apps: appsAt(at) }))).frames();
    expect(kept((at) => apps.with(at, { ...apps[at] }))).toHaveLength(100);
    expect(kept(() => apps.map((each) => ({ ...each })))).toHaveLength(29);
    // Waits are worded anew at each sweep, and must not cut the past short in an incident.
    expect(kept(() => apps.map((each) => ({ ...each, asks: [{}], waiting: { cause: 'cluster-full' } })))).toHaveLength(
      100,
    );
  });

  test.each([
    [39_999, [0, 1, 2, 3]],
    [40_000, [2, 3]],
    [130_000, [2, 3]],
  ])('of frames that each add a text as heavy as %i objects keeps %j', (objects, kept) => {
    const frames = [0, 1, 2, 3].map((seconds) => frame(seconds, { text: String(seconds).repeat(128 * objects) }));
    expect(secondsOf(historyOf(frames))).toEqual(kept);
  });

  test('keeps what a filtered frame was made from', () => {
    const frames = [1, 2].map((number) => filteredFrom(frame(0, { apps: [app(number)] }), frame(0)));
    expect(
      historyOf(frames)
        .frames()
        .map((each) => wholeOf(each).apps),
    ).toEqual([[app(1)], [app(2)]]);
  });

  test('keeps the last 2000 events', () => {
    const frames = Array.from({ length: 2006 }, (_, seconds) => frame(seconds, { cluster: { id: `id ${seconds}` } }));
    const events = historyOf(frames).events();
    expect([events.length, events[0].time]).toEqual([2000, timeAt(6)]);
  });

  test('tells once of what ended before a frame', () => {
    const watchEnded = (listener) => listener({ from: 2, missedSince: 1, apps: [] });
    expect(historyOf([frame(0), frame(1)], { watchEnded }).events()).toMatchObject([{ time: timeAt(0), kind: 'gap' }]);
  });
});
