import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { Alert } from '../../core/model/results/alerts.js';
import type { Snapshot } from '../../core/model/snapshot.js';
import { codeOf, messageOf, UsageError } from '../../core/util/errors.js';
import { inTurns } from '../../core/util/turns.js';
import { plural } from '../../core/util/units.js';
import { prometheusFamilies, prometheusText, serveText, upText, waitsText } from '../../show/output/prometheus.js';
import { safeText } from '../../show/present/text.js';

export interface Poll {
  snapshot: Snapshot;
  figures: Buffer[];
}

export interface Published {
  /** Undefined before the first. */
  poll: Poll | undefined;
  alerts: readonly Alert[];
  /** How many starts and ends the hook has not yet taken. */
  unsent: number;
  /** Why it cannot be relied on just now. */
  faults: string[];
}

export function parseListen(given: string): { host: string; port: number } {
  const [, host = '', port] = /^(?:\[?(.*?)\]?:)?(\d{1,5})$/.exec(given) ?? [];
  if (port === undefined || Number(port) > 65_535)
    throw new UsageError(`--listen must read like 127.0.0.1:9877, not "${given}"`);
  return { host: host || '127.0.0.1', port: Number(port) };
}

/** The text is made ahead and in turns, so that no scrape waits for it. */
export async function readyToServe(snapshot: Snapshot): Promise<Poll> {
  const figures: Buffer[] = [];
  for await (const family of inTurns(prometheusFamilies(snapshot))) figures.push(Buffer.from(family));
  return { snapshot, figures: [...figures, Buffer.from(waitsText(snapshot))] };
}

/** Answers from what the last poll left. A snapshot older than `freshMs` counts as stale, as when a poll hangs. */
export async function serveMetrics(listen: string, published: () => Published, freshMs: number): Promise<Server> {
  const isOld = (snapshot: Snapshot): boolean =>
    snapshot.source.kind === 'rm' && Date.now() - Date.parse(snapshot.time) > freshMs;
  const faultsOf = ({ poll, faults }: Published): string[] =>
    poll && isOld(poll.snapshot) ? [`the last poll is of ${poll.snapshot.time}`, ...faults] : faults;
  const metrics = (state: Published): (Buffer | string)[] => {
    const own = serveText(faultsOf(state).length, state.unsent, state.alerts);
    if (!state.poll) return [own, upText(false)];
    const { snapshot, figures } = state.poll;
    if (!isOld(snapshot)) return [...figures, own];
    return [prometheusText({ ...snapshot, source: { ...snapshot.source, stale: 'the last poll is old' } }), own];
  };
  const health = (state: Published): [status: number, lines: string[]] => {
    const faults = faultsOf(state);
    const backlog = state.unsent > 0 ? [`${plural(state.unsent, 'announcement')} not yet taken by --on-alert`] : [];
    const lines = [...(faults.length > 0 ? faults : ['ok']), ...backlog];
    return [faults.length > 0 ? 503 : 200, lines.map((line) => `${safeText(line)}\n`)];
  };
  const server = createServer((request, response) => {
    const answer = (status: number, parts: (Buffer | string)[]): void => {
      response.writeHead(status, { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' });
      for (const part of parts) response.write(part);
      response.end();
    };
    const [path] = (request.url ?? '').split('?');
    const state = published();
    if (request.method !== 'GET' && request.method !== 'HEAD') answer(405, ['Only GET is served.\n']);
    else if (path === '/metrics') answer(200, metrics(state));
    else if (path === '/health' || path === '/healthz') answer(...health(state));
    else answer(404, ['There are only /metrics and /health.\n']);
  });
  server.listen(parseListen(listen));
  await once(server, 'listening').catch((error) =>
    Promise.reject(
      new Error(`cannot listen on ${listen}: ${codeOf(error) === 'EADDRINUSE' ? 'it is in use' : messageOf(error)}`),
    ),
  );
  return server;
}
