// The live apps: the last sweep of all, kept up to date by reading those that came, went or are on the screen.

import { type App, findInOrder, isFinished, LIVE_STATES, placeInOrder } from '../../../core/model/apps/app.js';
import { appsByQueue } from '../../../core/model/cluster/tallies.js';
import { isWithin, parentOf } from '../../../core/model/cluster/tree.js';
import type { Reread } from '../../../core/model/snapshot.js';
import type { VisibleRows } from '../../../core/model/sources/source.js';
import { areAppsAlike } from '../../../core/model/sources/steady.js';
import { groupBy, sumBy } from '../../../core/util/collections.js';
import { reusing } from '../../../core/util/reusing.js';
import { isoTime } from '../../../core/util/units.js';
import type { Readings } from '../../../yarn/assemble/readings.js';
import { appPath } from '../actions.js';
import { type AppList, appDecoder, appsDecoder } from '../decode/apps.js';
import type { Decoder } from '../decode/json-stream.js';
import { needsAppDetail } from '../endpoints.js';
import { unlessRefused } from '../http/faults.js';
import { listApps } from './ended-apps.js';
import type { RmClock } from './rm-clock.js';
import type { Send, Watch } from './want.js';

/** Covers what the clocks may differ by unnoticed, and has a new app read again until its master has had time to start. */
const OVERLAP_MS = 6000;
/** Each costs a request, so the rows beside the selected one take turns. */
const ROWS_A_PASS = 6;
const QUEUES_A_PASS = 3;
/** The leaves of a parent with up to so many apps are read together. */
const MOST_APPS_A_PARENT = 400;

/** Oldest first. */
function rereadsOf(part: Reread['part'], times: { name: string; at: number }[]): Reread[] {
  return [...groupBy(times, ({ at }) => at)]
    .sort(([a], [b]) => a - b)
    .map(([at, rows]) => ({ part, at: isoTime(at), names: rows.map(({ name }) => name) }));
}

export class AppStore {
  #all: App[] = [];
  /** Whether `#all` has been handed out, and so may no longer be changed. */
  #isShared = true;
  #sweptAt = 0;
  #listedAt = 0;
  /** The rows that were read after the last sweep. An app that has gone is null. */
  readonly #newer = new Map<string, { name: string; at: number; app: App | null }>();
  readonly #byQueue = appsByQueue();
  /** When the apps of each of these queues were last read together. */
  readonly #queuesReadAt = new Map<string, number>();

  constructor(
    private readonly send: Send,
    private readonly clock: RmClock,
    private readonly raw: boolean,
  ) {}

  /** Oldest first. It is the same list for as long as no app has changed. */
  get all(): App[] {
    this.#isShared = true;
    return this.#all;
  }

  readAt(id: string): number {
    return this.#newer.get(id)?.at ?? this.#sweptAt;
  }

