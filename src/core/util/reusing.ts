const ABSENT = Symbol('absent');

function isData(value: unknown): value is Record<string, unknown> {
  return Array.isArray(value) || (value != null && Object.getPrototypeOf(value) === Object.prototype);
}

/**
 * For what was just decoded and is nobody's yet. It is given the parts that `before` already has, texts included, so
 * that the copies die young and all that follows can skip them. If the two are equal, the result is `before` itself.
 */
export function reusing<Value>(before: unknown, after: Value): Value {
  if (before === after) return before as Value;
  if (typeof after !== 'object' || !isData(after) || !isData(before)) return after;
  const fields: Record<string, unknown> = after;
  let isSame = Array.isArray(before) === Array.isArray(after);
  let count = 0;
  for (const key in fields) {
    const was = Object.hasOwn(before, key) ? before[key] : ABSENT;
    if (reusing(was, fields[key]) === was) fields[key] = was;
    else isSame = false;
    count++;
  }
  return isSame && count === Object.keys(before).length ? (before as Value) : after;
}
