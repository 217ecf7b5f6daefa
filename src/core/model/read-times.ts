// When single rows were read, which on a large cluster may be later than their part. Times are epoch ms.

import { cachedBy } from '../util/collections.js';
import type { Reread, Snapshot } from './snapshot.js';

type Times = Pick<Snapshot, 'asOf' | 'reread'>;

const namesIn = cachedBy(({ names }: Reread) => new Set(names));

/** NaN if the part has not been read. */
export function readAt({ asOf, reread }: Times, part: Reread['part'], name: string): number {
  const at = reread?.findLast((each) => each.part === part && namesIn(each).has(name))?.at;
  return Math.max(at ? Date.parse(at) : 0, Date.parse(asOf[part] ?? ''));
}

/** The latest that any row of a part was read. */
export function lastReadAt({ asOf, reread }: Times, part: Reread['part']): string | null {
  return reread?.findLast((each) => each.part === part)?.at ?? asOf[part];
}

/** Answers of one round are never further apart than this. */
export const READ_TOGETHER_MS = 10_000;
