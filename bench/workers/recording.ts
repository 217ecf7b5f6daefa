import { statSync } from 'node:fs';
import { explain } from '../../src/explain/explain.js';
import { Recorder } from '../../src/history/recorder.js';
import { Recording } from '../../src/history/recording.js';
import { snapshotOf } from '../../src/simulator/view/snapshot.js';
import { Random } from '../../src/simulator/workload/random.js';
import { heapMB, median, report, timed } from '../figures.js';
import { DAY_MS, writeCluster } from './cluster.js';

const FRAMES = 8640;
const WARM_UP_MS = 4 * 3_600_000;

async function record(): Promise<number> {
  const simulation = writeCluster({
    scheduler: 'capacity',
    nodes: 200,
    jobs: 13_000,
    spanMs: DAY_MS + WARM_UP_MS,
    taskMs: 1_200_000,
    nodeGB: 320,
  })();
  const [day, tenth] = [await Recorder.open('day'), await Recorder.open('tenth')];
  let apps = 0;
  for (let frame = 0; frame < FRAMES; frame++) {
    simulation.runTo(WARM_UP_MS + frame * 10_000);
    const snapshot = explain(snapshotOf(simulation, { kind: 'simulation', name: 'busy' }, false));
    apps += snapshot.apps?.length ?? 0;
    day.append(snapshot);
    if (frame < FRAMES / 10) tenth.append(snapshot);
  }
  for (const recorder of [day, tenth]) recorder.close();
  return apps / FRAMES;
}

function openAndJump(name: string): { ms: number; heap: number } {
  const random = new Random(1);
  const jump = (recording: Recording): unknown =>
    recording.at(random.between(recording.first.header.time, recording.end.time));
  const times = Array.from({ length: 41 }, () =>
    timed(() => {
      const recording = new Recording(name);
      jump(recording);
      recording.close();
    }),
  );
  const before = heapMB();
  const recording = new Recording(name);
  const held = [jump(recording), recording.cells(170)];
  return { ms: median(times), heap: held && heapMB() - before };
}

const apps = await record();
report(`a day of 200 queues and ${Math.round(apps)} apps on average`, statSync('day').size / 1e6, 'MB', 'at most 100');
const [tenth, day] = [openAndJump('tenth'), openAndJump('day')];
report(
  `opening and jumping, over a tenth (${day.ms.toFixed(0)} and ${tenth.ms.toFixed(0)} ms)`,
  day.ms / tenth.ms,
  'times',
  'at most 2',
);
report('memory that the open day holds', day.heap, 'MB', `a tenth holds ${tenth.heap.toFixed(1)}`);
