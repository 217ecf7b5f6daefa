import chalk from 'chalk';
import { Box } from 'ink';
import type { ReactNode } from 'react';
import { cellWidth } from '../../present/cells.js';
import { fit, safeText, truncate } from '../../present/text.js';
import { Lines } from './Lines.js';

interface Props {
  title: string;
  /** For the bottom edge. */
  note?: string;
  lines: readonly string[];
  width: number;
  height: number;
}

/** What a pane's border and padding take. */
export const PANE_FRAME = { columns: 4, rows: 2 };

/** A bordered box. The border is drawn here, because Ink's cannot carry a title. */
export function Pane({ title, note, lines, width, height }: Props): ReactNode {
  const heading = ` ${truncate(safeText(title), width - 6)} `;
  const foot = note ? ` ${truncate(note, width - 6)} ` : '';
  const rule = (label: string): string => '─'.repeat(Math.max(0, width - 3 - cellWidth(label)));
  const side = chalk.dim('│');
  const body = Array.from(
    { length: height - PANE_FRAME.rows },
    (_, row) => `${side} ${fit(lines[row] ?? '', width - PANE_FRAME.columns)} ${side}`,
  );
  return (
    <Box flexDirection="column" height={height} flexShrink={0}>
      <Lines
        lines={[
          chalk.dim('╭─') + chalk.bold(heading) + chalk.dim(`${rule(heading)}╮`),
          ...body,
          chalk.dim(`╰${rule(foot)}${foot}─╯`),
        ]}
      />
    </Box>
  );
}
