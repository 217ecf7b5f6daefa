import chalk from 'chalk';
import type { Cell, Tone } from '../present/column.js';

/** On white, a terminal's own yellow, green and cyan are often too pale. Of 256 colours, some suit both backgrounds. */
function midTone(code: number, basic: 'green' | 'magenta' | 'cyan'): (text: string) => string {
  return (text) => (chalk.level > 1 ? chalk.ansi256(code) : chalk[basic])(text);
}

const STYLES: Record<Tone, (text: string) => string> = {
  plain: (text) => text,
  quiet: (text) => chalk.dim(text),
  good: midTone(35, 'green'),
  warn: midTone(172, 'magenta'),
  bad: (text) => chalk.red(text),
  strong: (text) => chalk.bold(text),
};

export function paint({ text, tone }: Cell): string {
  return STYLES[tone](text);
}

export const accent = midTone(31, 'cyan');

/** Node's own test honours NO_COLOR, which chalk's does not. */
export function setColourDepth(bits: number): void {
  chalk.level = bits >= 8 ? 2 : bits >= 4 ? 1 : 0;
}
