import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { folderWith, yarnTop } from '../support/program.js';
import { BIN, Terminal } from '../support/terminal.js';

const preloading = (code) => ({ NODE_OPTIONS: `--require=${folderWith({ 'preload.cjs': code })}/preload.cjs` });

test('only the screen loads Ink', async () => {
  // Ink's layout engine is WebAssembly, and is made as it loads.
  const env = preloading('WebAssembly.instantiate = () => process.exit(9)');
  expect((await yarnTop(['--demo', '--json'], { env })).code).toBe(0);
  expect(await Terminal.yarnTop(['--demo'], { env }).exited).toBe(9);
});

test('V8 accepts the code cache', async () => {
  const env = preloading(
    "process.on('exit', () => console.error(process.mainModule.exports.script.cachedDataRejected))",
  );
  expect((await yarnTop(['--version'], { env })).stderr).toBe('false\n');
});

test('the screen comes up without a code cache, as under another version of Node', async () => {
  const files = ['bin/yarn-top.js', 'bin/package.json', 'dist/cli.js'];
  const copy = folderWith(Object.fromEntries(files.map((file) => [file, readFileSync(join(BIN, '../..', file))])));
  const terminal = new Terminal([process.execPath, join(copy, files[0]), '--demo']);
  onTestFinished(() => terminal.kill());
  expect(await terminal.waitFor(/adhoc/)).toContain('DEMO');
});
