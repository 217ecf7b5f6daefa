import { clamp, sumBy } from './collections.js';

export interface Claim {
  weight: number;
  min: number;
  max: number;
}

/** Divides `total` by weight within each claim's bounds. What one cannot take goes to the others. */
export function divideByWeight(total: number, claims: readonly Claim[]): number[] {
  const shareAt = (level: number, { weight, min, max }: Claim): number =>
    clamp(weight * level, Math.min(min, max), max);
  const givenAt = (level: number): number => sumBy(claims, (claim) => shareAt(level, claim));
  // What is given grows with the level, in straight lines that bend only where a claim meets a bound.
  const bends = claims.flatMap(({ weight, min, max }) =>
    weight > 0 ? [Math.min(min, max, total) / weight, Math.min(max, total) / weight] : [],
  );
  const levels = Float64Array.from([0, ...bends]).sort();
  let [low, high] = [0, levels.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (givenAt(levels[middle] ?? 0) < total) low = middle;
    else high = middle;
  }
  const [from = 0, to = 0] = [levels[low], levels[high]];
  const [least, most] = [givenAt(from), givenAt(to)];
  const level = most > least ? from + (to - from) * clamp((total - least) / (most - least), 0, 1) : to;
  return claims.map((claim) => shareAt(level, claim));
}
