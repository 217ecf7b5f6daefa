import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { SaxesParser } from 'saxes';
import { InputError, type Place, readTextFile } from './text-file.js';

export interface XmlElement extends Place {
  name: string;
  attributes: Record<string, string>;
  children: XmlElement[];
  /** Trimmed. */
  text: string;
}

const MAX_FILE_MB = 32;
const MAX_INCLUDES = 100;
const MAX_DEPTH = 128;

function parse(file: string): XmlElement {
  const parser = new SaxesParser();
  const top: XmlElement = { file, name: '', attributes: {}, children: [], text: '' };
  const open = [top];
  const text = readTextFile(file, MAX_FILE_MB);
  // Editors leave blank lines before the declaration, where XML allows none.
  const body = text.trimStart();
  const skippedLines = text.slice(0, text.length - body.length).split('\n').length - 1;
  const here = (): Place => ({ file, line: parser.line + skippedLines });
  const addText = (more: string): void => {
    (open.at(-1) ?? top).text += more;
  };
  parser.on('error', ({ message }) => {
    throw new InputError(here(), `broken XML: ${message.replace(/^\d+:\d+: /, '')}`);
  });
  parser.on('doctype', (doctype) => {
    if (doctype.includes('<!ENTITY'))
      throw new InputError(here(), 'XML entities are not expanded; write the text out, or use xi:include');
  });
  parser.on('opentag', ({ name, attributes }) => {
    if (open.length > MAX_DEPTH) throw new InputError(here(), `elements nest deeper than the limit of ${MAX_DEPTH}`);
    const element: XmlElement = { ...here(), name, attributes, children: [], text: '' };
    open.at(-1)?.children.push(element);
    open.push(element);
  });
  parser.on('closetag', () => {
    const element = open.pop();
    if (element) element.text = element.text.trim();
  });
  parser.on('text', addText);
  parser.on('cdata', addText);
  parser.write(body).close();
  return top.children[0] ?? top;
}

/** Reads an XML file whose root has the name expected, with each `xi:include` replaced by what it names. */
export function readXml(file: string, rootName: string): XmlElement {
  let includes = 0;
  const expand = (element: XmlElement): XmlElement[] => {
    if (!element.name.endsWith(':include')) return [{ ...element, children: element.children.flatMap(expand) }];
    if (++includes > MAX_INCLUDES)
      throw new InputError(element, `more than ${MAX_INCLUDES} includes; do the files include each other?`);
    const target = resolve(dirname(element.file), (element.attributes.href ?? '').replace(/^file:(\/\/)?/, ''));
    if (existsSync(target))
      return expand(parse(target)).flatMap((root) => (root.name === rootName ? root.children : root));
    const fallback = element.children.find((child) => child.name.endsWith(':fallback'));
    if (!fallback) throw new InputError(element, `the included file ${target} does not exist`);
    return fallback.children.flatMap(expand);
  };
  const root = parse(file);
  if (root.name !== rootName) throw new InputError(root, `expected <${rootName}> at the top, not <${root.name}>`);
  return { ...root, children: root.children.flatMap(expand) };
}
