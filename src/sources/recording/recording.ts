import { closeSync, openSync } from 'node:fs';
import { type App, appsById } from '../../core/model/apps/app.js';
import type { EndedBatch } from '../../core/model/apps/ended.js';
import { rmTimeOf, type Snapshot } from '../../core/model/snapshot.js';
import type { TimelineCell } from '../../core/model/sources/source.js';
import { maxBy } from '../../core/util/collections.js';
import { isoTime } from '../../core/util/units.js';
import type { Block } from '../history/capacity.js';
import { endOfBlock } from './blocks.js';
import { type Patch, patch, patchInPlace } from './delta.js';
import { FIRST_LINE, type StoredHeader } from './format.js';
import { FrameFile } from './frame-file.js';
import { CLOCK_SLACK_MS } from './recorder.js';

export interface Frame {
  header: StoredHeader;
  snapshot: Snapshot;
}

/** A recording, open for reading. Damage is passed over, and noted in `damage` as it is met. */
export class Recording {
  readonly first: Frame;
  /** The header of the last frame. */
  readonly end: StoredHeader;
  readonly damage = new Set<string>();
  readonly #descriptor: number;
  readonly #file: FrameFile;
  /** Every frame's true time, kept only for a file in which a wrong clock has left them out of order. */
  readonly #unordered: { time: number; offset: number }[] | undefined;
  /** The earliest time of any frame. */
  readonly startTime: number;

