import { type App, completedAsFailed, FINAL_STATES, isFinished } from '../../../core/model/apps/app.js';
import { batchOfList, type EndedBatch, type EndedListener } from '../../../core/model/apps/ended.js';
import { type AppCounts, countEnded } from '../../../core/model/cluster/queue.js';
import { type Figure, toFigure } from '../../../core/model/cluster/resources.js';
import type { Problem } from '../../../core/model/snapshot.js';
import { messageOf } from '../../../core/util/errors.js';
import type { Readings } from '../../../yarn/assemble/readings.js';
import { appsDecoder } from '../decode/apps.js';
import { flag } from '../decode/values.js';
import { APP_FILTER_KEY } from '../endpoints.js';
import { Refusal } from '../http/faults.js';
import { readSetting } from '../setup.js';
import type { RmClock } from './rm-clock.js';
import type { Send, Watch } from './want.js';

/** Follows the apps that end, by asking only for those that ended since the last time. */

/** An app's end is stamped before the RM has stored it, and so before it is listed. */
const OVERLAP_MS = 5000;
/** The RM gives a master that has unregistered this long to exit. */
const LONGEST_EXIT_MS = 600_000;

const LONGEST_QUIET_MS = 10_000;
const USUAL_MEMORY = 1000;
const MEMORY_KEY = 'yarn.resourcemanager.max-completed-applications';

export async function listApps(
  send: Send,
  query: string,
  { meter }: Watch,
  signal?: AbortSignal,
  decoder = () => appsDecoder(false),
): Promise<App[]> {
  const ask = async (path: string): Promise<App[]> => (await send({ path, decoder: decoder(), meter, signal })).apps;
  // 2.9 knows the parameter but not these values.
  return ask(`/apps?${query}&deSelects=resourceInfo,timeouts`).catch((error) =>
    error instanceof Refusal && error.status === 400 ? ask(`/apps?${query}`) : Promise.reject(error),
  );
}

/** A gateway may drop the query, so the answer is filtered again. */
export async function listEnded(
  send: Send,
  since: number,
  watch: Watch,
  signal?: AbortSignal,
  raw = false,
): Promise<App[]> {
  const query = `states=${FINAL_STATES.join(',')}&finishedTimeBegin=${Math.max(1, Math.floor(since))}`;
  const apps = await listApps(send, query, watch, signal, () => appsDecoder(raw));
  return apps.filter((app) => isFinished(app) && !(Date.parse(app.finishedAt ?? '') < Math.floor(since)));
}

/** What the RM had said of itself before its ended apps were asked for. */
export interface RmCounts {
  /** Its counters began then. */
  activeSince: number;
  counts: AppCounts | undefined;
}

export function countsOf({ info, summary }: Readings): RmCounts {
  return { activeSince: Number(info?.id) || 1, counts: summary?.apps };
}

export class EndedApps {
  /** Jobs that the RM counts as completed although they reported failure. Null until it is known. */
  failedJobs: Figure = null;
  /** Why the last poll failed. */
  problem: Problem | undefined;
  readonly #listeners = new Set<EndedListener>();
  readonly #madeAt = Date.now();
  /** Where the next query begins, and up to when the listeners have been told. Both are on the RM's clock. */
  #since: number | undefined;
  #toldUpTo: number | undefined;
  /** The figures of the apps that the next answer may repeat. */
  #told = new Map<string, Figure>();
  #counted = new Set<string>();
  #endedCount: Figure | undefined;
  #countMovedAt = 0;
  #polling: Promise<App[]> | undefined;
  /** How many ended apps the RM remembers. Undefined until it is asked. */
  #memory: Figure | undefined;
  /** Whether the RM keeps the apps of other users from the caller. Undefined until that is known. */
  #hidesApps: boolean | undefined;
  #checkedCount = 0;

  constructor(
    private readonly send: Send,
    private readonly clock: RmClock,
  ) {}

