import { identityOf } from './delta.js';

type Fields = Record<string, unknown>;

/** Reuses every part of an older snapshot that a newer one repeats, so that keeping both costs only the difference. */
export class Sharer {
  /** How many objects the results do not share: a measure of the memory that they add. */
  fresh = 0;

  /** Equal to `after`, which is left as it is. */
  share<Value>(before: unknown, after: Value): Value {
    if (before === after || typeof after !== 'object' || after === null) return after;
    const isList = Array.isArray(after);
    const old = typeof before === 'object' && before !== null && Array.isArray(before) === isList ? before : undefined;
    const shared = isList
      ? this.#shareList((old ?? []) as unknown[], after)
      : this.#shareFields((old ?? {}) as Fields, after as Fields);
    if (shared !== before) this.fresh++;
    return shared as Value;
  }

  #shareList(before: unknown[], after: unknown[]): unknown[] {
    let places: Map<unknown, unknown> | undefined;
    let isSame = before.length === after.length;
    const shared = after.map((item, index) => {
      let old = before[index];
      if (identityOf(old) !== identityOf(item)) {
        places ??= new Map(before.map((each) => [identityOf(each), each]));
        old = places.get(identityOf(item));
      }
      const kept = this.share(old, item);
      isSame &&= kept === before[index];
      return kept;
    });
    return isSame ? before : shared;
  }

  #shareFields(before: Fields, after: Fields): Fields {
    let isSame = true;
    let count = 0;
    let copy: Fields | undefined;
    for (const key in after) {
      const [old, value] = [before[key], after[key]];
      const kept = this.share(old, value);
      isSame &&= kept === old;
      count++;
      if (kept === value) continue;
      copy ??= { ...after };
      copy[key] = kept;
    }
    for (const _ in before) count--;
    return isSame && count === 0 ? before : (copy ?? after);
  }
}
