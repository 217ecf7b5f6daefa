import fc from 'fast-check';

fc.configureGlobal({ seed: 20_261_225 });
process.env.TZ = 'UTC';
// Tests talk to loopback only.
for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) delete process.env[name];
