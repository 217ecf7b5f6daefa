// The beans of thousands of queues take a second to read. A screen is first given those that fill its first page.

import { parentOf } from '../../../core/model/cluster/tree.js';
import { compareNaturally } from '../../../core/util/collections.js';
import type { GaugeReading } from '../../../yarn/assemble/readings.js';
import { jmxDecoder } from '../decode/jmx.js';
import { decodeStream } from '../decode/json-stream.js';
import { type Decode, FEW_BEANS_BYTES } from '../decode/repeats.js';
import { beansPath, NOT_IN_A_QUERY } from './counter-store.js';
import type { Send, Watch } from './want.js';

const FIRST_BRANCHES = 2;

/** Decodes as usual, but if the answer turns out large, it first waits for `meanwhile`. */
export function pausingIfLarge<Result>(meanwhile: () => Promise<void>): Decode<Result> {
  async function* paused(body: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    const held: Buffer[] = [];
    let size = 0;
    for await (const chunk of body) {
      held.push(chunk);
      size += chunk.length;
      if (size <= FEW_BEANS_BYTES) continue;
      if (size - chunk.length <= FEW_BEANS_BYTES) await meanwhile();
      yield* held.splice(0);
    }
    yield* held;
  }
  return (body, decoder) => decodeStream(paused(body), decoder);
}

/** The top of the tree, and all below its first branches. Undefined if those may be most of the tree. */
export async function readGlimpse(send: Send, { meter }: Watch): Promise<GaugeReading | undefined> {
  // One decoder gathers the beans of all the answers.
  const decoder = jmxDecoder(false);
  const gather = async (paths: string[]): Promise<GaugeReading> => {
    await Promise.all(paths.map((path) => send({ path, decoder, meter })));
    return { ...decoder.finish({ beans: [] }), users: null };
  };
  const top = await gather([beansPath('root.*'), beansPath('root')]);
  const branches = [...top.queues.keys()].filter((path) => parentOf(path) === 'root').sort(compareNaturally);
  if (branches.length < 2 * FIRST_BRANCHES) return undefined;
  const first = branches.slice(0, FIRST_BRANCHES).filter((path) => !NOT_IN_A_QUERY.test(path));
  return gather(first.map((path) => `${beansPath(`${path}.*`)},*`));
}
