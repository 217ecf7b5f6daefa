import { cachedBy, compareText, groupBy } from '../../util/collections.js';
import type { Queue } from './queue.js';

/** The deepest queue tree that any source may have. */
export const MAX_TREE_DEPTH = 64;

export const FIFO_QUEUE = 'root.default';

interface Branch {
  path: string;
  parent: string | null;
}

export function parentOf(path: string): string | null {
  const dot = path.lastIndexOf('.');
  return dot < 0 ? null : path.slice(0, dot);
}

export function shortName(path: string): string {
  return path.slice(path.lastIndexOf('.') + 1);
}

/** Whether `path` is `top` or lies below it. */
export function isWithin(path: string, top: string): boolean {
  return path.startsWith(top) && (path.length === top.length || path[top.length] === '.');
}

/** The path and then each ancestor's, up to the top. */
export function lineage(path: string): string[] {
  const paths: string[] = [];
  for (let at: string | null = path; at !== null; at = parentOf(at)) paths.push(at);
  return paths;
}

/** Each parent before its children, and siblings by name, whatever order the source had. */
export function inTreeOrder<T extends Branch>(branches: Iterable<T>): T[] {
  const children = groupBy(branches, (branch) => branch.parent);
  const ordered: T[] = [];
  const visit = (parent: string | null): void => {
    for (const branch of children.get(parent)?.sort((a, b) => compareText(a.path, b.path)) ?? []) {
      ordered.push(branch);
      visit(branch.path);
    }
  };
  visit(null);
  return ordered;
}

/** Where each queue stands in a list. The lists of one cluster share it for as long as no queue comes or goes. */
export interface Shape {
  paths: readonly string[];
  places: ReadonlyMap<string, number>;
  /** The places of each parent's children. The top has the parent null. */
  children: ReadonlyMap<string | null, number[]>;
}

let lastShape: Shape | undefined;

export const shapeOf = cachedBy((queues: readonly Branch[]): Shape => {
  const known = lastShape?.paths;
  if (lastShape && known?.length === queues.length && queues.every(({ path }, place) => path === known[place]))
    return lastShape;
  const paths = queues.map(({ path }) => path);
  const children = groupBy(paths.keys(), (place) => queues[place]?.parent ?? null);
  lastShape = { paths, places: new Map(paths.map((path, place) => [path, place])), children };
  return lastShape;
});

export function childrenOf(queues: readonly Queue[], path: string): Queue[] {
  const places = shapeOf(queues).children.get(path) ?? [];
  return places.map((place) => queues[place] as Queue);
}

export type QueueLookup = Pick<ReadonlyMap<string, Queue>, 'get' | 'has'>;

export const queuesByPath = cachedBy((queues: readonly Queue[]): QueueLookup => {
  const { places } = shapeOf(queues);
  return { get: (path) => queues[places.get(path) ?? queues.length], has: (path) => places.has(path) };
});

export function leavesByShortName<Row extends { path: string; leaf: boolean }>(
  queues: readonly Row[],
): Map<string, Row[]> {
  return groupBy(
    queues.filter((queue) => queue.leaf),
    (queue) => shortName(queue.path),
  );
}

/** Finds the queue that a name means: by full path, by unique leaf name, then by path below root. */
export function queueResolver(
  queues: readonly { path: string; leaf: boolean }[],
): (name: string) => string | undefined {
  const paths = new Map(queues.map(({ path }) => [path, path]));
  const leaves = leavesByShortName(queues);
  return (name) => {
    const namesakes = leaves.get(name);
    return paths.get(name) ?? (namesakes?.length === 1 ? namesakes[0]?.path : paths.get(`root.${name}`));
  };
}
