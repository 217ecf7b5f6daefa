import type { EndedBatch } from '../../core/model/apps/ended.js';
import type { ClusterEvent } from '../../core/model/results/events.js';
import type { Snapshot } from '../../core/model/snapshot.js';
import { mapSource, type Source } from '../../core/model/sources/source.js';
import { filteredFrom, wholeOf } from '../../core/model/whole.js';
import { eventDetector } from './events.js';
import { Sharer } from './sharing.js';
import { frameWeigher, sharesEnough } from './weights.js';

/** Half an hour at the usual pace. */
const MAX_FRAMES = 900;
/** Objects that old frames do not share with the present: about 15 MB. A large, busy cluster reaches this first. */
const MAX_OBJECTS = 120_000;
export const MAX_EVENTS = 2000;

function partsRead(snapshot: Snapshot | undefined): number {
  const { gauges, limits, apps, nodes } = snapshot?.asOf ?? {};
  return [gauges, limits, apps, nodes].filter(Boolean).length;
}

/** Keeps a bounded past of a source in memory, and the events that it shows. */
export function withHistory(source: Source): Source {
  const frames: Snapshot[] = [];
  /** For each frame, what it adds to the one before. */
  const weights: number[] = [];
  let weight = 0;
  let origin: Snapshot | undefined;
  let events: ClusterEvent[] = [];
  const weigh = frameWeigher();
  const detect = eventDetector();
  const ended: EndedBatch[] = [];
  source.watchEnded?.((batch) => ended.push(batch));
  /** It waits for the first frame to be drawn. */
  const prepend = async (): Promise<void> => {
    const earlier = (await source.earlier?.()) ?? [];
    frames.unshift(...earlier);
    weights.unshift(...earlier.map(() => 0));
  };
  const remember = (latest: Snapshot): Snapshot => {
    // The frames of a start, while the parts are still coming in, are no past worth returning to.
    if (frames.length === 1 && partsRead(latest) > partsRead(frames[0])) {
      frames.pop();
      weight -= weights.pop() ?? 0;
    }
    const sharer = new Sharer();
    const isKeptAsItIs = sharesEnough(latest);
    const shared = frames.length > 0 && !isKeptAsItIs ? sharer.share(frames.at(-1), latest, origin) : latest;
    const snapshot = wholeOf(latest) === latest ? shared : filteredFrom(latest, shared);
    origin = latest;
    if (frames.length === 0 && source.earlier) setTimeout(prepend, 100).unref();
    frames.push(snapshot);
    const added = isKeptAsItIs ? weigh(latest) : sharer.fresh;
    weights.push(added);
    weight += added;
    while (frames.length > MAX_FRAMES || (weight > MAX_OBJECTS && frames.length > 2)) {
      frames.shift();
      weight -= weights.shift() ?? 0;
    }
    const news = detect(snapshot, ended.splice(0));
    if (news.length > 0) events = [...events, ...news].slice(-MAX_EVENTS);
    return snapshot;
  };
  return { ...mapSource(source, remember), history: { frames: () => frames, events: () => events } };
}
