// Keeps a large cluster fresh between the slow sweeps of everything. The RM's totals are live and cost next to nothing,
// so they tell whether anything has moved, and whether the few apps that were read again account for it.

import { isDeepStrictEqual } from 'node:util';
import { type App, askingApps } from '../../../core/model/apps/app.js';
import { sumLoads } from '../../../core/model/cluster/resources.js';
import type { VisibleRows } from '../../../core/model/sources/source.js';
import { cachedBy, sumBy } from '../../../core/util/collections.js';
import { isoTime } from '../../../core/util/units.js';
import type { SnapshotOrigin } from '../../../yarn/assemble/assemble.js';
import type { Readings, SummaryReading } from '../../../yarn/assemble/readings.js';
import { hasLabels, witnessOf } from '../../../yarn/assemble/witness.js';
import { APPS, type Endpoint, JMX, METRICS, SCHEDULER } from '../endpoints.js';
import type { Answers } from './answers.js';
import { AppStore } from './app-store.js';
import { CounterStore } from './counter-store.js';
import { countsOf, type EndedApps } from './ended-apps.js';
import type { RmClock } from './rm-clock.js';
import type { Send, Watch } from './want.js';

/** Up to these, all can be read at the full pace. */
const MANY = { queues: 200, apps: 300, nodes: 500, young: 10 };
/** A new app is read again until its master has had time to start. */
const YOUNG_MS = 6000;
/** The RM caches a bean for ten seconds, so a counter can still move for so long after the totals have. */
const COUNTERS_LAG_MS = 14_000;

/** What the tracker needs of the reader. */
export interface TrackedRm {
  send: Send;
  clock: RmClock;
  ended: EndedApps;
  options: { raw: boolean };
  read(endpoint: Endpoint, watch: Watch): Promise<boolean>;
}

const heldMB = cachedBy((apps: readonly App[]) => sumBy(apps, ({ allocated }) => allocated.memoryMB ?? 0));

function agreesWithTotals(apps: readonly App[], { defaultLoad }: SummaryReading): boolean {
  if (heldMB(apps) !== defaultLoad?.allocated.memoryMB) return false;
  const { allocated, pending, reserved } = sumLoads(apps);
  return (
    allocated.memoryMB === defaultLoad.allocated.memoryMB &&
    allocated.containers === defaultLoad.allocated.containers &&
    pending.containers === defaultLoad.pending.containers &&
    reserved.memoryMB === defaultLoad.reserved.memoryMB
  );
}

export class Tracker {
  readonly #apps: AppStore;
  readonly #counters: CounterStore;
  #totals: Pick<SummaryReading, 'apps' | 'defaultLoad'> | undefined;
  /** When the totals, and the count of submitted apps among them, were last seen to have changed. */
  #movedAt = 0;
  #submittedAt = 0;
  /** When the queues' figures were last known to be whole. */
  #confirmedAt = 0;
  /** Set while the rows that were read do not account for the totals, so that a whole answer is needed. */
  behind: { witness: Endpoint; at: number } | undefined;

  constructor(
    private readonly rm: TrackedRm,
    private readonly answers: Answers,
  ) {
    this.#apps = new AppStore(rm.send, rm.clock, rm.options.raw);
    this.#counters = new CounterStore(rm.send, rm.options.raw);
  }

  get isLarge(): boolean {
    return this.#hasManyQueues || this.#hasManyApps || (this.answers.readings.nodes?.length ?? 0) > MANY.nodes;
  }

