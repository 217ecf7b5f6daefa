/**
 * Parses a JSON answer as it arrives, one list item at a time, so that neither its text nor its
 * whole tree is ever in memory. This file only finds where items end; `JSON.parse` reads them.
 */
import { setImmediate as breathe } from 'node:timers/promises';
import { MAX_TREE_DEPTH } from '../../model/tree.js';

/** Turns the bulky items of one kind of answer into compact ones, and then the answer into a result. */
export interface Decoder<Result> {
  /** Lists under these keys are read item by item. Each object in them is replaced by a `Decoded`. */
  lists?: readonly string[];
  item?(value: unknown): unknown;
  finish(answer: unknown): Result;
}

/** An item that the decoder has already seen, as opposed to a lone object in a list's place. */
export class Decoded<Item = unknown> {
  constructor(readonly item: Item) {}
}

export const MAX_ANSWER_MB = 512;
const MAX_ITEM_MB = 64;
/** A queue takes three levels: itself, its `queues` and their list. */
const MAX_NESTING = 3 * MAX_TREE_DEPTH + 16;
/** The longest that decoding holds the thread, so that keys are served in between. */
const SLICE_MS = 3;

const [QUOTE, BACKSLASH, OPEN_OBJECT, CLOSE_OBJECT, OPEN_LIST, CLOSE_LIST] = [0x22, 0x5c, 0x7b, 0x7d, 0x5b, 0x5d];
const STRING_OR_NON_NUMBER = /"(?:[^"\\]|\\.)*"|(-?Infinity|NaN)/g;
const LOOK_BACK = 96;
const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Says what a body is that is not JSON. */
export function describeText(start: string): string {
  const text = start.trim();
  if (text === '') return 'the answer is empty';
  if (/standby RM|active RM/i.test(text)) return `a standby RM answered: "${text.slice(0, 80).split('\n')[0]}"`;
  if (/<!doctype html|<html|<head|<body|<h1/i.test(text)) {
    const title = /<(?:title|h1)[^>]*>([^<]{1,100})/i.exec(text)?.[1];
    return `an HTML page${title ? ` ("${title.trim()}")` : ''} came instead of JSON, as from a proxy or a login page`;
  }
  if (text.startsWith('<')) return 'this is XML; ask the RM for JSON, as with curl -H "Accept: application/json"';
  if (text.includes('\0')) return 'this is not UTF-8 text; save it as UTF-8';
  return `text came instead of JSON: "${text.slice(0, 80).split('\n')[0]}"`;
}

function parsePiece(bytes: Buffer): unknown {
  try {
    const text = utf8.decode(bytes);
    try {
      return JSON.parse(text);
    } catch {
      // The JMX servlet writes NaN and Infinity bare.
      return JSON.parse(text.replace(STRING_OR_NON_NUMBER, (string, bare) => (bare ? 'null' : string)));
    }
  } catch (error) {
    throw new Error(
      error instanceof TypeError
        ? 'this is not UTF-8 text; save it as UTF-8'
        : 'the answer is not valid JSON: it is damaged, or was edited',
    );
  }
}

/** An object whose text is being gathered. Its own items are cut out, and `{"\0":n}` marks the place of each. */
interface Piece {
  parts: Buffer[];
  bytes: number;
  items: Decoded[];
  depth: number;
}

const MARK = '\0';

function restoreItems(value: unknown, items: Decoded[]): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const fields = value as Record<string, unknown>;
  if (MARK in fields) return items[Number(fields[MARK])];
  for (const key in fields) fields[key] = restoreItems(fields[key], items);
  return value;
}

/** The position after the closing quote. If the string goes on, one more than where the next chunk resumes. */
function endOfString(chunk: Buffer, start: number): number {
  const { length } = chunk;
  let at = start;
  while (at < length) {
    const byte = chunk[at++];
    if (byte === QUOTE) return at;
    if (byte === BACKSLASH) at++;
  }
  return at + 1;
}

class Splitter {
  readonly #decoder: Decoder<unknown>;
  readonly #outer: Piece[] = [];
  #piece: Piece = { parts: [], bytes: 0, items: [], depth: 0 };
  /** For each open bracket, whether it is a list that is read item by item. */
  readonly #splits = new Uint8Array(MAX_NESTING + 1);
  #depth = 0;
  #inString = false;
  /** 1 when the chunk before ended in a backslash. */
  #overrun = 0;
  #tail = '';

