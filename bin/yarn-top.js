#!/usr/bin/env node
// scripts/command.ts makes the script and its code cache, which serves only the Node that wrote it.
const { existsSync, readFileSync } = require('node:fs');
const { pathToFileURL } = require('node:url');
const { Script } = require('node:vm');

const filename = require.resolve('../dist/cli.js');
const cache = `${filename}.${process.version}-${process.platform}-${process.arch}.cache`;
const script = new Script(readFileSync(filename, 'utf8'), {
  filename,
  cachedData: existsSync(cache) ? readFileSync(cache) : undefined,
});
script.runInThisContext()(require, pathToFileURL(filename).href);
module.exports = { script, cache };
