import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import {
  APPS,
  askEndpoint,
  JMX,
  METRICS,
  needsAppDetail,
  OPTIONAL_ENDPOINTS,
  SCHEDULER,
} from '../../../src/sources/rm/endpoints.js';
import { Standby } from '../../../src/sources/rm/http/faults.js';
import { EvidenceReader } from '../../../src/sources/rm/poll/evidence.js';
import { Reader } from '../../../src/sources/rm/poll/reader.js';
import { RmClock } from '../../../src/sources/rm/poll/rm-clock.js';
import { appId, appList, appOf, appRow, iso, refusal, rmAnswering, settings, times, unset } from './stand-ins.js';

const NOW = 10_000_000;
beforeEach(() => void vi.useFakeTimers({ now: NOW }));
afterEach(() => void vi.useRealTimers());

const optional = (name) => OPTIONAL_ENDPOINTS.find((endpoint) => endpoint.name === name);

describe('the reader', () => {
  const beans = (AppsSubmitted) => ({ beans: [{ 'tag.Queue': 'root', AppsSubmitted }] });

  async function connected(options) {
    const rm = rmAnswering({
      '/jmx': beans(5),
      '/scheduler': { scheduler: { schedulerInfo: { queueName: 'root' } } },
      '/metrics': { clusterMetrics: {} },
    });
    const active = { address: { name: 'a' }, info: { id: '1' } };
    const connection = { name: 'a,b', call: rm.send, findActive: vi.fn(async () => ({ ...active })) };
    const reader = new Reader(connection, { raw: false, parts: [], ...options });
    await reader.connect();
    return { rm, reader, active, connection, read: (endpoint) => reader.read(endpoint, {}) };
  }

  test.each([
    [{}, false],
    [{ info: undefined, infoProblem: 'no' }, false],
    [{ info: { id: '2' } }, true],
    [{ address: { name: 'b' } }, true],
  ])('starts afresh when the RM becomes %j: %s', async (change, isNew) => {
    const { reader, active, read } = await connected();
    await read(JMX);
    reader.ended.failedJobs = 3;
    reader.stale = 'away';
    Object.assign(active, change);
    expect(await reader.connect()).toBe(isNew);
    expect([reader.hasQueues, reader.ended.failedJobs, reader.stale]).toEqual([!isNew, isNew ? null : 3, undefined]);
    expect(reader.answers.problems.map(({ part }) => part)).toEqual(change.infoProblem ? ['info'] : []);
  });

  test('shares a read that is under way, and looks for labels once', async () => {
    const { rm, reader, read } = await connected();
    expect(await Promise.all([read(JMX), read(JMX)])).toEqual([true, true]);
    reader.expectRepeats();
    await read(JMX);
    expect(rm.calls.map(({ path, decode }) => [path.split('name=')[1], typeof decode])).toEqual([
      ['PartitionQueueMetrics,partition=*', 'undefined'],
      ['QueueMetrics,*', 'undefined'],
      ['QueueMetrics,*', 'function'],
    ]);
  });

  test.each([
    [JMX, refusal(403), '403: no', undefined, false],
    [JMX, refusal(404), '404: no', undefined, false],
    [JMX, refusal(501), '501: no', true, false],
    [METRICS, refusal(403), '403: no', true, false],
    [METRICS, refusal(401), '401: no', true, true],
    [METRICS, refusal(502), '502: no', true, true],
    [METRICS, new Standby(undefined), 'redirected elsewhere, although this RM is the active one', true, true],
  ])(
    'drops an answer that fails, and checks the RM if that may be why: %#',
    async (endpoint, error, message, isFailure, isChecked) => {
      const { rm, reader, connection, read } = await connected();
      const [key, good] = [`/${endpoint.name}`, rm.answers[`/${endpoint.name}`]];
      await read(endpoint);
      rm.answers[key] = error;
      expect(await read(endpoint)).toBe(false);
      const { answers } = reader;
      expect(answers.problems).toEqual([{ part: endpoint.name, message, isFailure }]);
      expect([answers.readings[endpoint.reading], answers.readAt(endpoint.name)]).toEqual([undefined, 0]);
      expect(connection.findActive).toHaveBeenCalledTimes(isChecked ? 2 : 1);
      rm.answers[key] = good;
      await read(endpoint);
      expect([answers.problems, answers.readAt(endpoint.name)]).toEqual([[], NOW]);
    },
  );

  test('suspects a failover only when a counter falls', async () => {
    const { rm, active, read } = await connected();
    await read(JMX);
    active.address = { name: 'b' };
    expect([await read(JMX), await read(METRICS)]).toEqual([true, true]);
    rm.answers['/jmx'] = beans(4);
    await expect(read(JMX)).rejects.toThrow('a has gone; moving to b');
  });

  test('keeps the last queues, marked, while nothing gives any', async () => {
    const { rm, reader, read } = await connected();
    await read(SCHEDULER);
    Object.assign(rm.answers, { '/jmx': refusal(403), '/scheduler': refusal(500) });
    await read(JMX);
    expect(reader.snapshot().source).toEqual({ kind: 'rm', name: 'a' });
    await read(SCHEDULER);
    expect(reader.snapshot().source.stale).toBe('a gives no queues. scheduler: 500: no. jmx: 403: no');
    expect(reader.answers.asOf).toEqual({ gauges: null, limits: iso(NOW), apps: null, nodes: null });
  });

  test('asks a Router for no beans', async () => {
    const { rm, reader, active, read } = await connected();
    active.info = { id: null, subClusters: new Map() };
    await reader.connect();
    expect([await read(JMX), rm.calls, reader.answers.queueFailure]).toEqual([true, [], undefined]);
    rm.answers['/scheduler'] = refusal(500);
    await read(SCHEDULER);
    expect(reader.answers.queueFailure).toBe('gives no queues: 500: no');
  });

  test('marks a snapshot of an RM that is away', async () => {
    const { reader } = await connected({ insecure: true });
    Object.assign(reader, { stale: 'away' }).clock.offsetMs = 3000;
    expect(reader.snapshot()).toMatchObject({
      source: { kind: 'rm', name: 'a', stale: 'away', insecure: true, clockOffsetMs: 3000 },
      problems: [{ part: 'rm', message: 'away' }],
    });
  });

  test('reads a setting at most once a minute, and takes one that is unset for off', async () => {
    const { rm, reader } = await connected();
    const readAfter = async (ms, answer) => {
      vi.advanceTimersByTime(ms);
      rm.answers['/conf'] = answer;
      expect(await reader.readOptional(optional('cache'), {})).toBe(true);
      return reader.answers.readings.cachesApps;
    };
    expect([await readAfter(0, refusal(403)), await readAfter(59_999, unset()), await readAfter(1, unset())]).toEqual([
      undefined,
      undefined,
      false,
    ]);
  });

  // The answer takes 100 ms, and its Date header is right.
  test.each([
    [1100, undefined, 0, 0],
    [1101, undefined, 1101, 0],
    [64_999, undefined, 64_999, 0],
    [65_000, undefined, 0, -65_050],
    [90_000, true, 90_000, 0],
    [30_000, false, 0, -30_050],
  ])('takes apps that lag by %i ms, with the cache %s, to be %i ms old', async (lagMs, cachesApps, ageMs, offsetMs) => {
    const { rm, reader, read } = await connected();
    reader.answers.readings.cachesApps = cachesApps;
    rm.answers['/apps'] = (_, { onDate }) => {
      vi.advanceTimersByTime(100);
      onDate(NOW);
      return appList(appRow(1, { startedTime: 1, elapsedTime: NOW - lagMs - 1 }));
    };
    await read(APPS);
    expect([NOW - reader.answers.readAt('apps'), reader.clock.offsetMs]).toEqual([ageMs, offsetMs]);
  });
});

