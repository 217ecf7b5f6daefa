import { cpus, totalmem } from 'node:os';

export function percentile(values: readonly number[], fraction: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(fraction * values.length) - 1] ?? Number.NaN;
}

export function median(values: readonly number[]): number {
  return percentile(values, 0.5);
}

export function report(what: string, value: number, unit = '', target = ''): void {
  const figure = Math.abs(value) >= 1000 ? Math.round(value).toLocaleString('en') : Number(value.toPrecision(3));
  console.log(`  ${what.padEnd(62)} ${`${figure} ${unit}`.padEnd(16)} ${target}`.trimEnd());
}

export function describeMachine(): string {
  return `${cpus().length} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}`;
}

export function timed(work: () => unknown): number {
  const start = performance.now();
  work();
  return performance.now() - start;
}

/** The heap in use after a full collection. It needs --expose-gc. */
export function heapMB(): number {
  globalThis.gc?.();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return (heapUsed + arrayBuffers) / 2 ** 20;
}

/** Those that the command line names, or else all. */
export function choose<Item>(items: Record<string, Item>): Map<string, Item> {
  const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(items);
  if (!names.every((name) => name in items)) throw new Error(`choose among ${Object.keys(items).join(', ')}`);
  return new Map(names.map((name) => [name, items[name] as Item]));
}
