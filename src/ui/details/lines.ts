import { cellWidth } from '../../present/cells.js';
import type { Fact } from '../../present/explanation.js';
import { fit, safeText, wrap } from '../../present/text.js';
import { accent } from '../theme.js';

/** Diagnostics can run to megabytes of stack traces. */
const LONGEST_TEXT = 8000;

/** Facts as a label column and wrapped text. A fact without text is left out, and one without a label is a heading. */
export function factLines(facts: readonly Fact[], width: number, most = Number.POSITIVE_INFINITY): string[] {
  const shown = facts.filter(([, text]) => text !== '');
  const labelWidth = Math.min(Math.floor(width / 3), Math.max(9, ...shown.map(([label]) => cellWidth(label))));
  const lines: string[] = [];
  for (const [label, text] of shown) {
    if (lines.length >= most) break;
    if (label === '') lines.push(...(lines.length > 0 ? [''] : []), ...wrap(text, width));
    else {
      const room = Math.max(1, width - labelWidth - 1);
      // A setting or a URL takes the labels' column too, so that it stays whole and can be copied.
      const wrapped = wrap(safeText(text.slice(0, LONGEST_TEXT)), room, width);
      if (cellWidth(wrapped[0] ?? '') > room) wrapped.unshift('');
      for (const [index, line] of wrapped.entries()) {
        const start = accent(fit(index === 0 ? safeText(label) : '', labelWidth));
        lines.push(cellWidth(line) > room ? fit(line, width, 'right') : `${start} ${line}`);
      }
    }
  }
  return lines;
}
