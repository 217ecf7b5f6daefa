import { readFileSync, writeFileSync } from 'node:fs';
import type { Settings } from './security.js';

export function configurationXml(settings: Record<string, string | number | boolean>): string {
  const escaped = (text: unknown) => String(text).replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  const rows = Object.entries(settings).map(
    ([name, value]) => `  <property><name>${escaped(name)}</name><value>${escaped(value)}</value></property>\n`,
  );
  return `<configuration>\n${rows.join('')}</configuration>\n`;
}

export function writeConfiguration(file: string, settings: Settings): void {
  writeFileSync(file, configurationXml(settings));
}

export function readProperties(file: string): Settings {
  const lines = readFileSync(file, 'utf8')
    .split('\n')
    .filter((line) => line.includes('=') && !line.startsWith('#'));
  return Object.fromEntries(
    lines.map((line) => [line.slice(0, line.indexOf('=')).trim(), line.slice(line.indexOf('=') + 1).trim()]),
  );
}
