import { formatResources } from '../../../core/model/cluster/resource-text.js';
import type { Cluster, Snapshot } from '../../../core/model/snapshot.js';
import { CLUSTER_COLUMNS, type ClusterRow } from '../../present/columns/clusters.js';
import { usage } from '../../present/words.js';
import { type Query, readyValue } from '../queries.js';
import type { Session } from '../session.js';
import { tableView, type View } from '../view.js';

const EVERY_MS = 5000;

/** Each cluster has its own query, so that one that is down holds up no other. The open one needs none. */
function summaryQuery({ host: { clusters }, state }: Session, name: string): Query<Snapshot> | undefined {
  if (!clusters || (name === clusters.current?.name && state.latest)) return undefined;
  return { key: `cluster ${name}`, server: name, everyMs: EVERY_MS, load: () => clusters.summary(name) };
}

function rowsOf(session: Session, name: string): ClusterRow[] {
  const current = session.host.clusters?.current;
  const query = summaryQuery(session, name);
  const result = query && session.result(query);
  const snapshot = result ? readyValue(result) : session.state.latest;
  const fault = result?.status === 'failed' ? result.message : !snapshot?.subClusters && snapshot?.source.stale;
  if (fault || !snapshot)
    return [{ name, place: { name }, state: fault ? 'down' : 'reading', cluster: null, note: fault || '' }];
  const row = (subCluster: string | undefined, cluster: Cluster | null, note: string): ClusterRow => ({
    name:
      subCluster === undefined
        ? name
        : session.host.clusters?.names.length === 1
          ? subCluster
          : `${name}/${subCluster}`,
    place: { name, subCluster },
    state: !cluster ? 'down' : name === current?.name && subCluster === current.subCluster ? 'open' : 'up',
    cluster,
    note,
  });
  const { subClusters, source, cluster } = snapshot;
  if (!subClusters) return [row(undefined, cluster, source.name)];
  // A sub-cluster that the Router leaves out makes its own snapshot stale, and says nothing of the others.
  const isRouterAway = source.stale && subClusters.every((each) => each.cluster || each.name !== source.subCluster);
  return subClusters.map((each) =>
    isRouterAway
      ? row(each.name, null, source.stale ?? '')
      : row(each.name, each.cluster, each.cluster ? `behind ${source.name}` : 'the Router leaves it out'),
  );
}

export function clustersView(): View {
  const namesIn = ({ host }: Session): readonly string[] => host.clusters?.names ?? [];
  return tableView<ClusterRow>({
    id: 'clusters',
    title: 'Clusters',
    part: 'queues',
    isOffered: (session) =>
      Boolean(session.host.clusters) &&
      (namesIn(session).length > 1 || !session.hasSource || session.state.latest?.subClusters !== undefined),
    opensFirst: ({ hasSource, state: { latest } }) =>
      !hasSource || (latest?.subClusters !== undefined && latest.source.subCluster === undefined),
    standIn: (session) => session.host.clusters?.nothing,
    queries: (session) => namesIn(session).flatMap((name) => summaryQuery(session, name) ?? []),
    rows: (session) => namesIn(session).flatMap((name) => rowsOf(session, name)),
    inputs: (session) => [session.state.latest, session.page.queries.version],
    columns: () => CLUSTER_COLUMNS,
    keyOf: ({ name }) => name,
    textOf: ({ name, state, note }) => `${name} ${state} ${note}`,
    detail: ({ name, state, cluster, note }) => ({
      title: name,
      facts: [
        [state === 'down' ? 'Down' : 'Where', note, state === 'down' ? 'bad' : 'plain'],
        ['Size', cluster?.total ? formatResources(cluster.total) : ''],
        ['Allocated', cluster ? usage(cluster.allocated) : ''],
        ['Pending', cluster ? usage(cluster.pending) : ''],
      ],
    }),
    open: {
      word: 'open',
      help: 'Show this cluster',
      run: ({ place, state }, session) => void (state === 'open' ? session.pop() : session.openCluster(place)),
    },
  });
}