  /** The whole answers, with the rows that were read since in their places. */
  get readings(): Readings {
    const { readings } = this.answers;
    const { gauges, apps } = readings;
    return { ...readings, gauges: gauges && this.#counters.over(gauges), apps: apps && this.#apps.all };
  }

  get times(): Pick<SnapshotOrigin, 'asOf' | 'reread' | 'confirmedAt'> {
    const { asOf } = this.answers;
    const countersAt = Math.max(this.#counters.checkedAt, this.answers.readAt('jmx'));
    const reread = asOf.apps ? this.#apps.describe(this.#confirmedAt) : [];
    return {
      asOf: { ...asOf, gauges: asOf.gauges && isoTime(countersAt) },
      ...(reread.length > 0 && { reread }),
      ...(this.#confirmedAt > 0 && { confirmedAt: isoTime(this.#confirmedAt) }),
    };
  }

  noteSweep(endpoint: Endpoint, askedAt: number): void {
    if (endpoint === this.behind?.witness && askedAt >= this.behind.at) this.behind = undefined;
    if (endpoint === JMX) this.#counters.noteSweep(askedAt);
    if (endpoint === APPS) this.#apps.noteSweep(this.answers.readings.apps ?? [], askedAt);
  }

  /** When the oldest of the rows that are read at the full pace was read. */
  oldestOf({ selectedApp }: VisibleRows): number {
    return this.#hasManyApps && selectedApp ? this.#apps.readAt(selectedApp) : Number.POSITIVE_INFINITY;
  }

  hasMovedSince({ name }: Endpoint): boolean {
    return this.#movedAt > this.answers.readAt(name);
  }

  /** Whether some app has asked for longer than a young one does, so that fresh limits would explain something. */
  get hasLastingWait(): boolean {
    const oldAt = isoTime(this.rm.clock.now - YOUNG_MS);
    return askingApps(this.#apps.all).some(({ startedAt }) => (startedAt ?? '') < oldAt);
  }

  /** Rejects if the RM may have gone. */
  async pass(visible: VisibleRows, watch: Watch): Promise<void> {
    const askedAt = Date.now();
    // A standby's JMX is all zeros, so REST must first vouch for the host.
    await this.rm.read(METRICS, watch);
    this.#noteTotals(askedAt);
    const churnMB = await this.#readLikelyApps(visible, watch);
    const witness = witnessOf(this.readings) === 'apps' ? APPS : SCHEDULER;
    // The queues on the screen are far cheaper than a sweep, and often account for what has moved.
    if (witness === APPS && !this.#isWhole(witness))
      await this.#apps.readQueues(visible.queues ?? [], this.answers.readings, watch);
    const isWhole = this.#isWhole(witness);
    if (isWhole) this.#confirmedAt = askedAt;
    // While apps come and go, the totals and the rows are of different moments, and no sweep would make them agree.
    const isNoise = witness === APPS && this.#gapMB < churnMB;
    this.behind = isWhole || isNoise ? undefined : { witness, at: askedAt };
    const { gauges } = this.answers.readings;
    if (!gauges || !visible.queues) return;
    await this.#counters.read(visible.queues, gauges, this.#movedAt + COUNTERS_LAG_MS, watch);
  }

  get #hasManyQueues(): boolean {
    const { gauges, scheduler } = this.answers.readings;
    return (scheduler?.queues.length ?? gauges?.queues.size ?? 0) > MANY.queues;
  }

  get #hasManyApps(): boolean {
    return (this.answers.readings.apps?.length ?? 0) > MANY.apps;
  }

  #noteTotals(askedAt: number): void {
    const { readings } = this.answers;
    const totals = readings.summary && { apps: readings.summary.apps, defaultLoad: readings.summary.defaultLoad };
    // The totals leave out what is asked for under a label, so with labels they never show that all is still.
    if (!totals || hasLabels(readings) || !isDeepStrictEqual(totals, this.#totals)) this.#movedAt = askedAt;
    if (!totals || totals.apps.submitted !== this.#totals?.apps.submitted) this.#submittedAt = askedAt;
    this.#totals = totals;
  }

  get #gapMB(): number {
    const { apps = [], summary } = this.readings;
    return Math.abs(heldMB(apps) - (summary?.defaultLoad?.allocated.memoryMB ?? Number.POSITIVE_INFINITY));
  }

  /** Reads those that came or went, and those on the screen. Resolves to the memory of the young ones. */
  async #readLikelyApps(visible: VisibleRows, watch: Watch): Promise<number> {
    const { readings } = this.answers;
    const { ended } = this.rm;
    const [askedAt, counts] = [Date.now(), countsOf(readings)];
    if (!readings.apps) return 0;
    const gone = ended.isQuiet(counts) ? [] : await ended.poll(counts, watch).catch(() => []);
    if (!this.#hasManyApps) return this.rm.read(APPS, watch).then(() => 0);
    this.#apps.put(gone, askedAt);
    const young = askedAt - this.#submittedAt < YOUNG_MS ? await this.#apps.readNew(readings, watch) : [];
    await this.#apps.readRows(visible, watch);
    return young.length < MANY.young ? 0 : heldMB(young);
  }

  #isWhole(witness: Endpoint): boolean {
    const { readings } = this;
    const { apps, summary } = readings;
    if (Math.max(this.#confirmedAt, this.answers.readAt(witness.name)) >= this.#movedAt) return true;
    return witness === APPS && !hasLabels(readings) && Boolean(apps && summary && agreesWithTotals(apps, summary));
  }
}