describe("the RM's clock", () => {
  test.each([
    [[1999], 0],
    [[2000], 2500],
    [[-2999], 0],
    [[-3000], -2500],
    [[9000, 10_000], 9500],
    [[9000, 20_000], 20_500],
    [[2400, 1000], 0],
    [[9000, Number.NaN], 9500],
  ])('that is ahead by %j in answers of a second has the offset %i', (leads, offsetMs) => {
    const clock = new RmClock();
    for (const lead of leads) clock.note(NOW + lead, NOW - 1000, 'header');
    expect([clock.offsetMs, clock.now]).toEqual([offsetMs, NOW + offsetMs]);
  });

  test('goes by the apps once they have told', () => {
    const clock = new RmClock();
    for (const [lead, witness] of [
      [5000, 'apps'],
      [9000, 'apps'],
      [0, 'header'],
    ])
      clock.note(NOW + lead, NOW, witness);
    expect(clock.offsetMs).toBe(9000);
  });

  test('is a problem from ten seconds on', () => {
    const problems = (offsetMs) => Object.assign(new RmClock(), { offsetMs }).problems;
    const saying = (how) => [
      { part: 'clock', message: `the RM's clock is 10s ${how} this machine's; the times of apps are the RM's` },
    ];
    expect([9999, 10_000, -10_000].map(problems)).toEqual([[], saying('ahead of'), saying('behind')]);
  });
});

