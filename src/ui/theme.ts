import chalk from 'chalk';
import type { Cell, Tone } from '../present/column.js';

/** The terminal's own colours, which its theme keeps legible, except for yellow: on white that is not. */
const STYLES: Record<Tone, (text: string) => string> = {
  plain: (text) => text,
  quiet: (text) => chalk.dim(text),
  good: (text) => chalk.green(text),
  warn: (text) => (chalk.level > 1 ? chalk.ansi256(172)(text) : chalk.magenta(text)),
  bad: (text) => chalk.red(text),
  strong: (text) => chalk.bold(text),
};

export function paint({ text, tone }: Cell): string {
  return STYLES[tone](text);
}

export function accent(text: string): string {
  return chalk.cyan(text);
}

/** Node's own test honours NO_COLOR, which chalk's does not. */
export function setColourDepth(bits: number): void {
  chalk.level = bits >= 8 ? 2 : bits >= 4 ? 1 : 0;
}
