import { describe, expect, test, vi } from 'vitest';
import { Redirect } from '../../../src/sources/rm/http/faults.js';
import { rmInspector } from '../../../src/sources/rm/inspect/inspector.js';
import {
  appId,
  appOf,
  appRow,
  clusterAnswering,
  containerId,
  logListing,
  refusal,
  settings,
  times,
} from './stand-ins.js';

// What a framework makes of its server's answers is tested with the frameworks. Here it only tells how it was called.
vi.mock('../../../src/diagnose/frameworks/all.js', async (original) => {
  const { frameworkOf, ...others } = await original();
  const roles = [
    { role: 'master', peakMB: null },
    { role: 'worker', peakMB: null },
    { role: 'worker', peakMB: 1 },
  ];
  const figures = async (ask, wantsRemarks, heldUntil) => ({ answer: await ask('/x'), wantsRemarks, heldUntil, roles });
  return { ...others, frameworkOf: (app) => ({ ...frameworkOf(app), figures }) };
});

const APP = appId(1);
const HISTORY = settings({ 'yarn.log.server.url': 'h:1' });
const attempt = (number, more) => ({ id: `a${number}`, number, master: containerId(1, number), node: 'm:1', ...more });
const running = (...attempts) => ({ app: appOf(1), attempts });
const ended = (aggregation) => ({ app: appOf(1, { state: 'FINISHED' }), attempts: [attempt(1)], aggregation });
const live = (...ids) => ({
  container: ids.map((id) => ({ containerId: id, nodeId: 'n:1', containerState: 'RUNNING' })),
});

function inspecting(ofRm, ofOthers) {
  const cluster = clusterAnswering(ofRm, ofOthers);
  const { logs, records, nodeContents } = rmInspector(cluster.connection, cluster.servers, () => undefined);
  return { ...cluster, ...logs, ...records, nodeContents };
}

describe('the containers of a running app', () => {
  test.each([
    [[1, 2], true],
    [[1, 3], false],
  ])('numbered %j may be all: %s', async (numbers, mayBeWhole) => {
    const { containers } = inspecting({
      [`/apps/${APP}/appattempts/a1/containers`]: live(...numbers.map((n) => containerId(n))),
    });
    expect(await containers(running(attempt(1)))).toMatchObject({
      containers: [{ isMaster: true, node: 'm:1', state: 'RUNNING' }, { node: 'n:1' }],
      gap: 'Containers that have ended are listed only once the app has ended',
      mayBeWhole,
    });
  });

  test('include the earlier masters, unless one attempt is wanted', async () => {
    const { containers } = inspecting({ '/a3/containers': live(containerId(1, 3)) });
    const detail = running(attempt(1, { node: null }), attempt(2, { master: null }), attempt(3, { node: null }));
    expect(await containers(detail)).toMatchObject({
      containers: [
        { id: containerId(1), node: null },
        { id: containerId(1, 3), node: 'n:1' },
      ],
      mayBeWhole: false,
    });
    expect((await containers(detail, attempt(3))).containers).toMatchObject([{ id: containerId(1, 3) }]);
  });

  test('are none before it has a master', async () => {
    for (const attempts of [null, [attempt(1, { master: null })]])
      expect((await inspecting().containers({ app: appOf(1), attempts })).containers).toEqual([]);
  });
});