describe('endpoints', () => {
  const asking = [appOf(1), appOf(2, { resourceRequests: { numContainers: 1 } })];
  const scheduler = (kind, more) => ({ kind, queues: [], totals: {}, minimumAllocationMB: 1, ...more });
  const counting = (running) => ({ apps: [appOf(1)], summary: { apps: { running, pending: 0 } } });

  test.each([
    [{}, ''],
    [{ hasLabelBeans: true }, 'labels'],
    [{ scheduler: scheduler('fair'), apps: asking }, 'preemption recovery increment older-increment'],
    [{ scheduler: scheduler('capacity'), apps: asking }, 'monitor priority recovery'],
    [{ scheduler: scheduler('capacity', { preemption: true }), apps: asking }, 'priority recovery'],
    [{ scheduler: scheduler('capacity', { minimumAllocationMB: undefined }), apps: [appOf(1)] }, 'minimum'],
    [{ scheduler: scheduler('capacity', { minimumAllocationMB: undefined }) }, ''],
    [{ recovery: true }, 'work-preserving'],
    [{ haveAppsLagged: true, recovery: false }, 'cache'],
    [counting(1), ''],
    [counting(2), 'filter cache'],
  ])('that only refine are asked where they matter: %#', (readings, names) => {
    const needed = OPTIONAL_ENDPOINTS.filter(({ isNeeded }) => isNeeded(readings));
    expect(needed.map(({ name }) => name).join(' ')).toBe(names);
  });

  test.each([
    ['preemption', 'yarn.scheduler.fair.preemption', 'true', { preemption: true }],
    ['monitor', 'yarn.resourcemanager.scheduler.monitor.enable', 'false', { preemptionMonitor: false }],
    ['priority', 'yarn.cluster.max-application-priority', '9', { maxAppPriority: 9 }],
    ['recovery', 'yarn.resourcemanager.recovery.enabled', 'true', { recovery: true }],
    ['work-preserving', 'yarn.resourcemanager.work-preserving-recovery.enabled', 'true', { recoversContainers: true }],
    ['filter', 'yarn.webapp.filter-entity-list-by-user', 'true', { filtersApps: true }],
    ['minimum', 'yarn.scheduler.minimum-allocation-mb', '512', { minimumAllocationMB: 512 }],
    ['cache', 'yarn.apps.cache.enable', 'odd', {}],
  ])('%s is read from the settings', async (name, key, value, reading) => {
    const { path, decoder } = optional(name);
    expect(await rmAnswering(settings({ [key]: value })).send({ path, decoder: decoder() })).toEqual(reading);
  });

  test.each([
    [{}, false],
    [{ hasLabelBeans: true }, true],
    [{ summary: { total: { memoryMB: 8 }, defaultTotal: { memoryMB: 8 } } }, false],
    [{ summary: { total: { memoryMB: 9 }, defaultTotal: { memoryMB: 8 } } }, true],
    [{ summary: { total: { custom: {} } } }, true],
    [{ summary: { total: null }, scheduler: scheduler('fair', { totals: { _default: { custom: {} } } }) }, true],
  ])('the apps are needed in full with labels or custom resources: %#', (readings, isNeeded) => {
    expect(needsAppDetail(readings)).toBe(isNeeded);
  });

  test('the live apps are sorted, and ended ones only counted', () => {
    const decode = (...rows) => APPS.decoder(false).finish(appList(...rows));
    const over = [appRow(3, { state: 'FINISHED', finalStatus: 'FAILED' }), appRow(4, { state: 'KILLED' })];
    expect(decode(appRow(2), ...over, appRow(1))).toEqual({
      apps: [appOf(1), appOf(2)],
      completedAsFailed: 1,
      areAppsDetailed: true,
    });
    expect(decode(appRow(1))).not.toHaveProperty('completedAsFailed');
  });

  test('a short path is given up for good, but only after a bad request', async () => {
    const [endpoint, tooShort] = [{ path: 'short', fullPath: 'full' }, new Set()];
    const ask = vi
      .fn(async (path) => path)
      .mockRejectedValueOnce(refusal(500))
      .mockRejectedValueOnce(refusal(400));
    const read = () => askEndpoint(endpoint, {}, tooShort, ask);
    await expect(read()).rejects.toThrow('500');
    expect([await read(), await read()]).toEqual(['full', 'full']);
  });
});

