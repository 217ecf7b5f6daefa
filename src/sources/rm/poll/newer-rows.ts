import { isDeepStrictEqual } from 'node:util';

/** Rows that were read after the last sweep of their whole part. Null is a row that has gone. */
export class NewerRows<Row> {
  readonly #rows = new Map<string, { at: number; row: Row | null; given: Row | null }>();
  #sweptAt = 0;
  /** Grows only when a row differs, so that all that is made from the rows can be kept until then. */
  version = 0;

  /** `swept` is the row as the sweep gave it. */
  put(name: string, row: Row | null, at: number, swept: Row | undefined): void {
    if (at <= this.#sweptAt) return;
    const known = this.#rows.get(name);
    const before = known ? known.row : (swept ?? null);
    // An answer that repeats the last hands over the same objects.
    const isSame = known?.given === row || isDeepStrictEqual(before, row);
    if (!isSame) this.version++;
    this.#rows.set(name, { at, row: isSame ? before : row, given: row });
  }

  /** A sweep takes seconds, and what was read meanwhile is newer than it. */
  noteSweep(askedAt: number): void {
    this.#sweptAt = askedAt;
    for (const [name, { at }] of this.#rows) {
      if (at > askedAt) continue;
      this.#rows.delete(name);
      this.version++;
    }
  }

  readAt(name: string): number {
    return this.#rows.get(name)?.at ?? this.#sweptAt;
  }

  get rows(): [string, Row | null][] {
    return [...this.#rows].map(([name, { row }]) => [name, row]);
  }
}
