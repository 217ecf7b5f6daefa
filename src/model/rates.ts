import type { Snapshot } from './snapshot.js';
import { mapSource, type Source } from './source.js';

const WINDOW_MS = 60_000;
/** JMX is cached for 10 s, so a shorter span would show its steps as bursts. */
const SHORTEST_RM_SPAN_MS = 20_000;

interface Sample {
  at: number;
  clusterId: string | null;
  /** Only queues that have lost a container, which on most clusters are few. */
  preempted: Map<string, number>;
}

function sampleOf(snapshot: Snapshot, at: number): Sample {
  const preempted = new Map<string, number>();
  for (const queue of snapshot.queues ?? []) {
    if (queue.preempted.containers) preempted.set(queue.path, queue.preempted.containers);
  }
  return { at, clusterId: snapshot.cluster.id, preempted };
}

function hasReset(before: Sample, now: Sample): boolean {
  if (before.clusterId !== now.clusterId || now.at < before.at) return true;
  return [...before.preempted].some(([path, count]) => (now.preempted.get(path) ?? 0) < count);
}

/** Fills in `preemptedPerMinute`. Rates start again whenever the counters do. */
export function withRates(source: Source): Source {
  let samples: Sample[] = [];
  return mapSource(source, (snapshot) => {
    const { queues, asOf } = snapshot;
    if (!asOf.gauges || queues?.[0]?.preempted.containers == null) return snapshot;
    const now = sampleOf(snapshot, Date.parse(asOf.gauges));
    const last = samples.at(-1);
    if (last && hasReset(last, now)) samples = [];
    if (samples.at(-1)?.at === now.at) samples.pop();
    samples.push(now);
    while (now.at - (samples[1]?.at ?? now.at) >= WINDOW_MS) samples.shift();

    const [base = now] = samples;
    const span = now.at - base.at;
    if (span < (snapshot.source.kind === 'rm' ? SHORTEST_RM_SPAN_MS : 1)) return snapshot;
    return {
      ...snapshot,
      queues: queues.map((queue) => {
        const { containers } = queue.preempted;
        if (containers === null) return queue;
        const grown = containers - (base.preempted.get(queue.path) ?? 0);
        return { ...queue, preemptedPerMinute: Math.round((grown * 600_000) / span) / 10 };
      }),
    };
  });
}
