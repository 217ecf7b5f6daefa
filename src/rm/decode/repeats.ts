import { type Decoder, decodeStream } from './json-stream.js';

/** The RM caches JMX for ten seconds, so most answers repeat the one before. Comparing bytes is far cheaper than decoding them. */
export class Repeats<Result> {
  #last: { bytes: Buffer; result: Result } | undefined;

  /** As `decodeStream`, but a repeated answer gives the very same result as before. */
  async decode(body: AsyncIterable<Buffer>, decoder: Decoder<Result>): Promise<Result> {
    const last = this.#last;
    const known = last?.bytes ?? Buffer.alloc(0);
    const chunks = body[Symbol.asyncIterator]();
    let matched = 0;
    let next = await chunks.next();
    for (
      ;
      !next.done && next.value.equals(known.subarray(matched, matched + next.value.length));
      next = await chunks.next()
    )
      matched += next.value.length;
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
    this.#last = { bytes: Buffer.concat(seen), result };
    return result;
  }
}
