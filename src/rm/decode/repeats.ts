/** Two ways of not decoding what the answer before already said. Each gives what `decodeStream` would. */
import { type Decoder, decodeStream } from './json-stream.js';

/** Decodes one endpoint's answers, one after another. */
export type Decode<Result> = (body: AsyncIterable<Buffer>, decoder: Decoder<Result>) => Promise<Result>;

/** For JMX, which the RM caches for ten seconds. A repeated answer gives the very same result as before. */
export function skippingRepeatedAnswers<Result>(): Decode<Result> {
  let last: { bytes: Buffer; result: Result } | undefined;
  return async (body, decoder) => {
    const known = last?.bytes ?? Buffer.alloc(0);
    const chunks = body[Symbol.asyncIterator]();
    let matched = 0;
    let next = await chunks.next();
    while (!next.done && next.value.equals(known.subarray(matched, matched + next.value.length))) {
      matched += next.value.length;
      next = await chunks.next();
    }
    if (last && next.done && matched === known.length) return last.result;

    const seen = matched > 0 ? [known.subarray(0, matched)] : [];
    const whole = async function* (): AsyncGenerator<Buffer> {
      yield* seen.slice();
      for (; !next.done; next = await chunks.next()) {
        seen.push(next.value);
        yield next.value;
      }
    };
    const result = await decodeStream(whole(), decoder);
    last = { bytes: Buffer.concat(seen), result };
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
