import type { ReactNode } from 'react';
import { fit } from '../../present/text.js';
import { factLines } from '../details/lines.js';
import { selectedDetail } from '../details/selected.js';
import type { Session } from '../session.js';
import { PANE_FRAME, Pane } from './Pane.js';

/** From this width, facts that do not fit one column go on in a second. */
const TWO_COLUMNS = 160;

export function DetailPane({ session, width, height }: { session: Session; width: number; height: number }): ReactNode {
  const { title = '', facts = [] } = selectedDetail(session) ?? {};
  const [columns, rows] = [width - PANE_FRAME.columns, height - PANE_FRAME.rows];
  let lines = factLines(facts, columns, rows + 1);
  let hasMore = lines.length > rows;
  if (hasMore && width >= TWO_COLUMNS) {
    const half = Math.floor(columns / 2) - 1;
    const narrow = factLines(facts, half, 2 * rows + 1);
    lines = narrow.slice(0, rows).map((line, row) => `${fit(line, half)}  ${narrow[rows + row] ?? ''}`);
    hasMore = narrow.length > 2 * rows;
  }
  return <Pane title={title} note={hasMore ? 'd shows all' : undefined} lines={lines} width={width} height={height} />;
}