  /** A sweep takes seconds, and what was read meanwhile is newer than it. */
  noteSweep(swept: App[], askedAt: number): void {
    [this.#all, this.#isShared, this.#sweptAt] = [swept, true, askedAt];
    this.#listedAt = Math.max(this.#listedAt, askedAt);
    this.#queuesReadAt.clear();
    for (const [id, { at, app }] of this.#newer)
      if (at > askedAt) this.#set(id, app);
      else this.#newer.delete(id);
  }

  put(apps: readonly App[], askedAt: number): void {
    if (askedAt <= this.#sweptAt) return;
    for (const read of apps) {
      const app = isFinished(read) ? null : read;
      this.#newer.set(read.id, { name: read.id, at: askedAt, app });
      this.#set(read.id, app);
    }
  }

  /** An app that only runs on is no news. It keeps its row and that row's age, and so costs the frame nothing. */
  #isNews(app: App): boolean {
    return app.state !== 'RUNNING' || Boolean(app.asks?.length) || !areAppsAlike(app, findInOrder(this.#all, app.id));
  }

  #set(id: string, app: App | null): void {
    const place = placeInOrder(this.#all, id);
    const known = this.#all[place]?.id === id ? this.#all[place] : undefined;
    if (app ? reusing(known, app) === known : !known) return;
    if (this.#isShared) [this.#all, this.#isShared] = [[...this.#all], false];
    if (app && known) this.#all[place] = app;
    else if (app) this.#all.splice(place, 0, app);
    else this.#all.splice(place, 1);
  }

  /** The rows that were read after the last sweep, and the queues whose apps were read after `confirmedAt`. */
  describe(confirmedAt: number): Reread[] {
    const queues = [...this.#queuesReadAt].flatMap(([name, at]) => (at > confirmedAt ? { name, at } : []));
    const apps = [...this.#newer.values()].filter(({ app }) => app);
    return [...rereadsOf('gauges', queues), ...rereadsOf('apps', apps)];
  }

  async readNew(readings: Readings, watch: Watch): Promise<App[]> {
    const askedAt = Date.now();
    const since = Math.round(this.#listedAt + this.clock.offsetMs) - OVERLAP_MS;
    const apps = await this.#readSome(`startedTimeBegin=${since}`, readings, watch);
    this.#listedAt = Math.max(this.#listedAt, askedAt);
    return apps;
  }

  /**
   * Reads the apps of the leaves on the screen, a few queues in turn. What `queue=` matches differs by version,
   * so an app that does not come is left as it was.
   */
  async readQueues(visible: readonly string[], readings: Readings, watch: Watch): Promise<void> {
    const own = this.#byQueue(this.all).groups;
    const leaves = visible.filter((path) => own.has(path));
    const groups = new Map<string, string[]>();
    for (const [parent, paths] of groupBy(leaves, (path) => parentOf(path) ?? path)) {
      const count = sumBy(own.keys(), (path) => (isWithin(path, parent) && own.get(path)?.length) || 0);
      if (count <= MOST_APPS_A_PARENT) groups.set(parent, paths);
      else for (const path of paths) groups.set(path, [path]);
    }
    const readAt = ([first = '']: string[]): number => this.#queuesReadAt.get(first) ?? 0;
    for (const path of this.#queuesReadAt.keys()) if (!leaves.includes(path)) this.#queuesReadAt.delete(path);
    for (const [top, paths] of [...groups].sort(([, a], [, b]) => readAt(a) - readAt(b)).slice(0, QUEUES_A_PASS)) {
      const askedAt = Date.now();
      const apps = await this.#readSome(`queue=${encodeURIComponent(top)}`, readings, watch).catch(unlessRefused);
      for (const path of apps?.length ? paths : []) this.#queuesReadAt.set(path, askedAt);
    }
  }

  async readRows({ apps = [], selectedApp }: VisibleRows, watch: Watch): Promise<void> {
    const askedAt = Date.now();
    const others = apps.filter((id) => id !== selectedApp).sort((a, b) => this.readAt(a) - this.readAt(b));
    for (const id of [...(selectedApp ? [selectedApp] : []), ...others.slice(0, ROWS_A_PASS)]) {
      // One that the RM refuses keeps its age, until a sweep no longer lists it.
      const detail = await this.send({ path: appPath(id), decoder: appDecoder(this.raw), ...watch }).catch(
        unlessRefused,
      );
      if (detail) this.put([detail.app], askedAt);
    }
  }

  async #readSome(filter: string, readings: Readings, watch: Watch): Promise<App[]> {
    const askedAt = Date.now();
    const query = `states=${LIVE_STATES}&${filter}`;
    const decoder = (): Decoder<AppList> => appsDecoder(this.raw, this.#all);
    const apps = needsAppDetail(readings)
      ? (await this.send({ path: `/apps?${query}`, decoder: decoder(), ...watch })).apps
      : await listApps(this.send, query, watch, undefined, decoder);
    this.put(
      apps.filter((app) => this.#isNews(app)),
      askedAt,
    );
    return apps;
  }
}