  constructor(readonly name: string) {
    this.#descriptor = openSync(name, 'r');
    try {
      this.#file = new FrameFile(this.#descriptor, name);
      const start = this.#file.from(0);
      const first = this.#firstReadable(start);
      const end = this.#file.before(this.#file.size);
      if (!first || !end) throw new Error(`${name} holds no whole frame`);
      this.first = first;
      this.end = end;
      const last = this.#lastReadable(end);
      const isStuck = last.header.offset === end.offset && last.header.time !== end.time;
      this.end = isStuck ? last.header : end;
      this.#unordered = end.isUnordered || isStuck ? this.#index() : undefined;
      this.startTime =
        this.#unordered?.reduce((least, { time }) => Math.min(least, time), this.end.time) ?? first.header.time;
      if (first.header.offset > FIRST_LINE.length)
        this.damage.add(`${name} is damaged at its start: frames before ${first.snapshot.time} are lost`);
      if (end.end < this.#file.size)
        this.damage.add(`${name} ends in an incomplete or damaged frame after ${isoTime(end.time)}`);
    } catch (error) {
      closeSync(this.#descriptor);
      throw error;
    }
  }

  /** An incomplete last frame is not counted, since a file that is being written has one. */
  get hasLostFrames(): boolean {
    return [...this.damage].some((message) => message.endsWith(' lost'));
  }

  /** The frame that was showing at `time`: the last readable one that is no later. */
  at(time: number): Frame {
    return this.#lastReadable(this.#headerAt(time));
  }

  previous(frame: Frame): Frame {
    return this.#lastReadable(this.#file.before(frame.header.offset));
  }

  next(frame: Frame, apply = patch): Frame | undefined {
    const header = this.#file.after(frame.header);
    if (!header) return undefined;
    const isAdjacent = header.offset === frame.header.end;
    const following = isAdjacent ? this.#decode(header, frame, apply) : undefined;
    if (following) return following;
    const resumed = this.#firstReadable(header);
    this.damage.add(
      `${this.name} is damaged: the frames after ${frame.snapshot.time}${resumed ? ` and before ${resumed.snapshot.time}` : ''} are lost`,
    );
    return resumed;
  }

  /** The frames from the one that was showing at `from`. Each is made of the one before, so none may be kept. */
  *skim(from: number, to: number): Generator<Frame> {
    let frame: Frame | undefined = structuredClone(this.at(from));
    for (; frame && frame.header.time <= to; frame = this.next(frame, patchInPlace)) yield frame;
  }

  /** The same, with a block in place of the frames that it sums. */
  *skimSums(from: number, to: number): Generator<Snapshot | Block> {
    let frame: Frame | undefined = structuredClone(this.at(from));
    let lookAt = from;
    while (frame && frame.header.time <= to) {
      let { header } = frame;
      if (header.time >= lookAt) {
        for (let found = this.#blockFrom(header, to); found; found = this.#blockFrom(header, to)) {
          yield found.block;
          header = found.next;
        }
        lookAt = endOfBlock(header.time);
        if (header !== frame.header) frame = structuredClone(this.#lastReadable(header));
      }
      yield frame.snapshot;
      frame = this.next(frame, patchInPlace);
    }
  }

  /** Mean pending memory and preemptions in each of `count` equal spans, from headers alone. */
  cells(count: number): TimelineCell[] {
    const start = this.#headerAt(this.startTime) ?? this.first.header;
    const edges = Array.from(
      { length: count + 1 },
      (_, index) => this.#headerAt(start.time + ((this.end.time - start.time) * index) / count) ?? start,
    );
    return edges.slice(1).map((to, index) => {
      const from = edges[index] ?? start;
      // A span in which no frame falls lies between that frame and the next.
      const until = to.offset === from.offset ? this.#file.after(from) : to;
      if (!until || until.knownSeconds === from.knownSeconds) return { pendingMB: null, preempted: null };
      return {
        pendingMB: (until.pendingMBSeconds - from.pendingMBSeconds) / (until.knownSeconds - from.knownSeconds),
        preempted: to.preempted - from.preempted,
      };
    });
  }

  endedAt({ header }: Frame): EndedBatch[] {
    return this.#file.outcomes(header) ?? [];
  }

  /**
   * The outcomes in the frames from `since` on. Where frames hold none, as in format 1, an app that leaves the list
   * is given as it was last seen, in a batch that vouches for no time.
   */
  *ended(since?: number): Generator<EndedBatch> {
    let frame: Frame | undefined;
    let listed: App[] = [];
    for (const header of this.#headers(since)) {
      const stored = this.#file.outcomes(header);
      if (stored) yield* stored;
      if (header.hasOutcomes && listed.length === 0) continue;
      frame = this.#step(header, frame);
      const { apps } = frame.snapshot;
      const time = rmTimeOf(frame.snapshot);
      const present = appsById(apps ?? listed);
      const gone = listed.filter(
        ({ id }) => !present.has(id) && !stored?.some((batch) => appsById(batch.apps).has(id)),
      );
      yield { from: time, to: time, apps: gone.map((app) => ({ ...app, finishedAt: isoTime(time) })) };
      listed = header.hasOutcomes ? [] : (apps ?? listed);
    }
  }

  close(): void {
    closeSync(this.#descriptor);
  }

  #decode(header: StoredHeader, previous?: Frame, apply = patch): Frame | undefined {
    const content = this.#file.content(header);
    if (content === undefined || (header.keyDistance > 0 && !previous)) return undefined;
    const snapshot = (header.keyDistance === 0 ? content : apply(previous?.snapshot, content as Patch)) as Snapshot;
    // After a frame from the future, format 1 repeats that frame's time in every header.
    const time = Date.parse(snapshot.time);
    return { header: header.time - time > CLOCK_SLACK_MS ? { ...header, time } : header, snapshot };
  }

  /** The block that begins at a frame and ends by `to`, and the frame at which it ends. */
  #blockFrom(first: StoredHeader, to: number): { block: Block; next: StoredHeader } | undefined {
    const last = this.#unordered ? undefined : this.#file.atTime(endOfBlock(first.time) - 1);
    const next = last && this.#file.at(last.end);
    const block = next && next.time <= to ? this.#file.outcomes(next)?.at(-1)?.block : undefined;
    return next && block && Date.parse(block.time) === first.time ? { block, next } : undefined;
  }

  #headerAt(wanted: number): StoredHeader | undefined {
    if (!this.#unordered) return this.#file.atTime(wanted);
    const found = maxBy(this.#unordered.toReversed(), ({ time }) => (time <= wanted ? time : Number.NEGATIVE_INFINITY));
    return found && this.#file.at(found.offset);
  }

  #index(): { time: number; offset: number }[] {
    const index = [];
    let frame: Frame | undefined;
    let before: StoredHeader | undefined;
    for (const header of this.#headers(undefined)) {
      frame = header.time === before?.time ? this.#step(header, frame) : undefined;
      index.push({ time: (frame?.header ?? header).time, offset: header.offset });
      before = header;
    }
    return index;
  }

  *#headers(since: number | undefined): Generator<StoredHeader> {
    const start = since === undefined || this.#unordered ? undefined : this.#file.atTime(since);
    for (let header = start ?? this.#file.from(0); header; header = this.#file.after(header)) yield header;
  }

  /** The frame of `header`, or the last readable one before it. It is quick if `previous` is the one just before. */
  #step(header: StoredHeader, previous: Frame | undefined): Frame {
    return (previous?.header.end === header.offset && this.#decode(header, previous)) || this.#lastReadable(header);
  }

  #firstReadable(start: StoredHeader | undefined): Frame | undefined {
    for (let header = start; header; header = this.#file.after(header)) {
      const frame = header.keyDistance === 0 ? this.#decode(header) : undefined;
      if (frame) return frame;
    }
    return undefined;
  }

  #lastReadable(target: StoredHeader | undefined): Frame {
    for (let header = target; header; header = this.#file.before(header.offset - header.keyDistance)) {
      const key = this.#file.at(header.offset - header.keyDistance);
      let frame = key && this.#decode(key);
      if (!frame) continue;
      while (frame.header.offset < header.offset) {
        const adjacent = this.#file.at(frame.header.end);
        const following: Frame | undefined = adjacent && this.#decode(adjacent, frame, patchInPlace);
        if (!following) break;
        frame = following;
      }
      // Stepping on from a frame that damage follows notes the damage.
      if (
        frame.header.offset !== target?.offset ||
        (frame.header.end < this.end.offset && !this.#file.at(frame.header.end))
      )
        this.next(frame);
      return frame;
    }
    return this.first;
  }
}
