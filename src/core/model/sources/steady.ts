// Some figures move at every reading, such as an app's resource-seconds. What does not rest on them need not be redone.

import { isDeepStrictEqual } from 'node:util';
import type { App } from '../apps/app.js';
import type { ClusterNode } from '../snapshot.js';

type Alike<Row> = (a: Row, b: Row | undefined) => boolean;

function alikeBut<Row extends object>(...ignored: (keyof Row)[]): Alike<Row> {
  return (a, b) => {
    if (a === b || !b) return a === b;
    for (const key in a)
      if (a[key] !== b[key] && !ignored.includes(key) && !isDeepStrictEqual(a[key], b[key])) return false;
    for (const key in b) if (!(key in a) && !ignored.includes(key)) return false;
    return true;
  };
}

/** Makes a function that gives back the rows that it gave last time, for as long as the new ones are alike. */
function steady<Row>(isAlike: Alike<Row>): (rows: Row[] | null) => Row[] | null {
  let [kept, seen]: (Row[] | null)[] = [null, null];
  return (rows) => {
    const isSame =
      rows === seen || (rows?.length === seen?.length && rows?.every((row, place) => isAlike(row, seen?.[place])));
    seen = rows;
    if (!isSame) kept = rows;
    return kept ?? null;
  };
}

export const areAppsAlike = alikeBut<App>('memoryMBSeconds', 'vcoreSeconds', 'progress', 'metrics');
export const steadyApps = () => steady(areAppsAlike);
export const steadyNodes = () => steady(alikeBut<ClusterNode>('realUse', 'machineUse'));
