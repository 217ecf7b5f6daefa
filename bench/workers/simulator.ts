import { watchForReport } from '../../src/yarn/simulator/report.js';
import { report, timed } from '../figures.js';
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
  let steps = 0;
  while (!simulation.runOn(1000)) steps += 1000;
  if (!simulation.isOver) throw new Error(`${scheduler} left jobs unfinished, so its time says nothing`);
  return { root: outcome().queues[0], ms: performance.now() - start, simulatedMs: simulation.now, steps };
}

for (const scheduler of ['capacity', 'fair', 'fifo'] as const) {
  const { root, ms, simulatedMs } = run(scheduler, 1000, 1, 10);
  const about = `${Math.round(100 * (root?.utilisation ?? 0))}% used, ${root?.preempted.containers} preempted, ${(ms / 1000).toFixed(1)} s`;
  report(`${scheduler}: a day (${about})`, simulatedMs / ms, 'x real time', 'at least 2,000');
  // Ten jobs a node and day fill the cluster, so twenty are twice what it can serve.
  for (const jobs of [10, 20]) {
    const [short, long] = [run(scheduler, 100, 1, jobs), run(scheduler, 100, 10, jobs)];
    const times = `${(long.ms / 1000).toFixed(1)} and ${(short.ms / 1000).toFixed(1)} s`;
    report(
      `${scheduler}: ten days over one, ${jobs} jobs a node (${times})`,
      long.ms / short.ms,
      'times',
      'at most 13',
    );
    // What happens in the simulated cluster is the floor of that ratio.
    const preempted = [long, short].map(({ root }) => root?.preempted.containers).join(' and ');
    report(`  its events (${preempted} containers preempted)`, long.steps / short.steps, 'times');
  }
}
report('peak RSS', process.resourceUsage().maxRSS / 1024, 'MB', 'under 1,024');

for (const scheduler of ['capacity', 'fair'] as const) {
  const load = writeCluster({
    scheduler,
    nodes: 100,
    jobs: 100,
    spanMs: 3_600_000,
    taskMs: 630_000,
    tree: [1, 10_000],
  });
  const ms = timed(() => {
    for (const simulation = load(); !simulation.runOn(1e6); );
  });
  report(`${scheduler}: 100 jobs on 10,000 sibling queues`, ms / 1000, 's');
}
