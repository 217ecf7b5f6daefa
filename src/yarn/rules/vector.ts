import { amountOf, type Resources } from '../../core/model/cluster/resources.js';

/** Resources as the rules count them: memory, vcores, and then the custom resources. */
export type Vector = [memoryMB: number, vcores: number, ...custom: number[]];

/** The names of a vector's places. */
export type Dimensions = readonly string[];

export function vectorOf(dimensions: Dimensions, amount: (name: string, index: number) => number): Vector {
  const result: Vector = [amount(dimensions[0] as string, 0), amount(dimensions[1] as string, 1)];
  for (let index = 2; index < dimensions.length; index++) result.push(amount(dimensions[index] as string, index));
  return result;
}

export function mapVector(vector: Vector, change: (amount: number, index: number) => number): Vector {
  // The simulator's hottest line, and a literal is much cheaper than `map`.
  const result: Vector = [change(vector[0], 0), change(vector[1], 1)];
  for (let index = 2; index < vector.length; index++) result.push(change(at(vector, index), index));
  return result;
}

export function at(vector: Vector, index: number): number {
  return vector[index] as number;
}

export function addTo(target: Vector, amounts: Vector, times = 1): void {
  for (let index = 0; index < target.length; index++) (target[index] as number) += at(amounts, index) * times;
}

export function lowerTo(target: Vector, amounts: Vector): void {
  for (let index = 0; index < target.length; index++) target[index] = Math.min(at(target, index), at(amounts, index));
}

/** Whether `size`, on top of `used` if given, stays within `limit` in the first `compared` resources. */
export function fits(size: Vector, limit: Vector, compared: number, used?: Vector): boolean {
  for (let index = 0; index < compared; index++) {
    if (at(size, index) > 0 && at(size, index) + (used ? at(used, index) : 0) > at(limit, index)) return false;
  }
  return true;
}

/** The largest fraction of `total` in the first `compared` resources. */
export function dominantShare(amounts: Vector, total: Vector, compared: number): number {
  let share = 0;
  for (let index = 0; index < compared; index++) {
    if (at(total, index) > 0) share = Math.max(share, at(amounts, index) / at(total, index));
  }
  return share;
}

export function toResources([memoryMB, vcores, ...rest]: Vector, dimensions: Dimensions): Resources {
  if (rest.length === 0) return { memoryMB, vcores };
  return { memoryMB, vcores, custom: Object.fromEntries(rest.map((amount, index) => [dimensions[index + 2], amount])) };
}

export function toResourceMap(vector: Vector, dimensions: Dimensions): Record<string, number> {
  return Object.fromEntries(dimensions.map((name, index) => [name, at(vector, index)]));
}

/** An amount that is unknown counts as none. */
export function toVector(resources: Resources, dimensions: Dimensions): Vector {
  const result: Vector = [resources.memoryMB ?? 0, resources.vcores ?? 0];
  for (let index = 2; index < dimensions.length; index++)
    result.push(amountOf(resources, dimensions[index] as string) ?? 0);
  return result;
}

/** Rounds down, but not for the last bit of a product such as 0.7 x 100. */
export function wholeAmount(amount: number): number {
  return Math.floor(amount + 1e-6);
}
