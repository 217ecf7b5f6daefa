import { watchForReport } from '../../src/simulator/report.js';
import { report } from '../figures.js';
import { DAY_MS, type Shape, writeCluster } from './cluster.js';

function run(scheduler: Shape['scheduler'], nodes: number, days: number, jobsANodeDay: number) {
  const load = writeCluster({
    scheduler,
    nodes,
    jobs: jobsANodeDay * nodes * days,
    spanMs: DAY_MS * days,
    taskMs: 630_000,
  });
  const start = performance.now();
  const simulation = load();
  const outcome = watchForReport(simulation, scheduler);
  while (!simulation.runOn(1e6));
  return { root: outcome().queues[0], ms: performance.now() - start, simulatedMs: simulation.now };
}

for (const scheduler of ['capacity', 'fair', 'fifo'] as const) {
  const { root, ms, simulatedMs } = run(scheduler, 1000, 1, 10);
  const about = `${Math.round(100 * (root?.utilisation ?? 0))}% used, ${root?.preempted.containers} preempted, ${(ms / 1000).toFixed(1)} s`;
  report(`${scheduler}: a day (${about})`, simulatedMs / ms, 'x real time', 'at least 2,000');
  // A lighter load: 100 nodes fall behind on the full one, and a growing backlog would be measured too.
  const growth = run(scheduler, 100, 10, 8).ms / run(scheduler, 100, 1, 8).ms;
  report(`${scheduler}: ten days of 100 nodes, over one day`, growth, 'times', 'at most 12');
}
report('peak RSS', process.resourceUsage().maxRSS / 1024, 'MB', 'under 1,024');
