// Which of an RM's answers can be trusted to tell what the queues hold.

import type { App } from '../../core/model/apps/app.js';
import { DEFAULT_PARTITION, plus } from '../../core/model/cluster/resources.js';
import { cachedBy } from '../../core/util/collections.js';
import { plural } from '../../core/util/units.js';
import type { Readings, SchedulerReading } from './readings.js';

/** The answer that the leaves' figures come from. The others only fill in what it does not tell. */
export type Witness = 'apps' | 'scheduler' | 'gauges';

/** Apps come and go between two answers. On a list that shows several users, so few are not taken to be hidden. */
const MARGIN = { apps: 4, share: 0.1 };

/** Only Capacity schedules by label. */
export function hasLabels({ scheduler, gauges, hasLabelBeans = false }: Readings): boolean {
  return (
    hasLabelBeans ||
    Object.keys({ [DEFAULT_PARTITION]: null, ...scheduler?.queues[0]?.load, ...scheduler?.totals, ...gauges?.totals })
      .length > 1
  );
}

const countedByScheduler = cachedBy(({ queues }: SchedulerReading) =>
  queues
    .filter(({ leaf }) => leaf)
    .map(({ limits }) => plus(plus(limits.activeApps, limits.pendingApps), limits.heldApps ?? 0))
    .reduce(plus, 0),
);

/** How many more unfinished apps the RM counts than it lists. Either count can be too high, so the lower one is taken. */
export function appsMissing({ apps, summary, scheduler }: Readings): number {
  const counts = [
    summary && plus(summary.apps.running, summary.apps.pending),
    scheduler && countedByScheduler(scheduler),
  ];
  const known = counts.filter((count) => count != null);
  return apps && known.length > 0 ? Math.max(0, Math.min(...known) - apps.length) : 0;
}

/** The apps that the RM keeps off its list because they are other users'. */
export function countUnlisted(readings: Readings): number {
  const { apps = [], filtersApps, isRouted, info } = readings;
  const missing =
    filtersApps === false || (!filtersApps && areAppsCached(readings)) || isRouted || info?.subClusters
      ? 0
      : appsMissing(readings);
  if (missing === 0) return 0;
  const isOneUser = apps.every(({ user }) => user === apps[0]?.user);
  return isOneUser || missing > Math.max(MARGIN.apps, MARGIN.share * apps.length) ? missing : 0;
}

export function describeUnlisted(count: number): string {
  return `the RM hides ${plural(count, 'app')} of other users, as yarn.webapp.filter-entity-list-by-user makes it`;
}

export function areAppsCached({ cachesApps, haveAppsLagged = false }: Readings): boolean {
  return cachesApps ?? haveAppsLagged;
}

const hasHidden = cachedBy((apps: App[]) => apps.some((app) => app.hidden));

/** The apps come first, because the tree then also agrees with the list of apps and with the users. */
export function witnessOf(readings: Readings): Witness {
  const { apps, scheduler, areAppsDetailed, isRouted } = readings;
  const areAllSeen = apps && !isRouted && countUnlisted(readings) === 0 && !hasHidden(apps);
  if (areAllSeen && !areAppsCached(readings) && (areAppsDetailed || !hasLabels(readings))) return 'apps';
  return scheduler ? 'scheduler' : 'gauges';
}
