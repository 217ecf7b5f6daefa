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
  let low = 0;
  let high = claims.reduce((most, { weight }) => (weight > 0 ? Math.max(most, total / weight) : most), 0);
  for (let round = 0; round < 48; round++) {
    const middle = (low + high) / 2;
    if (givenAt(middle) < total) low = middle;
    else high = middle;
  }
  return claims.map((claim) => shareAt(high, claim));
}
