/** Remembers the last call. Arguments are compared by identity, which suits immutable snapshots. */
export function memoize<Args extends unknown[], Result>(compute: (...args: Args) => Result): (...args: Args) => Result {
  let last: { args: Args; result: Result } | undefined;
  return (...args) => {
    if (!last || args.some((arg, index) => arg !== last?.args[index])) last = { args, result: compute(...args) };
    return last.result;
  };
}

interface Store<Key, Value> {
  get(key: Key): Value | undefined;
  set(key: Key, value: Value): unknown;
}

export function getOrAdd<Key, Value>(map: Store<Key, Value>, key: Key, create: () => Value): Value {
  let value = map.get(key);
  if (value === undefined) {
    value = create();
    map.set(key, value);
  }
  return value;
}

/** Until V8 has optimised it, `for…of` makes an object for each step. The helpers that walk whole clusters avoid that. */
const listOf = <Item>(items: Iterable<Item>): readonly Item[] => (Array.isArray(items) ? items : [...items]);

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  listOf(items).forEach((item) => {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  });
  return groups;
}

export function mapValues<From, To, Key extends string = string>(
  record: Record<Key, From>,
  change: (value: From, key: Key) => To,
): Record<Key, To> {
  // The copy already owns each key, so even one called `__proto__` is assigned like any other.
  const result = { ...record } as Record<Key, unknown>;
  for (const key in record) result[key] = change(record[key], key);
  return result as Record<Key, To>;
}

export function sumBy<Item>(items: Iterable<Item>, amountOf: (item: Item) => number): number {
  return listOf(items).reduce((sum: number, item) => sum + amountOf(item), 0);
}

export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** Sorts as people count, so that `worker-2` comes before `worker-10`. */
export function naturalKey(text: string): string {
  return text.replace(/\d+/g, (digits) => digits.padStart(13, '0'));
}

export const compareNaturally = (a: string, b: string): number => compareText(naturalKey(a), naturalKey(b));

/** The place of the first item that has `reached` something, in a list in which all later ones have too. */
export function firstPlace<Item>(items: readonly Item[], reached: (item: Item) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (reached(items[middle] as Item)) high = middle;
    else low = middle + 1;
  }
  return low;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}

type Named = { path?: unknown; id?: unknown; name?: unknown };

/** What makes an item of a list the same item as before. */
export function identityOf(item: unknown): unknown {
  return typeof item === 'object' && item !== null
    ? ((item as Named).path ?? (item as Named).id ?? (item as Named).name)
    : undefined;
}

/** Looks up a name that came from outside. A plain `record[name]` would find `constructor` in any object. */
export function entryOf<Value>(record: Readonly<Record<string, Value>> | undefined, name: string): Value | undefined {
  return record && Object.hasOwn(record, name) ? record[name] : undefined;
}

/** Remembers a result for as long as the object that it was made from lives. */
export function cachedBy<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const results = new WeakMap<Key, Value>();
  return (key) => getOrAdd(results, key, () => compute(key));
}

export function maxBy<Item>(items: Iterable<Item>, amountOf: (item: Item) => number): Item | undefined {
  let [best, most]: [Item | undefined, number] = [undefined, Number.NEGATIVE_INFINITY];
  for (const item of items) {
    const amount = amountOf(item);
    if (amount > most) [best, most] = [item, amount];
  }
  return best;
}

/** By nearest rank. Null for no values. */
export function medianAndP95(values: readonly number[]): { median: number | null; p95: number | null } {
  const sorted = Float64Array.from(values).sort();
  const at = (fraction: number): number | null => sorted[Math.ceil(fraction * sorted.length) - 1] ?? null;
  return { median: at(0.5), p95: at(0.95) };
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function haveSameItems(a: readonly unknown[], b: readonly unknown[]): boolean {
  return a.length === b.length && a.every((item, place) => item === b[place]);
}

/** Null unless some value is known. */
export function highest(values: readonly (number | null)[]): number | null {
  return maxBy(values, (value) => value ?? Number.NEGATIVE_INFINITY) ?? null;
}

export function medianOf(values: readonly (number | null)[]): number | null {
  return medianAndP95(values.filter((value) => value !== null)).median;
}
