import type { Snapshot } from '../../../core/model/snapshot.js';
import type { Part } from '../../../core/model/sources/source.js';
import { getOrAdd } from '../../../core/util/collections.js';
import { messageOf } from '../../../core/util/errors.js';
import { isoTime } from '../../../core/util/units.js';
import { federatedAssembler } from '../../../yarn/assemble/federation.js';
import type { GaugeReading, Readings } from '../../../yarn/assemble/readings.js';
import { areAppsCached, hasLabels } from '../../../yarn/assemble/witness.js';
import type { Address } from '../address.js';
import type { Connection } from '../connection.js';
import { hasLabelsDecoder } from '../decode/jmx.js';
import { type Decode, FEW_BEANS_BYTES, skippingRepeatedAnswers, skippingRepeatedItems } from '../decode/repeats.js';
import { askEndpoint, type Endpoint, type EndpointName, INFO, JMX, PARTITION_BEANS_PATH } from '../endpoints.js';
import { Refusal, Standby, Unreachable } from '../http/faults.js';
import { Answers } from './answers.js';
import { EndedApps } from './ended-apps.js';
import { EvidenceReader } from './evidence.js';
import { pausingIfLarge, readGlimpse } from './glimpse.js';
import { RmClock } from './rm-clock.js';
import { Tracker } from './tracker.js';
import type { Send, Watch } from './want.js';

export interface ReaderOptions {
  raw: boolean;
  insecure: boolean;
  parts: readonly Part[];
  subCluster?: string;
}

/** Labels and settings change only when an administrator acts. */
export const SETTINGS_EVERY_MS = 120_000;

/** The Date header has whole seconds, and `yarn.apps.cache.expire` is 30 s unless it is set. */
const CACHE_LAG_MS = { least: 1000, most: 65_000 };

const submittedIn = ({ gauges }: Readings): number => gauges?.queues.get('root')?.counters.apps.submitted ?? 0;

/** Reads the endpoints of the active RM, and makes snapshots of their latest answers. */
export class Reader {
  readonly clock = new RmClock();
  readonly evidence: EvidenceReader;
  readonly ended: EndedApps;
  answers = new Answers();
  tracker: Tracker;
  /** Why the RM cannot be read. What was read before stays, marked. */
  stale: string | undefined;
  /** Set for the first read, if a screen would rather have some queues than wait for all. */
  onGlimpse: (() => void) | undefined;
  /** Grows with each whole answer, and each failure to get one. */
  version = 0;
  readonly #assemble: ReturnType<typeof federatedAssembler>;
  readonly #tooShort = new Set<Endpoint>();
  readonly #underWay = new Map<Endpoint, Promise<boolean>>();
  #decodes: Partial<Record<EndpointName, Decode<Readings>>> = {};
  /** The first queues, while the beans of all are being read for the first time. */
  #glimpse: GaugeReading | undefined;
  #identity: string | undefined;
  /** The RM that the readings are of. The connection may already have moved on to another. */
  #address: Address | undefined;

  constructor(
    private readonly connection: Connection,
    readonly options: ReaderOptions,
  ) {
    this.#assemble = federatedAssembler(options);
    this.evidence = new EvidenceReader(this.send);
    this.ended = new EndedApps(this.send, this.clock);
    this.tracker = new Tracker(this, this.answers);
  }

  readonly send: Send = (call) => this.connection.call(call, this.#address);

  get hasQueues(): boolean {
    const { gauges, scheduler, subSchedulers } = this.answers.readings;
    return Boolean(gauges ?? scheduler ?? subSchedulers);
  }

  /** Finds the active RM. Resolves to true if it is new or has restarted, when all that was read is dropped. */
  async connect(): Promise<boolean> {
    const { address, info, infoProblem } = await this.connection.findActive();
    const identity = `${address.name} ${info?.id ?? this.answers.readings.info?.id}`;
    const isNew = identity !== this.#identity;
    if (isNew) {
      this.#identity = identity;
      this.#address = address;
      this.answers = new Answers();
      this.tracker = new Tracker(this, this.answers);
      this.ended.restart();
    }
    if (infoProblem) this.answers.fail(INFO, infoProblem);
    else this.answers.accept(INFO, { info }, Date.now());
    this.stale = undefined;
    return isNew;
  }

  /** From now on, what an answer repeats is not decoded again. A single read would only pay for that. */
  expectRepeats(sweepsSeldom: boolean): void {
    this.#decodes = {
      jmx: skippingRepeatedAnswers(sweepsSeldom ? FEW_BEANS_BYTES : undefined),
      scheduler: skippingRepeatedItems(),
    };
  }

