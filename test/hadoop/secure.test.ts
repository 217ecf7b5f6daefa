import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Lab } from '../lab/lab.js';
import { collect, connect } from '../support/mock-rm.js';
import { eventually, yarnTop, yarnTopJson } from '../support/program.js';
import { Terminal } from '../support/terminal.js';

const PORT = 19_100;
const COOKIE_SECONDS = 3;
let lab;

beforeAll(async () => {
  lab = await Lab.start('fifo', {
    port: PORT,
    ha: true,
    kerberos: true,
    tls: true,
    jmxPeriod: 1,
    set: { 'hadoop.http.authentication.token.validity': String(COOKIE_SECONDS) },
  });
});
afterAll(() => lab?.stop());

test('with a client configuration and a ticket, no flag is needed', async () => {
  const snapshot = await yarnTopJson([], { env: { ...lab.env, SSL_CERT_FILE: lab.ca } });
  expect(snapshot).toMatchObject({ source: { name: lab.url }, problems: [], cluster: { total: { memoryMB: 32_768 } } });
  expect(JSON.stringify(snapshot)).not.toContain('hadoop.auth');
  expect((await yarnTop(['doctor', '--ca', lab.ca], { env: lab.env })).stdout).toMatch(
    /certificate is verified[\s\S]*Kerberos, as alice[\s\S]*ACTIVE[\s\S]*STANDBY/,
  );
});

test('an unknown issuer names --ca, and a missing ticket kinit', async () => {
  expect(await yarnTop([], { env: lab.env })).toMatchObject({ code: 1, stderr: expect.stringContaining('--ca') });
  expect(await yarnTop(['--insecure'], { env: { ...lab.env, KRB5CCNAME: 'FILE:/nonexistent' } })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('kinit'),
  });
});

test('an expired cookie is renewed unseen', async () => {
  const snapshots = collect(connect(lab.url, { ca: lab.ca, delaySeconds: 0.5, env: { ...process.env, ...lab.env } }));
  await sleep(3 * COOKIE_SECONDS * 1000);
  const count = snapshots.length;
  await eventually(() => expect(snapshots.length).toBeGreaterThan(count));
  expect(snapshots.flatMap((snapshot) => snapshot.problems)).toEqual([]);
});

test('the screen goes stale while no RM is active, and follows the failover', async () => {
  const terminal = Terminal.yarnTop(['--ca', lab.ca, '--delay', '0.5'], { cols: 160, rows: 30, env: lab.env });
  await terminal.waitFor(new RegExp(`localhost:${PORT} active[\\s\\S]*32G of 32G`));
  await lab.do(['standby']);
  expect(await terminal.waitFor(/STALE.*standby/)).toContain('32G of 32G');
  await lab.do(['active', 'nodes count=3'], PORT + 10);
  await terminal.waitFor(new RegExp(`localhost:${PORT + 10} active[\\s\\S]*of 48G`), 90_000);
  terminal.type('5');
  await terminal.waitFor(/failover.*took over/);
  await terminal.kill();
});
