import { existsSync } from 'node:fs';
import { InputError, type Place } from './text-file.js';
import { readXml, type XmlElement } from './xml.js';

export type Environment = Readonly<Record<string, string | undefined>>;

interface Property extends Place {
  value: string;
  final: boolean;
}

/** Hadoop's own limit. */
const MAX_SUBSTITUTIONS = 20;
const MAX_VALUE_LENGTH = 2 ** 20;
const PLACEHOLDER = /\$\{([^${}\s]+)\}/;

/** Hadoop's `<configuration>` files, layered: the later definition wins unless an earlier one is final. */
export class Configuration {
  readonly #properties = new Map<string, Property>();
  readonly #asked = new Set<string>();
  readonly #env: Environment;
  readonly #lastFile: string;

  /** Files that do not exist are passed over, as in Hadoop. */
  constructor(files: readonly string[], env: Environment) {
    this.#env = env;
    this.#lastFile = files.at(-1) ?? 'the configuration';
    for (const file of files.filter((path) => existsSync(path))) this.#add(readXml(file, 'configuration'));
  }

  /** Trimmed, and with placeholders expanded. */
  get(key: string): string | undefined {
    this.#asked.add(key);
    let value = this.#properties.get(key)?.value;
    for (let round = 0; value !== undefined; round++) {
      const [placeholder, name] = PLACEHOLDER.exec(value) ?? [];
      if (!placeholder || !name) return value.trim();
      if (round === MAX_SUBSTITUTIONS || value.length > MAX_VALUE_LENGTH) {
        throw this.mistake(
          key,
          `expands past the limit of ${MAX_SUBSTITUTIONS} placeholders or 1 MB; does it refer to itself?`,
        );
      }
      const meaning = this.#lookUp(name);
      if (meaning === undefined) {
        const remedy = name.startsWith('env.')
          ? 'set that variable'
          : `define it, or write \${env.${name}} for a variable`;
        throw this.mistake(key, `holds ${placeholder}, which is not defined; ${remedy}`);
      }
      value = value.replace(placeholder, () => meaning);
    }
    return undefined;
  }

  number(key: string): number | undefined {
    const value = this.get(key);
    if (!value) return undefined;
    if (!Number.isFinite(Number(value))) throw this.mistake(key, `must be a number, not "${value}"`);
    return Number(value);
  }

  boolean(key: string): boolean | undefined {
    const value = this.get(key)?.toLowerCase();
    if (!value) return undefined;
    if (value !== 'true' && value !== 'false') throw this.mistake(key, `must be true or false, not "${value}"`);
    return value === 'true';
  }

  list(key: string): string[] {
    return (this.get(key) ?? '')
      .split(',')
      .map((item) => item.trim())
      .filter(Boolean);
  }

  /** The keys that are set and that nobody has asked for. */
  unread(): string[] {
    return [...this.#properties.keys()].filter((key) => !this.#asked.has(key));
  }

  placeOf(key: string): Place {
    return this.#properties.get(key) ?? { file: this.#lastFile };
  }

  mistake(key: string, cause: string): InputError {
    return new InputError(this.placeOf(key), `${key} ${cause}`);
  }

  #lookUp(name: string): string | undefined {
    const [, variable, operator, fallback] = /^env\.([^:-]+)(?:(:?-)(.*))?$/.exec(name) ?? [];
    if (!variable) return this.#properties.get(name)?.value;
    const value = this.#env[variable];
    return operator === ':-' ? value || fallback : (value ?? fallback);
  }

  #add(parent: XmlElement): void {
    for (const element of parent.children) {
      if (element.name === 'configuration') this.#add(element);
      if (element.name !== 'property') continue;
      const field = (name: string): string | undefined =>
        element.children.find((child) => child.name === name)?.text ?? element.attributes[name]?.trim();
      const [key, value] = [field('name'), field('value')];
      if (!key || !value || this.#properties.get(key)?.final) continue;
      this.#properties.set(key, {
        file: element.file,
        line: element.line,
        value,
        final: field('final')?.toLowerCase() === 'true',
      });
    }
  }
}
