import { entryOf, mapValues } from '../../util/collections.js';

/** A measured number, or null when it is unknown or not measured. */
export type Figure = number | null;

/** A ceiling on a count; null when the source does not report it. */
export type Limit = number | 'unlimited' | null;

export interface Resources {
  memoryMB: Figure;
  vcores: Figure;
  /** Other resource types by their YARN name, such as `yarn.io/gpu`. */
  custom?: Record<string, number>;
}

export interface Usage extends Resources {
  containers: Figure;
}

export interface Load {
  /** Granted and not released. Leaves out `reserved`. */
  allocated: Usage;
  /** Asked for and not granted. */
  pending: Usage;
  /** Claims on nodes that have no room yet. These are also still pending. */
  reserved: Usage;
}

/** The name of the partition of unlabelled nodes. */
export const DEFAULT_PARTITION = '_default';

export const NO_RESOURCES: Resources = { memoryMB: 0, vcores: 0 };
export const UNKNOWN_RESOURCES: Resources = { memoryMB: null, vcores: null };
export const NO_USAGE: Usage = { memoryMB: 0, vcores: 0, containers: 0 };
export const UNKNOWN_USAGE: Usage = { memoryMB: null, vcores: null, containers: null };
export const NO_LOAD: Load = { allocated: NO_USAGE, pending: NO_USAGE, reserved: NO_USAGE };
export const UNKNOWN_LOAD: Load = { allocated: UNKNOWN_USAGE, pending: UNKNOWN_USAGE, reserved: UNKNOWN_USAGE };

export function plus(a: Figure, b: Figure): Figure {
  return a === null || b === null ? null : a + b;
}

export function minus(a: Figure, b: Figure): Figure {
  return a === null || b === null ? null : a - b;
}

/** The names that `amountOf` takes. */
export function resourceNames({ custom }: Resources): string[] {
  return ['memoryMB', 'vcores', ...Object.keys(custom ?? {})];
}

/** `name` is `memoryMB`, `vcores` or a custom resource. */
export function amountOf(resources: Resources, name: string): Figure {
  if (name === 'memoryMB' || name === 'vcores') return resources[name];
  return entryOf(resources.custom, name) ?? 0;
}

/** Applies `operation` to each resource. An amount that is unknown on either side stays unknown. */
export function combine(a: Resources, b: Resources, operation: (a: number, b: number) => number): Resources {
  const apply = (x: Figure, y: Figure): Figure => (x === null || y === null ? null : operation(x, y));
  const result: Resources = { memoryMB: apply(a.memoryMB, b.memoryMB), vcores: apply(a.vcores, b.vcores) };
  if (a.custom || b.custom) {
    const names = Object.keys({ ...a.custom, ...b.custom });
    result.custom = Object.fromEntries(
      names.map((name) => [name, operation(entryOf(a.custom, name) ?? 0, entryOf(b.custom, name) ?? 0)]),
    );
  }
  return result;
}

export function addResources(a: Resources, b: Resources): Resources {
  return combine(a, b, (x, y) => x + y);
}

export function subtractResources(a: Resources, b: Resources): Resources {
  return combine(a, b, (x, y) => x - y);
}

/** Rounds down, as the scheduler does when it turns a percentage into resources. */
export function scaleResources(resources: Resources, factor: number): Resources {
  return combine(resources, resources, (amount) => Math.floor(amount * factor));
}

/** Null when the list is empty or any member is unknown. */
export function sumResources(all: readonly (Resources | null)[]): Resources | null {
  const known = all.filter((resources) => resources !== null);
  return known.length > 0 && known.length === all.length ? known.reduce(addResources) : null;
}

/** Most queues of a large cluster are idle, so they all share one zero. */
export function usageOf({ memoryMB, vcores, custom }: Resources, containers: Figure): Usage {
  if (custom) return { memoryMB, vcores, containers, custom };
  return memoryMB === 0 && vcores === 0 && containers === 0 ? NO_USAGE : { memoryMB, vcores, containers };
}

