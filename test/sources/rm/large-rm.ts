// A large RM in memory, for tests under fake timers. It answers narrow requests as Hadoop does, and takes time over each.

import { onTestFinished, vi } from 'vitest';
import { isWithin } from '../../../src/core/model/cluster/tree.js';
import { sumBy } from '../../../src/core/util/collections.js';
import { Client } from '../../../src/sources/rm/http/client.js';
import { Standby, Unreachable } from '../../../src/sources/rm/http/faults.js';
import { answersOf } from '../../support/program.js';
import { appId, appRow, chunked, pause, refusal, times } from './stand-ins.js';

export const leafOf = (number) => `root.o${Math.floor(number / 100) % 3}.t${number % 100}`;
const PATHS = ['root', 'root.o0', 'root.o1', 'root.o2', ...times(300, leafOf)];
const { clusterMetrics } = answersOf('captures/3.4.2-capacity').metrics;

/** It has 3 parents of 100 leaves each, and 400 apps of 1G. `slowness` multiplies the time of every answer. */
export function largeRm() {
  const rm = { apps: new Map(), submitted: 0, preempted: {}, slowness: 1, active: 'a', requests: [], hidesJmx: false };
  rm.submit = (more) => {
    const number = ++rm.submitted;
    const held = { allocatedMB: 1024, allocatedVCores: 1, runningContainers: 1, reservedMB: 0, reservedVCores: 0 };
    const app = appRow(number, { ...held, queue: leafOf(number), startedTime: Date.now(), finishedTime: 0, ...more });
    rm.apps.set(app.id, app);
    rm.apps.delete(appId(number - 600));
    return app;
  };
  rm.live = () => [...rm.apps.values()].filter(({ state }) => state === 'RUNNING');
  rm.end = (app) =>
    Object.assign(app, { state: 'FINISHED', finalStatus: 'SUCCEEDED', finishedTime: Date.now(), runningContainers: 0 });
  times(400, () => rm.submit({ startedTime: 1 }));

  const beanOf = (path) => ({
    name: `Hadoop:service=ResourceManager,name=QueueMetrics,${path.split('.').map((name, depth) => `q${depth}=${name}`)}`,
    'tag.Queue': path,
    AppsSubmitted: rm.submitted,
    AggregateContainersPreempted: rm.preempted[path] ?? 0,
  });
  const cache = new Map();
  const cachedBean = (path) => {
    if (!(Date.now() - cache.get(path)?.at < 10_000)) cache.set(path, { at: Date.now(), bean: beanOf(path) });
    return cache.get(path).bean;
  };
  const totals = (live) => ({
    ...clusterMetrics,
    appsSubmitted: rm.submitted,
    appsRunning: live.length,
    appsPending: 0,
    appsCompleted: rm.submitted - live.length,
    allocatedMB: sumBy(live, (app) => app.allocatedMB),
    containersAllocated: live.length,
    containersPending: 0,
    reservedMB: 0,
  });
  const rowOf = (app) => ({
    ...app,
    elapsedTime: (app.finishedTime || Date.now()) - app.startedTime,
    resourceRequests: [],
  });
  const isListed = (app, query) =>
    query.get('states').includes(app.state) &&
    isWithin(app.queue, query.get('queue') ?? 'root') &&
    app.startedTime >= Number(query.get('startedTimeBegin')) &&
    app.finishedTime >= Number(query.get('finishedTimeBegin'));

  function answerTo({ pathname, searchParams: query }) {
    const name = pathname.split('/').at(-1);
    if (name === 'metrics') return { clusterMetrics: totals(rm.live()) };
    if (name === 'nodes') return { nodes: { node: [] } };
    if (name === 'apps')
      return { apps: { app: [...rm.apps.values()].filter((app) => isListed(app, query)).map(rowOf) } };
    if (rm.apps.has(name)) return { app: rowOf(rm.apps.get(name)) };
    if (name !== 'jmx') throw refusal(404);
    if (rm.hidesJmx) throw refusal(403);
    const pattern = new RegExp(`^${query.get('qry').replace(/,\*$/, '(,.+)?').replaceAll('*', '[^,]*')}$`);
    return { beans: PATHS.filter((path) => pattern.test(beanOf(path).name)).map(cachedBean) };
  }

  vi.spyOn(Client.prototype, 'call').mockImplementation(async ({ name }, { path, decoder, decode, meter }) => {
    const url = new URL(path, name);
    if (!rm.active) throw new Unreachable('it is down');
    const isActive = url.hostname === rm.active;
    const info = { clusterInfo: { id: rm.active.charCodeAt(0), haState: isActive ? 'ACTIVE' : 'STANDBY' } };
    if (!isActive && path !== '/info') throw new Standby(undefined);
    const answer = path === '/info' ? info : answerTo(url);
    const rows = (answer.apps?.app ?? answer.beans ?? []).length;
    const openMs = rm.slowness * (3 + rows / 4);
    rm.requests.push({ path, rows, openMs });
    await pause(openMs);
    meter?.(openMs);
    return decode && answer.beans && rows < 300
      ? decode(chunked(JSON.stringify(answer)), decoder)
      : decoder.finish(answer);
  });
  onTestFinished(() => void vi.restoreAllMocks());
  return rm;
}
