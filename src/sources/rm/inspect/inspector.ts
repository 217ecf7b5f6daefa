import type { App } from '../../../core/model/apps/app.js';
import { type Logs, masterOf } from '../../../core/model/apps/containers.js';
import type { Records } from '../../../core/model/apps/records.js';
import type { Source } from '../../../core/model/sources/source.js';
import { readContainer, wholeText } from '../../../diagnose/failure/passages.js';
import { frameworkOf } from '../../../diagnose/frameworks/all.js';
import type { AskJob } from '../../../diagnose/frameworks/framework.js';
import type { Connection } from '../connection.js';
import type { Meter } from '../http/transport.js';
import { readAppDetail } from './app-detail.js';
import { aggregatedContainers, appContainers, findContainer, nodeContents } from './containers.js';
import { type Asker, runFigures, withRecord } from './figures.js';
import { LogReader } from './logs.js';
import { jobProgress } from './progress.js';
import type { Servers } from './servers.js';

/** `meter` is told of the requests that the RM serves. */
export function rmInspector(
  connection: Connection,
  servers: Servers,
  meter: Meter,
): Required<Pick<Source, 'logs' | 'records' | 'nodeContents'>> {
  const reader = new LogReader(servers);
  const pages: Asker['pages'] = new Map();
  const asker = async (signal?: AbortSignal): Promise<Asker> => ({
    servers,
    rm: await connection.address(),
    watch: { meter, signal },
    pages,
    stored: (app) => storedRecord(app, signal),
  });
  const masterLog = async ({ id }: App, signal?: AbortSignal): Promise<string> => {
    const detail = await readAppDetail(servers, id, false, signal);
    const master = masterOf(detail, detail.attempts?.at(-1));
    return master ? wholeText(await readContainer(logs, master, signal)) : '';
  };
  // One answer asks about a run several times, and its log is large.
  let last: { id: string; ask: AskJob } | undefined;
  const storedRecord = async (app: App, signal?: AbortSignal): Promise<AskJob> => {
    if (last?.id === app.id) return last.ask;
    const ask = await (await import('./hdfs-events.js')).eventsInHdfs(
      servers,
      app,
      () => masterLog(app, signal).catch(() => ''),
      signal,
    );
    last = { id: app.id, ask };
    return ask;
  };
  const masterFiles = async ({ id }: App, signal?: AbortSignal): Promise<string[]> => {
    const detail = await readAppDetail(servers, id, false, signal);
    const master = masterOf(detail, detail.attempts?.at(-1));
    return master ? (await reader.list(master, signal)).files.map(({ name }) => name) : [];
  };
  const logs: Logs = {
    containers: (detail, attempt, signal) => appContainers(servers, detail, attempt, signal),
    findContainer: (detail, id, signal) => findContainer(servers, reader, detail, id, signal),
    aggregatedContainers: (appId, signal) => aggregatedContainers(servers, appId, signal),
    logFiles: (container, signal) => reader.list(container, signal),
    readLog: (range, take, signal) => reader.read(range, take, signal),
  };
  const records: Records = {
    figures: async (app, wantsRemarks, signal) => runFigures(await asker(signal), app, wantsRemarks),
    async settings(app, signal) {
      const { readSettings } = frameworkOf(app);
      return readSettings ? withRecord(await asker(signal), app, readSettings) : {};
    },
    async hiddenFailure(app, signal) {
      const { readHiddenFailure } = frameworkOf(app);
      return readHiddenFailure ? withRecord(await asker(signal), app, readHiddenFailure) : null;
    },
    progress: async (app, signal) =>
      jobProgress(servers, await connection.address(), app, () => masterFiles(app, signal), { meter, signal }),
  };
  return { logs, records, nodeContents: (node, signal) => nodeContents(servers, node, signal) };
}