  listen(listener: EndedListener, since?: number): () => void {
    this.#listeners.add(listener);
    if (since !== undefined) [this.#since, this.#toldUpTo] = [since - OVERLAP_MS, since];
    return () => this.#listeners.delete(listener);
  }

  /** Another RM has taken over, and counts from zero. */
  restart(): void {
    [this.failedJobs, this.#memory, this.#hidesApps, this.#checkedCount] = [null, undefined, undefined, 0];
  }

  /** Whether the RM's counts say that there is no news. A refused app is in no count, so that holds only for a while. */
  isQuiet({ counts }: RmCounts): boolean {
    const count = counts && countEnded(counts);
    if (count !== this.#endedCount) [this.#endedCount, this.#countMovedAt] = [count, this.clock.now];
    const askedAt = this.#toldUpTo ?? 0;
    return (
      count != null &&
      !this.problem &&
      this.#told.size === 0 &&
      askedAt > this.#countMovedAt + OVERLAP_MS &&
      this.clock.now - askedAt < LONGEST_QUIET_MS
    );
  }

  /** Resolves to the apps that have ended lately. A caller that comes while it is under way shares it. */
  poll(rm: RmCounts, watch: Watch): Promise<App[]> {
    this.#polling ??= this.#poll(rm, watch)
      .then(
        (apps) => {
          this.problem = undefined;
          return apps;
        },
        (error) => {
          this.problem = { part: 'ended apps', message: messageOf(error), isFailure: true };
          throw error;
        },
      )
      .finally(() => {
        this.#polling = undefined;
      });
    return this.#polling;
  }

  async #poll(rm: RmCounts, watch: Watch): Promise<App[]> {
    const isFirst = this.failedJobs === null;
    this.#since ??= Math.min(this.clock.now, this.#madeAt + this.clock.offsetMs);
    if (isFirst) await this.#countFailed(rm, watch);
    if (isFirst && this.#listeners.size === 0) return [];
    const askedAt = this.clock.now;
    // A time that an earlier watch left may lie ahead of this clock.
    const since = Math.min(this.#since, askedAt);
    const from = Math.min(this.#toldUpTo ?? since, askedAt);
    const apps = await listEnded(this.send, since, watch);
    const batch = this.#listeners.size > 0 ? await this.#batchOf(apps, from, askedAt, rm, watch) : undefined;
    const failed = apps
      .filter((app) => completedAsFailed(app) && Date.parse(app.finishedAt ?? '') >= rm.activeSince)
      .map((app) => app.id);
    this.failedJobs = (this.failedJobs ?? 0) + failed.filter((id) => !this.#counted.has(id)).length;
    this.#counted = new Set(failed);
    // An app's use grows until its last container has gone, so it is asked for again until then.
    const exiting = apps
      .filter((app) => app.allocated.containers)
      .map((app) => Date.parse(app.finishedAt ?? '') || askedAt);
    this.#since = Math.max(
      since,
      askedAt - LONGEST_EXIT_MS,
      exiting.reduce((a, b) => Math.min(a, b), askedAt - OVERLAP_MS),
    );
    const news = apps.filter(({ id, memoryMBSeconds }) => this.#told.get(id) !== memoryMBSeconds);
    this.#told = new Map(apps.map(({ id, memoryMBSeconds }) => [id, memoryMBSeconds]));
    this.#toldUpTo = askedAt;
    if (batch) for (const listener of this.#listeners) listener({ ...batch, apps: news });
    return apps;
  }

  async readSince(since: number, rm: RmCounts, watch: Watch, signal?: AbortSignal): Promise<EndedBatch> {
    const askedAt = this.clock.now;
    return this.#batchOf(await listEnded(this.send, since, watch, signal), since, askedAt, rm, watch);
  }

  async #countFailed({ activeSince, counts }: RmCounts, watch: Watch): Promise<void> {
    const query = `states=FINISHED&finalStatus=FAILED&finishedTimeBegin=${activeSince}`;
    const failed = counts?.completed === 0 ? [] : (await listApps(this.send, query, watch)).filter(completedAsFailed);
    this.#counted = new Set(failed.map((app) => app.id));
    this.failedJobs = failed.length;
  }

  async #batchOf(apps: App[], from: number, to: number, rm: RmCounts, watch: Watch): Promise<EndedBatch> {
    const batch = await this.#vouchedFor(apps, from, to, rm, watch);
    this.#hidesApps ??= await this.#findHidden(rm, watch);
    return this.#hidesApps
      ? { ...batch, doubt: `the RM lists only the apps that this user may view (${APP_FILTER_KEY})` }
      : batch;
  }

  /** Undefined while all that the RM counts is listed, since that may change with the next user's app. */
  async #findHidden({ counts, activeSince }: RmCounts, watch: Watch): Promise<boolean | undefined> {
    const counted = counts && countEnded(counts);
    // Looking costs the whole list, so it is done again only when that has doubled.
    if (!counted || counted < 2 * this.#checkedCount) return undefined;
    this.#checkedCount = counted;
    const setting = await readSetting(this.send, APP_FILTER_KEY);
    if (setting !== undefined && !flag(setting)) return false;
    const listed = await listEnded(this.send, activeSince, watch);
    if (listed.length < Math.min(counted, this.#memory ?? USUAL_MEMORY)) return true;
    return listed.some(({ user }) => user !== listed[0]?.user) ? false : undefined;
  }

  /** The RM forgets apps in the order in which they ended, so none is missing while it remembers an older one. */
  async #vouchedFor(apps: App[], from: number, to: number, rm: RmCounts, watch: Watch): Promise<EndedBatch> {
    if (this.#memory === undefined && apps.length > 0)
      this.#memory = toFigure(await readSetting(this.send, MEMORY_KEY));
    const hasRoom = apps.length === 0 || apps.length < (this.#memory ?? 0);
    if (hasRoom && from >= rm.activeSince) return { from, to, apps };
    const query = `states=${FINAL_STATES.join(',')}&finishedTimeEnd=${Math.floor(from)}&limit=1`;
    const older = from > 1 ? await listApps(this.send, query, watch) : [];
    // Apps that it recovered at a restart are forgotten in the order of their ids instead.
    if ((hasRoom || from >= rm.activeSince) && older.some((app) => Date.parse(app.finishedAt ?? '') <= from))
      return { from, to, apps };
    const counted = rm.counts ? countEnded(rm.counts) : null;
    // Refused and recovered apps are listed and not counted, so a full list is whole only if the two agree.
    const isDoubtful = !hasRoom && this.#memory !== null && counted !== apps.length;
    const whole = batchOfList(apps, isDoubtful ? null : counted, rm.activeSince, to);
    if (whole.from <= from) return { from, to, apps };
    return from > 1 ? { ...whole, missedSince: from } : whole;
  }
}
