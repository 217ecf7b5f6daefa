// Two ways of not decoding what the answer before already said. Each gives what `decodeStream` would.

import { type Decoder, decodeStream } from './json-stream.js';

/** The beans of about 250 queues. A screen sweeps more than that so seldom that no answer repeats the last. */
export const FEW_BEANS_BYTES = 2 ** 20;

/** Decodes one endpoint's answers, one after another. */
export type Decode<Result> = (body: AsyncIterable<Buffer>, decoder: Decoder<Result>) => Promise<Result>;

/**
 * For JMX, which the RM caches for ten seconds. A repeated answer gives the very same result as before.
 * An answer of more than `mostBytes` is not kept.
 */
export function skippingRepeatedAnswers<Result>(mostBytes = Number.POSITIVE_INFINITY): Decode<Result> {
  // One buffer serves every answer. A new one each time would set off a full garbage collection.
  let store = Buffer.alloc(0);
  let last: { length: number; result: Result } | undefined;
  return async (body, decoder) => {
    const known = store.subarray(0, last?.length ?? 0);
    const chunks = body[Symbol.asyncIterator]();
    let length = 0;
    let next = await chunks.next();
    while (!next.done && next.value.equals(known.subarray(length, length + next.value.length))) {
      length += next.value.length;
      next = await chunks.next();
    }
    if (last && next.done && length === known.length) return last.result;

    last = undefined;
    const whole = async function* (): AsyncGenerator<Buffer> {
      yield known.subarray(0, length);
      for (; !next.done; next = await chunks.next()) {
        const needed = length + next.value.length;
        if (needed > store.length && needed <= mostBytes) store = Buffer.concat([store], Math.ceil(1.5 * needed));
        if (needed <= mostBytes) next.value.copy(store, length);
        length = needed;
        yield next.value;
      }
    };
    const result = await decodeStream(whole(), decoder);
    if (length <= mostBytes) last = { length, result };
    return result;
  };
}

/** For the scheduler's tree, in which most leaves stand still. It is too large to keep, so leaves are known by digest. */
export function skippingRepeatedItems<Result>(): Decode<Result> {
  let known = new Map<string, unknown>();
  return async (body, decoder) => {
    const { hash } = await import('node:crypto');
    const seen = new Map<string, unknown>();
    const recall = (text: Buffer, decode: () => unknown): unknown => {
      const digest = hash('sha256', text, 'base64');
      const item = known.get(digest) ?? decode();
      seen.set(digest, item);
      return item;
    };
    const result = await decodeStream(body, { ...decoder, recall });
    known = seen;
    return result;
  };
}
