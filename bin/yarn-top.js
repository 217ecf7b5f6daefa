#!/usr/bin/env node
// scripts/command.ts makes the script and its code cache, which serves only the Node that wrote it.
const { existsSync, readFileSync } = require('node:fs');
const { pathToFileURL } = require('node:url');
const { Script } = require('node:vm');
const { crc32 } = require('node:zlib');

const filename = require.resolve('../dist/cli.script');
const source = readFileSync(filename);
const cache = `${filename}.${process.version}-${process.platform}-${process.arch}.cache`;

// V8 would run a cache of any script of this length, and crash on a damaged one. So it begins with a checksum of both.
const checksum = (code) => Buffer.from(Uint32Array.of(crc32(code, crc32(source))).buffer);
const stored = existsSync(cache) ? readFileSync(cache) : Buffer.alloc(8);
const code = stored.subarray(4);
const cachedData = checksum(code).equals(stored.subarray(0, 4)) ? code : undefined;

const script = new Script(source.toString(), { filename, cachedData });
script.runInThisContext()(require, pathToFileURL(filename).href);
module.exports = { script, cache, checksum };