describe('the containers of an ended app', () => {
  const LOGGED = { [`h:1/ws/v1/history/aggregatedlogs?appid=${APP}`]: [logListing('AGGREGATED', containerId(2))] };
  const lost = (count) => ({
    '/nodes?states=LOST': {
      nodes: { node: [{ id: 'a', state: 'RUNNING' }, ...times(count, (id) => ({ id, state: 'LOST' }))] },
    },
  });

  test.each([
    ['SUCCEEDED', {}, LOGGED, 2, undefined],
    ['RUNNING', {}, LOGGED, 2, 'Some may be missing: log aggregation is RUNNING'],
    [
      'RUNNING',
      lost(6),
      LOGGED,
      2,
      'Some may be missing: log aggregation is RUNNING, and the RM has lost 1, 2, 3, 4, 5',
    ],
    ['SUCCEEDED', {}, {}, 1, 'Only masters are known: history server h:1: 404: no'],
    ['FAILED', {}, {}, 1, 'Only masters are known: log aggregation is FAILED'],
    [
      'DISABLED',
      {},
      LOGGED,
      1,
      'Only masters are known: log aggregation is off, so nothing lists the other containers',
    ],
  ])('whose aggregation is %s say what is missing: %#', async (aggregation, ofRm, ofOthers, count, gap) => {
    const list = await inspecting({ ...HISTORY, ...ofRm }, ofOthers).containers(ended(aggregation));
    expect([list.containers.length, list.gap]).toEqual([count, gap]);
  });

  test('have their exit codes from a Timeline Server, which also stands in for the history server', async () => {
    const ofRm = settings({
      'yarn.log.server.web-service.url': 't:1/ws/v1/applicationhistory',
      'mapreduce.jobhistory.webapp.address': 'h:1',
    });
    const container = [2, 3].map((n) => ({
      containerId: containerId(n),
      containerState: 'COMPLETE',
      containerExitStatus: n,
    }));
    const timeline = { '/appattempts': { appAttempt: { appAttemptId: 'a_1' } }, '/a_1/containers': { container } };
    const exits = async (ofOthers) =>
      (await inspecting(ofRm, ofOthers).aggregatedContainers(APP)).map(({ exitCode, isAggregated }) => [
        exitCode,
        isAggregated,
      ]);
    expect(await exits({ ...LOGGED, ...timeline })).toEqual([[2, true]]);
    expect(await exits(LOGGED)).toEqual([[undefined, true]]);
    expect(await exits(timeline)).toEqual([
      [2, true],
      [3, true],
    ]);
    await expect(inspecting().aggregatedContainers(APP)).rejects.toThrow('the RM names no history server');
  });
});

describe('one container', () => {
  const ID = containerId(7);
  const NODES = {
    '/nodes': {
      nodes: {
        node: [
          { id: 'bare' },
          ...times(20, (n) => ({ id: `h${n + 10}`, nodeHTTPAddress: `h${n + 10}:2` })),
          { id: 'm:1', nodeHTTPAddress: 'm:2' },
        ],
      },
    },
  };
  const hostsIn = (urls) => [...new Set(urls.map((url) => new URL(url).hostname))];

  test('is taken from the list, or is left to the history server', async () => {
    const { findContainer } = inspecting();
    expect(await findContainer(ended('DISABLED'), containerId(1))).toMatchObject({ isMaster: true });
    expect(await findContainer(ended('SUCCEEDED'), ID)).toEqual({
      id: ID,
      node: null,
      nodeHttpAddress: null,
      isAggregated: true,
    });
  });

  test.each([
    ['m', 'm:1', 16],
    ['h30', 'h30', 21],
  ])("is looked for on sixteen nodes at a time, the app's own first, and found on %s", async (host, node, asked) => {
    const { findContainer, takeUrls } = inspecting(NODES, {
      [`${host}:2/ws/v1/node/containers/${ID}/logs`]: [logListing('LOCAL', ID)],
    });
    expect(await findContainer(ended('DISABLED'), ID)).toEqual({
      id: ID,
      node,
      nodeHttpAddress: `${host}:2`,
      isAggregated: false,
    });
    const hosts = hostsIn(takeUrls());
    expect([hosts[0], hosts.length]).toEqual(['m', asked]);
  });

  test('may be nowhere, and the search can be cancelled', async () => {
    const { findContainer } = inspecting(NODES);
    await expect(findContainer(ended('DISABLED'), ID)).rejects.toThrow(`no node that answers has logs of ${ID}`);
    await expect(findContainer(ended('DISABLED'), ID, AbortSignal.abort(new Error('enough')))).rejects.toThrow(
      'enough',
    );
  });
});

test('a node lists its unfinished containers, and its apps while it drains', async () => {
  const { nodeContents } = inspecting(
    {},
    {
      '/containers': { containers: { container: [{ id: 'a', state: 'DONE' }, { id: 'b' }] } },
      '/apps': { apps: { app: { id: APP, state: 'RUNNING' } } },
    },
  );
  expect(await nodeContents({ httpAddress: 'n:2', state: 'RUNNING' })).toMatchObject({
    containers: [{ id: 'b' }],
    apps: null,
  });
  expect((await nodeContents({ httpAddress: 'n:2', state: 'DECOMMISSIONING' })).apps).toEqual([APP]);
  await expect(nodeContents({ state: 'LOST' })).rejects.toThrow('the RM gives no web address for a node that is LOST');
});