  /** Resolves to whether the RM answered, and rejects if the RM has gone. A caller that comes meanwhile shares it. */
  read(endpoint: Endpoint, watch: Watch): Promise<boolean> {
    return getOrAdd(this.#underWay, endpoint, () =>
      this.#read(endpoint, watch).finally(() => {
        this.#underWay.delete(endpoint);
        if (endpoint === JMX) [this.#glimpse, this.onGlimpse] = [undefined, undefined];
        if (endpoint.part) this.version++;
      }),
    );
  }

  async readOptional(endpoint: Endpoint, { meter }: Watch): Promise<boolean> {
    const { answers } = this;
    const { name, path, decoder } = endpoint;
    if (Date.now() - answers.readAt(name) < (endpoint.everyMs ?? SETTINGS_EVERY_MS) / 2) return true;
    // A switch that has no default in the RM's configuration is off while it is unset.
    const ifRefused = (error: unknown): Readings =>
      error instanceof Refusal && error.isUnsetProperty ? (endpoint.ifUnset ?? {}) : {};
    answers.accept(endpoint, await this.send({ path, decoder: decoder(false), meter }).catch(ifRefused), Date.now());
    return true;
  }

  snapshot(): Snapshot {
    const { answers, clock, tracker } = this;
    const name = this.#address?.name ?? this.connection.name;
    const stale = this.stale ?? (answers.queueFailure && `${name} ${answers.queueFailure}`);
    const glimpse = this.hasQueues ? undefined : this.#glimpse;
    const readings = {
      ...tracker.readings,
      ...(glimpse && { gauges: glimpse }),
      evidence: this.evidence.found,
      completedAsFailed: answers.readings.completedAsFailed ?? this.ended.failedJobs,
    };
    return this.#assemble(readings, {
      time: isoTime(Date.now()),
      ...tracker.times,
      source: {
        kind: 'rm',
        name,
        ...(stale && { stale }),
        ...(this.options.insecure && { insecure: true }),
        ...(clock.offsetMs !== 0 && { clockOffsetMs: clock.offsetMs }),
      },
      problems: [
        ...(this.stale ? [{ part: 'rm', message: this.stale }] : []),
        ...(glimpse ? [{ part: 'jmx', message: 'only the first queues have been read so far' }] : []),
        ...answers.problems,
        ...(this.ended.problem && !this.stale ? [this.ended.problem] : []),
        ...clock.problems,
      ],
    });
  }

  async #read(endpoint: Endpoint, watch: Watch): Promise<boolean> {
    const { answers, tracker } = this;
    const { readings } = answers;
    // A Router has no queue beans.
    if (endpoint === JMX && readings.info?.subClusters) return true;
    try {
      if (endpoint === JMX) await this.#lookForLabels(watch);
      const askedAt = Date.now();
      let answeredAt = Number.NaN;
      const onDate = (date: number): void => {
        answeredAt = date;
        this.clock.note(date, askedAt, 'header');
      };
      const mayGlimpse = endpoint === JMX && this.onGlimpse && !hasLabels(readings);
      const decode = mayGlimpse
        ? pausingIfLarge<Readings>(() => this.#showGlimpse(watch))
        : this.#decodes[endpoint.name];
      const reading = await askEndpoint(endpoint, readings, this.#tooShort, (path) =>
        this.send({ path, decoder: endpoint.decoder(this.options.raw, tracker.readings), decode, ...watch, onDate }),
      );
      const readAt = reading.rmTime ? this.#timeOfApps(reading.rmTime, askedAt, answeredAt) : askedAt;
      // An RM that has just stepped down still serves JMX, all zeros. Counters never fall otherwise.
      if (reading.gauges && submittedIn(reading) < submittedIn(readings)) await this.#confirmSameRm();
      answers.accept(endpoint, reading, readAt);
      tracker.noteSweep(endpoint, readAt);
      return true;
    } catch (error) {
      // Only if the same RM is still active is this one endpoint's fault.
      if (!(error instanceof Refusal) || error.status === 401 || error.status >= 502) await this.#confirmSameRm();
      const isRedirect = error instanceof Standby;
      answers.fail(
        endpoint,
        isRedirect ? 'redirected elsewhere, although this RM is the active one' : messageOf(error),
        endpoint === JMX && error instanceof Refusal && [403, 404].includes(error.status),
      );
      return false;
    }
  }

  async #showGlimpse(watch: Watch): Promise<void> {
    this.#glimpse = await readGlimpse(this.send, watch).catch(() => undefined);
    if (this.#glimpse) this.onGlimpse?.();
  }

  /** When the RM made a list of apps, on this machine's clock. One that comes from its cache says nothing of its clock. */
  #timeOfApps(rmTime: number, askedAt: number, answeredAt: number): number {
    const { readings } = this.answers;
    const lagMs = answeredAt - rmTime;
    const hasLagged =
      lagMs > CACHE_LAG_MS.least + (Date.now() - askedAt) && (readings.cachesApps || lagMs < CACHE_LAG_MS.most);
    readings.haveAppsLagged ||= hasLagged;
    if (hasLagged && areAppsCached(readings)) return askedAt - lagMs;
    this.clock.note(rmTime, askedAt, 'apps');
    return askedAt;
  }

  /** Labels decide how much of JMX and of the apps is asked for, and this is far quicker than the scheduler's answer. */
  async #lookForLabels({ meter }: Watch): Promise<void> {
    const { readings } = this.answers;
    readings.hasLabelBeans ??= await this.send({ path: PARTITION_BEANS_PATH, decoder: hasLabelsDecoder, meter });
  }

  async #confirmSameRm(): Promise<void> {
    const name = this.#address?.name;
    const { address } = await this.connection.findActive();
    if (address.name !== name) throw new Unreachable(`${name} has gone; moving to ${address.name}`);
  }
}
