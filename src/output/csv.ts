import { stringify } from 'csv-stringify/sync';
import type { Snapshot } from '../model/snapshot.js';
import type { Value } from '../present/column.js';
import { safeText } from '../present/text.js';
import { type TableName, withTable } from './tables.js';

const AS_OF = { queues: 'gauges', apps: 'apps', users: 'apps', nodes: 'nodes' } as const;

/** A spreadsheet runs a cell that starts like a formula. Only text is guarded, so negative figures stay figures. */
function asText(value: Value): Value {
  return typeof value === 'string' ? safeText(value).replace(/^(?=\s*[=+\-@＝＋－＠])/, "'") : value;
}

/** Makes the writer of one CSV stream. The first snapshot fixes the columns, and unknown is an empty cell. */
export function csvWriter(part: TableName, user: string): (snapshot: Snapshot) => string {
  let ids: string[] | undefined;
  return (snapshot) =>
    withTable(snapshot, part, ({ rows, columns }) => {
      const isFirst = !ids;
      ids ??= columns.map(({ id }) => id).filter((id) => id !== 'usedBar');
      const chosen = ids.map((id) => columns.find((column) => column.id === id));
      const time = snapshot.asOf[AS_OF[part]] ?? snapshot.time;
      const records = rows.map((row) => [
        time,
        ...chosen.map((column) => asText(column?.value(row, { snapshot, user }) ?? null)),
      ]);
      return stringify(isFirst ? [['time', ...ids].map(asText), ...records] : records);
    }) ?? '';
}
