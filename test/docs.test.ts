import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { generatedFiles } from '../scripts/generated.js';

test('the schema and the generated tables are current; npm run docs writes them', () => {
  const files = Object.entries(generatedFiles());
  expect(files.length).toBeGreaterThan(2);
  for (const [path, text] of files) expect(readFileSync(path, 'utf8'), path).toBe(text);
});
