import { Text } from 'ink';
import { memo, type ReactNode } from 'react';

/** One `Text` a line, already fitted to the width: anything finer makes a refresh several times dearer. */
export const Line = memo(({ text }: { text: string }): ReactNode => <Text wrap="truncate">{text || ' '}</Text>);

export function Lines({ lines }: { lines: readonly string[] }): ReactNode {
  return lines.map((text, place) => <Line key={place} text={text} />);
}
