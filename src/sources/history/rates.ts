import type { Queue } from '../../core/model/cluster/queue.js';
import { mapSource, type Source } from '../../core/model/sources/source.js';
import { memoize } from '../../core/util/collections.js';

const WINDOW_MS = 60_000;
/** JMX is cached for 10 s, so a shorter span would show its steps as bursts. */
const SHORTEST_RM_SPAN_MS = 20_000;

interface Sample {
  at: number;
  clusterId: string | null;
  /** Only queues that have lost a container, which on most clusters are few. */
  preempted: Map<string, number>;
}

const preemptedIn = memoize(
  (queues: Queue[]) =>
    new Map(
      queues
        .filter(({ preempted }) => preempted.containers)
        .map(({ path, preempted }) => [path, preempted.containers ?? 0]),
    ),
);

function hasReset(before: Sample, now: Sample): boolean {
  if (before.clusterId !== now.clusterId || now.at < before.at) return true;
  return [...before.preempted].some(([path, count]) => (now.preempted.get(path) ?? 0) < count);
}

interface Rated {
  input: Queue[];
  rates: string;
  output: Queue[];
}

/** A queue that comes again with the same rate gives the same object, so that all that follows can skip it. */
function withQueueRates(queues: Queue[], rates: Map<string, number>, last: Rated | undefined): Queue[] {
  const hadRates = Boolean(last?.rates);
  return queues.map((queue, place) => {
    const kept = last?.input[place] === queue ? last.output[place] : undefined;
    if (kept && !hadRates && rates.size === 0) return kept;
    if (queue.preempted.containers === null) return queue;
    const preemptedPerMinute = rates.get(queue.path) ?? 0;
    return kept?.preemptedPerMinute === preemptedPerMinute ? kept : { ...queue, preemptedPerMinute };
  });
}

/** Fills in `preemptedPerMinute`. Rates start again whenever the counters do. */
export function withRates(source: Source): Source {
  let samples: Sample[] = [];
  let rated: Rated | undefined;
  return mapSource(source, (snapshot) => {
    const { queues, asOf } = snapshot;
    if (!asOf.gauges || queues?.[0]?.preempted.containers == null) return snapshot;
    const now: Sample = {
      at: Date.parse(asOf.counters ?? asOf.gauges),
      clusterId: snapshot.cluster.id,
      preempted: preemptedIn(queues),
    };
    const last = samples.at(-1);
    if (last && hasReset(last, now)) samples = [];
    if (samples.at(-1)?.at === now.at) samples.pop();
    samples.push(now);
    while (now.at - (samples[1]?.at ?? now.at) >= WINDOW_MS) samples.shift();

    const [base = now] = samples;
    const span = now.at - base.at;
    if (span < (snapshot.source.kind === 'rm' ? SHORTEST_RM_SPAN_MS : 1)) return snapshot;
    const rates = [...now.preempted].flatMap(([path, count]): [string, number][] => {
      const grown = count - (base.preempted.get(path) ?? 0);
      return grown > 0 ? [[path, Math.round((grown * 600_000) / span) / 10]] : [];
    });
    // Most rounds change neither, and the same list lets all that follows skip its work.
    if (rated?.input !== queues || rated.rates !== String(rates))
      rated = { input: queues, rates: String(rates), output: withQueueRates(queues, new Map(rates), rated) };
    return { ...snapshot, queues: rated.output };
  });
}
