const OPS = ['incrPendingResources', 'reserveResource', 'unreserveResource', 'allocateResources', 'releaseResources'];

/** Event `index` of the mix that bench/java/src/Bench.java times Hadoop's class on. */
export function mixLine(index: number): string {
  const leaf = (index * 7919) % 1000;
  const [a, b, c] = String(leaf).padStart(3, '0');
  const user = `u${(Math.floor(index / 5000) + leaf) % 10}`;
  return JSON.stringify({
    op: OPS[Math.floor(index / 1000) % 5],
    queue: `root.a${a}.b${b}.c${c}`,
    user,
    partition: '',
    memoryMB: 1024,
    vcores: 1,
    decrPending: true,
  });
}
