import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assembler } from '../../../src/yarn/assemble/assemble.js';
import { app, assemble, gauges, load, ORIGIN, scheduler } from './readings.js';

const LEAVES = ['root.a.x', 'root.a.y', 'root.b', 'root.c'];
const treeOf = (leaves) => Object.fromEntries(['root', 'root.a', ...leaves].map((path) => [path, {}]));
const change = fc.record({
  kind: fc.constantFrom('put', 'put', 'put', 'end', 'queues', 'counters'),
  number: fc.nat(7),
  queue: fc.constantFrom(...LEAVES),
  user: fc.constantFrom('ann', 'bob', 'cy'),
  holds: fc.integer({ min: -1, max: 5 }),
});

test('a frame that is made from what changed is the frame that is made from nothing', () => {
  const holds = (changes) => {
    const next = assembler();
    let readings = { scheduler: scheduler(treeOf(LEAVES)), gauges: gauges(treeOf(LEAVES)), apps: [] };
    for (const { kind, number, queue, user, holds } of changes) {
      const id = `application_1_000${number}`;
      const others = readings.apps.filter((each) => each.id !== id);
      const put = [...others, app(queue, 0, { id, user, ...load(holds, number) })];
      const metrics = { AggregateContainersPreempted: number };
      const changed = {
        put: { apps: put.sort((a, b) => a.id.localeCompare(b.id)) },
        end: { apps: others },
        queues: { scheduler: scheduler(treeOf(LEAVES.filter((leaf) => leaf !== queue))) },
        counters: { gauges: gauges({ ...treeOf(LEAVES), root: { metrics }, [queue]: { metrics } }) },
      };
      readings = { ...readings, ...changed[kind] };
      const [made, whole] = [next(readings, ORIGIN), assemble(readings)];
      expect([made.queues, made.apps, made.cluster]).toEqual([whole.queues, whole.apps, whole.cluster]);
      const names = made.queues[0].users.map(({ name }) => name);
      expect(names).toEqual([...new Set(readings.apps.map((each) => each.user))].sort());
    }
  };
  fc.assert(fc.property(fc.array(change, { maxLength: 25, size: 'max' }), holds), { seed: 34, numRuns: 100 });
});