describe('evidence', () => {
  const ATTEMPTS = { appAttempts: { appAttempt: [{ id: 1 }, { id: 2, blacklistedNodes: 'h' }] } };
  const ACTIVITIES = {
    bulkActivities: { activities: { allocations: { root: { name: appId(1), diagnostic: 'Full' } } } },
  };

  function gathering(answers, ids = [appId(1)], wantedForMs = 4000) {
    const rm = rmAnswering(answers);
    const evidence = new EvidenceReader(rm.send);
    evidence.want(ids);
    vi.advanceTimersByTime(wantedForMs);
    const askedAfter = async (ms, isPolling = true) => {
      vi.advanceTimersByTime(ms);
      await evidence.read({}, isPolling);
      return rm.takePaths();
    };
    return { rm, evidence, askedAfter };
  }
  const pathOf = (number) => `/apps/${appId(number)}/appattempts`;

  test("is the last attempt's, lasts ten seconds, and goes when it is no longer wanted", async () => {
    const { evidence, askedAfter } = gathering({ '/apps': ATTEMPTS }, [appId(1), `x${appId(2)}`, `${appId(3)}x`]);
    expect([evidence.isNeeded, await askedAfter(0)]).toEqual([true, [pathOf(1)]]);
    const { found } = evidence;
    expect([...found]).toEqual([[appId(1), { excluded: ['h'], excludedForMaster: null }]]);
    expect([await askedAfter(10_000), await askedAfter(1)]).toEqual([[], [pathOf(1)]]);
    expect(evidence.found).toBe(found);
    evidence.want([]);
    expect(evidence.isNeeded).toBe(true);
    await askedAfter(0);
    expect([evidence.isNeeded, evidence.found.size]).toEqual([false, 0]);
  });

  test('is not polled for an app that has only just begun to ask, though a single read has it', async () => {
    const { evidence, askedAfter } = gathering({ '/apps': ATTEMPTS }, [appId(1)], 0);
    expect(await askedAfter(2000)).toEqual([]);
    evidence.want([appId(1), appId(2)]);
    expect([await askedAfter(2000), await askedAfter(0, false)]).toEqual([[pathOf(1)], [pathOf(2)]]);
  });

  test('is read for ten apps a round, the oldest first, and for fifty at once', async () => {
    const { askedAfter } = gathering({ '/apps': ATTEMPTS }, times(60, appId));
    expect(await askedAfter(0)).toEqual(times(10, pathOf));
    expect(await askedAfter(20_000)).toEqual(times(20, pathOf).slice(10));
    expect(await askedAfter(20_000, false)).toHaveLength(50);
  });

  test("falls back on the scheduler's activities, every two minutes", async () => {
    const { rm, evidence, askedAfter } = gathering(
      { [pathOf(2)]: ATTEMPTS, '/scheduler/bulk-activities': ACTIVITIES },
      times(2, appId),
    );
    await askedAfter(0);
    delete rm.answers['/scheduler/bulk-activities'];
    await askedAfter(120_000);
    expect(evidence.found.get(appId(1))).toEqual({ excluded: null, excludedForMaster: null, skipReasons: ['Full'] });
    await askedAfter(1);
    expect(evidence.found.get(appId(1))).toEqual({ excluded: null, excludedForMaster: null });
  });
});
