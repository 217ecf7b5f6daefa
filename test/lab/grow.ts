import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE } from './java.js';

const orgsOf = (leaves: number): number => (leaves < 1000 ? 10 : 50);

/** Apps go to each leaf in turn. */
export function leafOf(app: number, leaves: number): string {
  return `team${app % orgsOf(leaves)}x${Math.floor((app % leaves) / orgsOf(leaves))}`;
}

/** Writes a large Capacity scenario, and returns its folder. It wants a heartbeat of a second and a large heap. */
export function grow(leaves: number, apps: number, nodes: number): string {
  const folder = join(CACHE, `scenario-${leaves}`);
  const orgs = orgsOf(leaves);
  const teams = leaves / orgs;
  const times = (count: number) => Array.from({ length: count }, (_, index) => index);
  const settings = [
    'maximum-applications=1000000',
    'maximum-am-resource-percent=1',
    `root.queues=${times(orgs).map((org) => `org${org}`)}`,
    ...times(orgs).flatMap((org) => [
      `root.org${org}.capacity=${100 / orgs}`,
      `root.org${org}.queues=${times(teams).map((team) => `team${org}x${team}`)}`,
      ...times(teams).flatMap((team) =>
        [`capacity=${100 / teams}`, 'user-limit-factor=4'].map(
          (setting) => `root.org${org}.team${org}x${team}.${setting}`,
        ),
      ),
    ]),
  ];
  const load = times(apps).map(
    (app) =>
      `app name=job-${app} queue=${leafOf(app, leaves)} user=user${app % 197} containers=${1 + (app % 4)} mb=2048`,
  );
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    join(folder, 'capacity-scheduler.properties'),
    settings.map((setting) => `yarn.scheduler.capacity.${setting}\n`).join(''),
  );
  writeFileSync(
    join(folder, 'load.txt'),
    [`nodes count=${nodes} mb=131072 vcores=64`, ...load, 'sleep ms=10000'].join('\n'),
  );
  return folder;
}
