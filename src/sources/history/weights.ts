// The frames of a large RM are kept as they come. It hands over the same rows until they change, so comparing its
// frames would cost much and find little.

import { type App, askingApps } from '../../core/model/apps/app.js';
import type { Queue } from '../../core/model/cluster/queue.js';
import type { ClusterNode, Snapshot } from '../../core/model/snapshot.js';
import { wholeOf } from '../../core/model/whole.js';
import { changeTracker } from '../../core/util/changes.js';
import { sumBy } from '../../core/util/collections.js';

const MANY_ROWS = 1000;
const FEW_WAITS = 200;
/** A list of so many rows weighs as much as one object. */
const ROWS_AN_OBJECT = 16;
const FRAME_OBJECTS = 10;

/** A filter copies rows, and each sweep words every wait anew. Comparing then finds much. */
export function sharesEnough(snapshot: Snapshot): boolean {
  const { source, queues, apps } = snapshot;
  const isLarge = source.kind === 'rm' && (queues?.length ?? 0) + (apps?.length ?? 0) > MANY_ROWS;
  return isLarge && wholeOf(snapshot) === snapshot && askingApps(apps ?? []).length < FEW_WAITS;
}

function listWeigher<Row extends object>(objectsOf: (row: Row) => number): (rows: Row[]) => number {
  const track = changeTracker<Row>();
  return (rows) => {
    const { gone, come } = track(rows);
    return sumBy(come, objectsOf) + (gone.length + come.length > 0 ? rows.length / ROWS_AN_OBJECT : 0);
  };
}

/** Makes the function that estimates, in objects, what each such frame adds to the one before. */
export function frameWeigher(): (snapshot: Snapshot) => number {
  const weighQueues = listWeigher<Queue>(() => 10);
  const weighApps = listWeigher<App>(({ waiting }) => (waiting ? 10 : 2));
  const weighNodes = listWeigher<ClusterNode>(() => 3);
  return ({ queues, apps, nodes }) =>
    FRAME_OBJECTS + weighQueues(queues ?? []) + weighApps(apps ?? []) + weighNodes(nodes ?? []);
}
