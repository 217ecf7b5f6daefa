// Finds the server that has the record of a run, and asks it.

import { type App, isFinished } from '../../../core/model/apps/app.js';
import { NoRecord, RecordNotReady } from '../../../core/model/apps/records.js';
import type { RunFigures } from '../../../core/model/apps/run-figures.js';
import type { Figure } from '../../../core/model/cluster/resources.js';
import { count, fields, list, text } from '../../../core/model/fields.js';
import { groupBy } from '../../../core/util/collections.js';
import { messageOf } from '../../../core/util/errors.js';
import { mapFewAtOnce } from '../../../core/util/few-at-once.js';
import { frameworkOf } from '../../../diagnose/frameworks/all.js';
import type { AskJob } from '../../../diagnose/frameworks/framework.js';
import type { Address } from '../address.js';
import { Redirect, Refusal, Unreachable } from '../http/faults.js';
import type { Meter } from '../http/transport.js';
import { readAppDetail } from './app-detail.js';
import { appContainers } from './containers.js';
import { askingAt, throughProxy } from './progress.js';
import type { Servers } from './servers.js';

const MOST_NODES = 8;
const MOST_PAGES = 2000;

export interface Asker {
  servers: Servers;
  rm: Address;
  watch: { meter: Meter; signal?: AbortSignal };
  /** A record that the job has left in the cluster's file system. */
  stored(app: App): Promise<AskJob>;
  /** Where the RM has sent the askers about ended apps, since several ask about each. */
  pages: Map<string, URL>;
}

/** The RM's proxy answers for an ended app by naming its page on a history server. */
async function pageOf({ servers, rm, watch, pages }: Asker, app: App): Promise<URL | undefined> {
  if (pages.has(app.id)) return pages.get(app.id);
  const answer = await throughProxy(servers, rm, app, watch, (ask) => ask('/')).catch((error) => error);
  // An RM that does not answer says nothing of whether there is a record.
  if (answer instanceof Unreachable || (answer instanceof Refusal && answer.status >= 500)) throw answer;
  watch.signal?.throwIfAborted();
  const named = answer instanceof Redirect ? answer.target : undefined;
  const page = named && /^https?:$/.test(named.protocol) ? named : undefined;
  // A standby or a login page also redirects, and only for now.
  const isLasting = page?.pathname.includes(app.id.replace('application', '')) && !page.pathname.includes('/proxy/');
  if (page && isLasting) pages.set(app.id, page);
  if (pages.size > MOST_PAGES) pages.delete(pages.keys().next().value ?? '');
  return page;
}

/** A node publishes the peak of each container's processes only if `yarn.nodemanager.container-metrics.period-ms` is set. */
async function peakOnNodes(servers: Servers, app: App, signal?: AbortSignal): Promise<Figure> {
  const detail = await readAppDetail(servers, app.id, false, signal);
  const workers = (await appContainers(servers, detail, detail.attempts?.at(-1), signal)).containers.filter(
    ({ isMaster }) => !isMaster,
  );
  const byNode = [...groupBy(workers, ({ nodeHttpAddress }) => nodeHttpAddress ?? '')];
  if (byNode.length === 0 || byNode.length > MOST_NODES) return null;
  const peaks = await mapFewAtOnce(byNode, 4, async ([address, own]) => {
    const node = await servers.node(address);
    const jmx = { ...node, url: (path: string) => node.url(path).replace('/ws/v1/node/jmx', '/jmx') };
    const path = `/jmx?${new URLSearchParams({ qry: 'Hadoop:service=NodeManager,name=ContainerResource_*' })}`;
    const beans = await servers.json(jmx, path, { finish: (answer) => list(fields(answer).beans).map(fields) }, signal);
    return own
      .map(({ id }) => beans.find(({ name }) => text(name)?.endsWith(id)))
      .map((bean) => (count(bean?.PMemUsageMBsNumUsage) > 0 ? count(bean?.PMemUsageMBsMaxMBs) : 0));
  });
  // One container that was not measured could be the largest.
  return peaks.flat().every(Boolean) ? Math.max(...peaks.flat()) : null;
}

function whyNoRecord(app: App): string {
  if (!isFinished(app)) return 'it tells what it used only once it has ended';
  return app.state === 'FINISHED'
    ? 'it names no history server; spark.eventLog.enabled and spark.yarn.historyServer.address would give it one'
    : `its master ${app.state === 'KILLED' ? 'was killed' : 'failed'} before it could name its history server`;
}

const isUnknownThere = (error: unknown): boolean => error instanceof Refusal && error.status === 404;

/** Gives `read` the record of a run: the job's own interface while it runs, and afterwards a history server. */
export async function withRecord<Result>(
  asker: Asker,
  app: App,
  read: (ask: AskJob) => Promise<Result>,
): Promise<Result> {
  const { servers, rm, watch, stored } = asker;
  const { recordAt } = frameworkOf(app);
  if (!recordAt) throw new NoRecord('only Spark and MapReduce tell what they used');
  const page = isFinished(app) && !recordAt(app, undefined) ? await pageOf(asker, app) : undefined;
  const place = recordAt(app, page);
  if (!place) {
    const ask =
      isFinished(app) &&
      frameworkOf(app).storesEvents &&
      (await stored(app).catch((error) => (error instanceof NoRecord ? undefined : Promise.reject(error))));
    return ask ? read(ask) : Promise.reject(new NoRecord(whyNoRecord(app)));
  }
  if (place.server === 'proxy')
    return throughProxy(servers, rm, app, watch, (ask) => read((path) => ask(place.roots[0] + path)));
  let failure: unknown;
  for (const root of place.roots) {
    const server = page
      ? { name: `history server ${page.host}`, url: (path: string) => page.origin + path, infoPath: root }
      : await servers.jobHistory();
    if (!server) throw new NoRecord('the RM names no job history server');
    try {
      return await read(askingAt(servers, server, root, { signal: watch.signal }));
    } catch (error) {
      if (!isUnknownThere(error)) throw error;
      failure = error;
    }
  }
  throw new RecordNotReady(messageOf(failure));
}

export async function runFigures(asker: Asker, app: App, wantsRemarks: boolean): Promise<RunFigures> {
  const { figures } = frameworkOf(app);
  if (!figures) throw new NoRecord('only Spark and MapReduce tell what they used');
  const own = await withRecord(asker, app, (ask) => figures(ask, wantsRemarks, app));
  if (wantsRemarks || isFinished(app)) return own;
  const peakMB = await peakOnNodes(asker.servers, app, asker.watch.signal).catch(() => null);
  return {
    ...own,
    roles: own.roles.map((use) => (use.role === 'worker' && use.peakMB === null ? { ...use, peakMB } : use)),
  };
}