export function resourcesOf({ containers: _, ...resources }: Usage): Resources {
  return resources;
}

export function addUsage(a: Usage, b: Usage): Usage {
  if (a === NO_USAGE) return b;
  return b === NO_USAGE ? a : usageOf(addResources(a, b), plus(a.containers, b.containers));
}

export function addLoad(a: Load, b: Load): Load {
  return {
    allocated: addUsage(a.allocated, b.allocated),
    pending: addUsage(a.pending, b.pending),
    reserved: addUsage(a.reserved, b.reserved),
  };
}

/** It makes no object for each step, since whole clusters are summed with it. */
export function sumUsage<Item>(items: readonly Item[], usageIn: (item: Item) => Usage): Usage {
  const sum: Usage = { memoryMB: 0, vcores: 0, containers: 0 };
  for (let place = 0; place < items.length; place++) {
    const usage = usageIn(items[place] as Item);
    if (usage === NO_USAGE) continue;
    if (usage.custom) return items.map(usageIn).reduce(addUsage);
    sum.memoryMB = plus(sum.memoryMB, usage.memoryMB);
    sum.vcores = plus(sum.vcores, usage.vcores);
    sum.containers = plus(sum.containers, usage.containers);
  }
  return usageOf(sum, sum.containers);
}

export function sumLoads(loads: readonly Load[]): Load {
  const only = loads[0];
  if (!only) return NO_LOAD;
  if (loads.length === 1) return { allocated: only.allocated, pending: only.pending, reserved: only.reserved };
  return {
    allocated: sumUsage(loads, (load) => load.allocated),
    pending: sumUsage(loads, (load) => load.pending),
    reserved: sumUsage(loads, (load) => load.reserved),
  };
}

/**
 * `usage`, with its unknown figures taken from `fallback`. That may be of another moment, so its counts are taken only
 * where the two agree on the memory.
 */
export function fillUsage(usage: Usage, fallback: Usage): Usage {
  if (usage.memoryMB === null) return { ...fallback, containers: usage.containers ?? fallback.containers };
  const alike = usage.memoryMB === fallback.memoryMB ? fallback : UNKNOWN_USAGE;
  const custom = usage.custom ?? (usage.memoryMB > 0 ? fallback : alike).custom;
  if (usage.vcores !== null && usage.containers !== null && custom === usage.custom) return usage;
  return usageOf(
    { memoryMB: usage.memoryMB, vcores: usage.vcores ?? alike.vcores, custom },
    usage.containers ?? alike.containers,
  );
}

export function fillLoad(load: Load, fallback: Load): Load {
  return {
    allocated: fillUsage(load.allocated, fallback.allocated),
    pending: fillUsage(load.pending, fallback.pending),
    reserved: fillUsage(load.reserved, fallback.reserved),
  };
}

/** Hadoop's own names and values. */
export type RawMetrics = Record<string, unknown>;

/** What the scheduler has taken back. The Fair scheduler counts containers only. */
export interface Preempted {
  containers: Figure;
  memoryMB: Figure;
  vcores: Figure;
  /** Size times lifetime: the work that was lost. */
  memoryMBSeconds: Figure;
  vcoreSeconds: Figure;
}

/** Takes a number or a quoted number. `"NaN"`, infinities and anything else are unknown. */
export function toFigure(value: unknown): Figure {
  const number = typeof value === 'string' && value.trim() !== '' ? Number(value) : value;
  return typeof number === 'number' && Number.isFinite(number) ? number : null;
}

/** Resources with the names of `like`, each of the amount given. */
export function mapResources(like: Resources, amount: (name: string) => number): Resources {
  const result: Resources = { memoryMB: amount('memoryMB'), vcores: amount('vcores') };
  return like.custom ? { ...result, custom: mapValues(like.custom, (_, name) => amount(name)) } : result;
}
