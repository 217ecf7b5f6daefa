import { Box, Text } from 'ink';
import { memo, type ReactNode, useLayoutEffect, useMemo, useRef } from 'react';
import { clamp } from '../../../core/util/collections.js';
import { cellWidth } from '../../present/cells.js';
import { type Column, cellOf, type Sort } from '../../present/column.js';
import { columnAt, headingLines, layOutForNames, type Placed, rowLine, spreadOver } from '../../present/layout.js';
import { fit, safeText } from '../../present/text.js';
import { sortBy } from '../commands/table.js';
import type { TableModel } from '../page.js';
import type { Session } from '../session.js';
import { paint } from '../theme.js';
import { Toned } from './Toned.js';
import { useClicks } from './use-clicks.js';

export const HEADING_ROWS = 2;

interface RowProps {
  model: TableModel<Session>;
  placed: Placed<unknown>[];
  row: unknown;
  isSelected: boolean;
  isMarked: boolean;
  width: number;
}

/** The glyph marks the selection where there is no colour. */
const Row = memo(({ model, placed, row, isSelected, isMarked, width }: RowProps): ReactNode => {
  const line = rowLine(placed, row, model.context, isSelected ? ({ text }) => text : paint, model.label?.(row));
  return (
    <Text wrap="truncate" inverse={isSelected} bold={isMarked}>
      {isSelected ? fit(`${isMarked ? '*' : '›'}${line}`, width) : `${isMarked ? '*' : ' '}${line}`}
    </Text>
  );
});

const Headings = memo(({ placed, sort, note }: { placed: Placed<unknown>[]; sort?: Sort; note: string }): ReactNode => {
  const [groups, titles] = headingLines(placed, sort);
  const indent = groups.search(/\S|$/) > note.length ? note : '';
  return (
    <>
      <Toned>
        {' '}
        <Toned tone="quiet">{indent}</Toned>
        <Toned tone="accent">{groups.slice(indent.length)}</Toned>
      </Toned>
      <Toned tone="accent"> {titles}</Toned>
    </>
  );
});

/** The widest cell seen in each column. Only rows that were shown are measured, and widths only grow, so they do not jitter. */
function useColumnWidths(
  model: TableModel<Session>,
  visible: readonly unknown[],
): [widths: Map<string, number>, filled: Set<string>] {
  const filled = useRef(new Set<string>());
  const widths = useRef(new Map<string, number>());
  const measured = useMemo(() => ({ model, rows: new Set<unknown>() }), [model]).rows;
  for (const row of visible.filter((each) => !measured.has(each))) {
    measured.add(row);
    for (const [place, column] of model.columns.entries()) {
      const { text } = (place === 0 && model.label?.(row)) || cellOf(column, row, model.context);
      const width = cellWidth(text);
      if (text !== '·' && text !== '' && !filled.current.has(column.id))
        filled.current = new Set(filled.current).add(column.id);
      if (width > (widths.current.get(column.id) ?? column.width))
        widths.current = new Map(widths.current).set(column.id, width);
    }
  }
  return [widths.current, filled.current];
}

function emptyText(session: Session, { view, rows }: TableModel<Session>): string {
  const { snapshot, page } = session;
  if (rows && page.find) return 'Nothing matches. Esc clears the find.';
  const own = view.whyEmpty?.(session);
  if (own || rows) return own ?? 'None.';
  if (snapshot?.source.kind === 'events') return `The engine counts by queue and user, and lists no ${view.id}.`;
  return `The ${view.id} are unknown${snapshot?.problems.length ? '; ! says why' : ': they have not been read'}.`;
}

/** Every view's table. It draws only the rows that show, so their number does not matter. */
export function Table({
  session,
  model,
  width,
  height,
}: {
  session: Session;
  model: TableModel<Session>;
  width: number;
  height: number;
}): ReactNode {
  const { page: shown } = session;
  const { sort, columnPage: page, selectedIndex: selected } = shown;
  const chosen = session.choicesOf(shown.view).columns;
  const { columns } = model;
  const rows = model.rows ?? [];
  const room = Math.max(1, height - HEADING_ROWS);
  const top = clamp(clamp(shown.top, selected - room + 1, selected), 0, Math.max(0, rows.length - room));
  const visible = rows.slice(top, top + room);

  const [widths, filled] = useColumnWidths(model, visible);
  const { placed, omitted } = useMemo(() => {
    const wanted = columns.filter((column) => chosen?.[column.id] !== false);
    const pinned = wanted.map((column) =>
      column.priority > 0 && (chosen?.[column.id] || column.id === sort?.by) ? { ...column, priority: 0.5 } : column,
    );
    const natural = (column: Column<unknown>): number => widths.get(column.id) ?? 0;
    const isBlank = (column: Column<unknown>): boolean => column.priority > 1 && !filled.has(column.id);
    const layout = layOutForNames(pinned, width - 1, natural, isBlank, page);
    return { ...layout, placed: spreadOver(layout.placed, width - 1, natural) };
  }, [columns, chosen, sort, width, widths, filled, page]);
  useLayoutEffect(() => {
    shown.top = top;
    session.look(model.view.visibleRows?.(visible, rows[selected]) ?? {});
    Object.assign(session.viewport, { rows: room, hasMoreColumns: omitted > 0 });
    if (page === 0) session.viewport.shownColumns = placed.map(({ column }) => column.id);
  });

  useClicks(session, 'body', (x, y) => {
    const row = visible[y - HEADING_ROWS];
    if (y < HEADING_ROWS) {
      const column = columnAt(placed, x - 1);
      if (column?.title) sortBy(session, column, column.id === sort?.by && !sort.reversed);
    } else if (row !== undefined) {
      session.select(top + y - HEADING_ROWS);
      if (x - 1 < (model.label?.(row).text.search(/[^ │├└─▾▸]/) ?? 0)) model.view.clickLabel?.(row, session);
    }
  });
  const note = omitted > 0 ? `c: ${omitted} more` : page > 0 ? 'c: back' : '';
  return (
    <Box flexDirection="column" height={height} flexShrink={0} overflow="hidden">
      <Headings placed={placed} sort={sort} note={note} />
      {visible.map((row, place) => (
        <Row
          key={place}
          model={model}
          placed={placed}
          row={row}
          isSelected={top + place === selected}
          isMarked={shown.marked.size > 0 && shown.marked.has(model.view.keyOf(row))}
          width={width}
        />
      ))}
      {rows.length === 0 && (
        <Box paddingLeft={1}>
          <Text>{safeText(emptyText(session, model))}</Text>
        </Box>
      )}
    </Box>
  );
}