  constructor(decoder: Decoder<unknown>) {
    this.#decoder = decoder;
  }

  write(chunk: Buffer): void {
    const { length } = chunk;
    let from = 0;
    let at = this.#inString ? endOfString(chunk, this.#overrun) : 0;
    while (at < length) {
      const byte = chunk[at++] as number;
      // Most bytes outside strings are white space, digits and commas, which all sort below a bracket.
      if (byte === QUOTE) at = endOfString(chunk, at);
      else if (byte < OPEN_LIST) continue;
      else if (byte === OPEN_OBJECT) {
        if (this.#splits[this.#depth]) {
          // A copy, or the outer piece would keep every chunk alive.
          this.#keep(Buffer.from(chunk.subarray(from, at - 1)));
          from = at - 1;
          this.#outer.push(this.#piece);
          this.#piece = { parts: [], bytes: 0, items: [], depth: this.#depth + 1 };
        }
        this.#open(false);
      } else if (byte === OPEN_LIST) this.#open(this.#isSplitList(chunk, at - 1));
      else if ((byte === CLOSE_OBJECT || byte === CLOSE_LIST) && this.#depth-- === this.#piece.depth) {
        this.#keep(chunk.subarray(from, at));
        from = at;
        this.#endItem();
      }
    }
    this.#inString = at > length;
    this.#overrun = at - length - 1;
    this.#keep(Buffer.from(chunk.subarray(from)));
    this.#tail = (this.#tail + chunk.toString('latin1', Math.max(0, length - LOOK_BACK))).slice(-LOOK_BACK);
  }

  end(): unknown {
    if (this.#depth > 0 || this.#inString) throw new Error('the answer breaks off halfway');
    return this.#parse();
  }

  #open(split: boolean): void {
    if (++this.#depth > MAX_NESTING)
      throw new Error(`the answer nests deeper than the limit of ${MAX_TREE_DEPTH} queue levels`);
    this.#splits[this.#depth] = Number(split);
  }

  #isSplitList(chunk: Buffer, at: number): boolean {
    const before =
      at < LOOK_BACK ? this.#tail + chunk.toString('latin1', 0, at) : chunk.toString('latin1', at - LOOK_BACK, at);
    const end = before.lastIndexOf('"');
    return (
      (this.#decoder.lists?.includes(before.slice(before.lastIndexOf('"', end - 1) + 1, end)) &&
        before.slice(end + 1).trim() === ':') ??
      false
    );
  }

  #keep(bytes: Buffer): void {
    this.#piece.parts.push(bytes);
    this.#piece.bytes += bytes.length;
    if (this.#piece.bytes > MAX_ITEM_MB * 2 ** 20)
      throw new Error(`one value of the answer is larger than the limit of ${MAX_ITEM_MB} MB`);
  }

  #parse(): unknown {
    const { parts, items } = this.#piece;
    const value = parsePiece(parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts));
    return items.length > 0 ? restoreItems(value, items) : value;
  }

  #endItem(): void {
    const value = this.#parse();
    const outer = this.#outer.pop();
    if (!outer) throw new Error('the answer is not valid JSON: it is damaged, or was edited');
    this.#piece = outer;
    this.#keep(Buffer.from(`{"\\u0000":${outer.items.length}}`));
    outer.items.push(new Decoded(this.#decoder.item?.(value)));
  }
}

export async function decodeStream<Result>(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  decoder: Decoder<Result>,
): Promise<Result> {
  const splitter = new Splitter(decoder);
  let size = 0;
  let start = '';
  let isJson = false;
  let busySince = performance.now();
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > MAX_ANSWER_MB * 2 ** 20) throw new Error(`the answer is larger than the limit of ${MAX_ANSWER_MB} MB`);
    if (!isJson) {
      start = (start + chunk.toString('utf8', 0, 2048)).trimStart();
      isJson = /^[{[]/.test(start) && !start.includes('\0');
      if (!isJson && start.length >= 1024) break;
      if (!isJson) continue;
    }
    for (let at = 0; at < chunk.length; at += 2 ** 16) {
      splitter.write(chunk.subarray(at, at + 2 ** 16));
      if (performance.now() - busySince < SLICE_MS) continue;
      await breathe();
      busySince = performance.now();
    }
  }
  if (!isJson) throw new Error(describeText(start));
  return decoder.finish(splitter.end());
}
