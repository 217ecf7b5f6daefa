import { setFlagsFromString } from 'node:v8';

/** V8 renames its flags, and complains on stderr of one that it lacks. Node 20, 22 and 24 have V8 11, 12 and 13. */
const FLAGS = [
  // The young generation would otherwise grow by about 14 MB.
  { flag: '--semi-space-growth-factor=1', versions: [11, 12, 13] },
  // V8 would let garbage grow to several times what is in use before it collects.
  { flag: '--heap-growing-percent=30', versions: [11, 12, 13] },
  // Optimising lukewarm code would take as long as running it.
  { flag: '--interrupt-budget=2000000', versions: [11] },
];

function setFlags(flags: typeof FLAGS): void {
  const version = Number.parseInt(process.versions.v8, 10);
  for (const { flag, versions } of flags) if (versions.includes(version)) setFlagsFromString(flag);
}

/** V8 is tuned for bursts of work, and a monitor does a little every few seconds. */
export const tuneForPolling = (): void => setFlags(FLAGS);

/** Reading a large file makes much garbage, and its code is hot at once. */
export const tuneForReading = (): void => setFlags(FLAGS.slice(0, 2));
