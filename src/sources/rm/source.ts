import type { App } from '../../core/model/apps/app.js';
import type { EndedBatch } from '../../core/model/apps/ended.js';
import { shortName } from '../../core/model/cluster/tree.js';
import { isBefore } from '../../core/model/cluster/versions.js';
import type { Snapshot } from '../../core/model/snapshot.js';
import { Feed } from '../../core/model/sources/feed.js';
import type { Part, Source } from '../../core/model/sources/source.js';
import { withFullQueuePaths } from '../../yarn/assemble/assemble.js';
import { inSubCluster } from '../../yarn/assemble/federation.js';
import { rmActions } from './actions.js';
import type { Address } from './address.js';
import { Connection } from './connection.js';
import { Standby, Unreachable } from './http/faults.js';
import type { HttpSettings } from './http/settings.js';
import { readAppDetail } from './inspect/app-detail.js';
import { rmInspector } from './inspect/inspector.js';
import { Servers } from './inspect/servers.js';
import { withForgotten } from './inspect/timeline.js';
import { countsOf, listEnded } from './poll/ended-apps.js';
import { Poller } from './poll/poller.js';
import { Reader } from './poll/reader.js';
import type { Send } from './poll/want.js';
import { readSetup } from './setup.js';

export interface RmOptions extends HttpSettings {
  raw: boolean;
  parts: readonly Part[];
  subCluster?: string;
  delaySeconds: number;
  progressive: boolean;
  readsAllAlike?: boolean;
  allowActions: boolean;
}

const RECENTLY_MS = 24 * 3_600_000;

/** A snapshot is of no use without queue figures, or, if those were not asked for, without any part that was. */
function checkUseful(snapshot: Snapshot, parts: readonly Part[]): void {
  if (snapshot.source.stale) throw new Unreachable(snapshot.source.stale);
  if (snapshot.subClusters || parts.some((part) => snapshot[part] !== null)) return;
  if (parts.length === 0 && snapshot.cluster.apps.submitted !== null) return;
  throw new Error(
    `${snapshot.source.name} gives no ${parts.join(' or ') || 'figures'}. ${snapshot.problems.map(({ part, message }) => `${part}: ${message}`).join('. ')}`,
  );
}

export function rmSource(addresses: readonly Address[], options: RmOptions): Source {
  const connection = new Connection(addresses, options);
  const reader = new Reader(connection, {
    raw: options.raw,
    insecure: options.insecure ?? false,
    parts: options.parts,
    subCluster: options.subCluster,
  });
  const poller = new Poller(reader, options);
  const feed: Feed = new Feed(() => poller.start((snapshot) => feed.publish(snapshot)));
  const resolved = (apps: App[]): App[] =>
    withFullQueuePaths(
      inSubCluster(apps, options.subCluster),
      reader.answers.readings.scheduler?.queues ?? reader.snapshot().queues ?? [],
    );
  const withPaths = (batch: EndedBatch): EndedBatch =>
    batch.apps.length > 0 ? { ...batch, apps: resolved(batch.apps) } : batch;
  // Without a poll going on, nothing else would notice that another RM has taken over.
  const query: Send = (call) =>
    connection.call({ ...call, meter: poller.charge }).catch(async (error) => {
      if (addresses.length === 1 && !(error instanceof Standby)) throw error;
      if (call.signal?.aborted || !(error instanceof Standby || error instanceof Unreachable)) throw error;
      return connection.call({ ...call, meter: poller.charge }, (await connection.findActive()).address);
    });
  const servers = new Servers(connection, query);
  const actions = rmActions(connection, () => reader.snapshot().scheduler);
  // Before 3.3 Capacity knows a leaf by its short name only. No field tells, and a write is never tried twice.
  const move = (id: string, queue: string): Promise<string> => {
    const { scheduler, cluster } = reader.snapshot();
    return actions.move(id, scheduler === 'capacity' && isBefore(cluster.version, 3, 3) ? shortName(queue) : queue);
  };
  return {
    subscribe: feed.subscribe,
    polling: poller,
    actions: options.allowActions ? { ...actions, move } : undefined,
    async read() {
      const snapshot = await poller.readAll();
      checkUseful(snapshot, options.parts);
      return snapshot;
    },
    investigation: {
      want: (ids) => reader.evidence.want(ids),
      async read() {
        await reader.evidence.read({}, false).catch(() => undefined);
        return reader.snapshot();
      },
    },
    ...rmInspector(connection, servers, poller.charge),
    setup: async (signal) => ({ ...(await readSetup(query, await connection.address(), signal)), ca: options.ca }),
    async appDetail(id, signal) {
      const detail = await readAppDetail(servers, id, options.raw, signal);
      return { ...detail, app: resolved([detail.app])[0] ?? detail.app };
    },
    finishedApps: async (signal) =>
      resolved(await listEnded(query, reader.clock.now - RECENTLY_MS, {}, signal, options.raw)),
    watchEnded: (listener, since) => reader.ended.listen((batch) => listener(withPaths(batch)), since),
    async *endedSince(since, signal) {
      const batch = await reader.ended.readSince(
        since,
        countsOf(reader.answers.readings),
        { meter: poller.charge },
        signal,
      );
      yield withPaths(await withForgotten(servers, batch, since, signal));
    },
    close() {
      feed.close();
      connection.close();
    },
  };
}
