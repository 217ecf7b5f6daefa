// Holds the scheduler's answer against the apps and the nodes, which ought to hold the same.

import { type Figure, type Load, sumLoads } from '../../core/model/cluster/resources.js';
import type { AsOf, Problem } from '../../core/model/snapshot.js';
import { groupBy, haveSameItems, sumBy } from '../../core/util/collections.js';
import { formatExactMemory } from '../../core/util/units.js';
import type { Readings } from './readings.js';

/** Longer than a container takes to be released, or two answers of one round are apart. */
const EXPLAINED_MS = 20_000;
const MOST_NAMED = 5;

/** Two figures that ought to be equal. */
interface Difference {
  key: string;
  sides: [number, number];
  /** Other answers show that the cluster stood still meanwhile, so age cannot explain it. */
  isCertain: boolean;
  /** What the scheduler's answer is held against. */
  part: 'apps' | 'nodes';
}

function allocatedIn(load: Record<string, Load> | undefined): Figure {
  return load ? sumLoads(Object.values(load)).allocated.memoryMB : null;
}

function difference(key: string, part: 'apps' | 'nodes', [a, b]: [Figure, Figure], isCertain: boolean): Difference[] {
  if (a === null || b === null || a === b) return [];
  return [{ key, sides: [a, b], part, isCertain }];
}

function problemOf({ key, part, sides }: Difference): Problem {
  const [told, held] = sides.map(formatExactMemory);
  const message =
    part === 'apps'
      ? `the scheduler has ${told} allocated in ${key}, and its listed apps hold ${held}`
      : `the queues have ${told} allocated, and the nodes ${held}`;
  return { part, message, isDifference: true };
}

function differences({ gauges, scheduler, apps, nodes }: Readings): Difference[] {
  const appsByQueue = apps && groupBy(apps, (app) => app.queue);
  const leaves = (scheduler?.queues ?? [])
    .filter(({ leaf }) => leaf)
    .map(({ path, load }) => ({
      path,
      told: allocatedIn(load),
      measured: allocatedIn(gauges?.queues.get(path)?.load),
      listed: appsByQueue ? sumLoads(appsByQueue.get(path) ?? []).allocated.memoryMB : null,
    }));
  // JMX is up to ten seconds older, so where it agrees with the scheduler, nothing has moved.
  const isStill = leaves.every(({ told, measured }) => told === measured);
  const inService = nodes?.filter(({ state }) => state === 'RUNNING' || state === 'DECOMMISSIONING');
  const onNodes = inService ? sumBy(inService, ({ allocated }) => allocated.memoryMB ?? 0) : null;
  const inQueues = allocatedIn(scheduler?.queues[0]?.load);
  return [
    ...leaves.flatMap(({ path, told, listed }) => difference(path, 'apps', [told, listed], isStill)),
    ...difference(
      'nodes',
      'nodes',
      [inQueues, onNodes],
      isStill && leaves.every(({ told, listed }) => told === listed),
    ),
  ];
}

/** On a busy cluster the answers always differ a little. It is a fault when both stand still and do not meet. */
export class SumCheck {
  /** Since when each side of a difference has had its value. */
  #known = new Map<string, { sides: number[]; since: number[] }>();
  #problems: Problem[] = [];
  #last: { inputs: unknown[]; found: Difference[] } | undefined;

  check(readings: Readings, asOf: AsOf, isBetweenSweeps = false): Problem[] {
    const { gauges, scheduler, apps, nodes } = readings;
    // Rows that were read between two sweeps are of other moments, and prove nothing.
    const inputs = isBetweenSweeps ? [scheduler, asOf.apps, nodes] : [gauges, scheduler, apps, nodes];
    const isFirst = this.#last === undefined;
    if (!this.#last || !haveSameItems(inputs, this.#last.inputs)) this.#last = { inputs, found: differences(readings) };
    else if (isBetweenSweeps) return this.#problems;
    const before = this.#known;
    this.#known = new Map();
    const lasting = this.#last.found.filter(({ key, sides, part, isCertain }) => {
      const readAt = [asOf.limits, asOf[part]].map((time) => Date.parse(time ?? ''));
      const [oldest, newest] = [Math.min(...readAt), Math.max(...readAt)];
      const earlier = before.get(key);
      // A watched RM is judged by what lasts, since its parts are not read together.
      const start = isFirst && isCertain ? Number.NEGATIVE_INFINITY : newest;
      const since = sides.map((side, place) =>
        earlier?.sides[place] === side ? (earlier.since[place] ?? start) : start,
      );
      this.#known.set(key, { sides, since });
      return oldest - Math.max(...since) > EXPLAINED_MS;
    });
    this.#problems = lasting.slice(0, MOST_NAMED).map(problemOf);
    return this.#problems;
  }
}