describe('the figures of a run', () => {
  const OVER = { state: 'FINISHED', finishedTime: 77 };
  const pageAt = (url) => ({ [`/proxy/${APP}/`]: new Redirect(new URL(url), '') });

  test.each([
    ['MAPREDUCE', {}, 'http://h:1/ws/v1/history/mapreduce/jobs/job_1_0001/x', 1],
    ['SPARK', pageAt(`https://s:1/history/${APP}/1`), `https://s:1/api/v1/applications/${APP}/1/x`, 2],
  ])('of %s come from its history server', async (applicationType, page, url, asked) => {
    const { figures, requests } = inspecting(HISTORY, { ...page, [url]: [1] });
    expect(await figures(appOf(1, { applicationType, ...OVER }), true)).toMatchObject({
      answer: [1],
      wantsRemarks: true,
    });
    expect(requests).toHaveLength(asked);
  });

  test.each([
    [`https://s:1/history/${APP}/1`, 1],
    [`http://other-rm:1/proxy/${APP}/`, 2],
    ['https://login:1/sso', 2],
  ])('that the RM sends to %s cost it %i requests when asked for twice', async (page, asked) => {
    const { figures, requests } = inspecting(HISTORY, { ...pageAt(page), '/api/v1/applications/': [1] });
    for (const _ of [1, 2]) await figures(appOf(1, { applicationType: 'SPARK', ...OVER }), true).catch(() => undefined);
    expect(requests.filter(({ url }) => url.startsWith('http://rm.test/proxy/'))).toHaveLength(asked);
  });

  test.each([
    ['TEZ', OVER, {}, 'only Spark and MapReduce tell what they used'],
    ['MAPREDUCE', {}, {}, 'it tells what it used only once it has ended'],
    ['MAPREDUCE', OVER, {}, 'the RM names no job history server'],
    ['SPARK', OVER, {}, 'it names no history server'],
    ['SPARK', { ...OVER, state: 'KILLED' }, {}, /^its master was killed before it could name its history server$/],
    ['SPARK', OVER, pageAt(`shttp://s/history/${APP}`), 'it names no history server'],
    ['SPARK', OVER, pageAt(`http://s:1/history/${APP}`), 'history server s:1: 404: no'],
  ])('of %s may not be had: %#', async (applicationType, row, ofOthers, message) => {
    await expect(inspecting({}, ofOthers).figures(appOf(1, { applicationType, ...row }), true)).rejects.toThrow(
      message,
    );
  });

  describe('that is going on', () => {
    const bean = (number, peak) => ({
      name: `Resource_${containerId(number)}`,
      PMemUsageMBsNumUsage: peak ? 1 : 0,
      PMemUsageMBsMaxMBs: peak ?? 5,
    });

    /** The master is container 1, and each worker has a node of its own. */
    function sparkWith(workers, beans, wantsRemarks = false) {
      const container = times(workers + 1, (n) => ({ containerId: containerId(n), nodeHttpAddress: `n${n}:2` }));
      const ofRm = {
        [`/apps/${APP}`]: { app: appRow(1) },
        [`/apps/${APP}/appattempts`]: { appAttempts: { appAttempt: { id: 1, containerId: containerId(1) } } },
        [`/apps/${APP}/appattempts/1/containers`]: { container },
      };
      const ofOthers = {
        [`/proxy/${APP}/api/v1/applications/${APP}/x`]: [1],
        ':2/jmx?qry=Hadoop%3Aservice%3DNodeManager': (beans && { beans }) || refusal(403),
      };
      return inspecting(ofRm, ofOthers).figures(appOf(1, { applicationType: 'SPARK' }), wantsRemarks);
    }

    test.each([
      ['the highest', 2, [{}, bean(1, 999), bean(2, 30), bean(3, 20)], 30],
      ['that of eight nodes', 8, times(9, (n) => bean(n, n)), 9],
      ['none of nine', 9, times(10, (n) => bean(n, n)), null],
      ['none without workers', 0, [], null],
      ['none if one was not sampled', 2, [bean(2, 30), bean(3)], null],
      ['none if one has no bean', 2, [bean(2, 30)], null],
      ['none if a node refuses', 1, undefined, null],
    ])("have the workers' peak from the nodes: %s", async (_, workers, beans, peakMB) => {
      expect((await sparkWith(workers, beans)).roles.map((use) => use.peakMB)).toEqual([null, peakMB, 1]);
    });

    test('ask no node when remarks are wanted', async () => {
      const { answer, roles } = await sparkWith(1, [bean(2, 30)], true);
      expect([answer, roles[1].peakMB]).toEqual([[1], null]);
    });
  });
});
