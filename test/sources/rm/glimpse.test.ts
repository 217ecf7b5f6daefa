import { expect, onTestFinished, test, vi } from 'vitest';
import { withHistory } from '../../../src/sources/history/with-history.js';
import { decodeStream } from '../../../src/sources/rm/decode/json-stream.js';
import { Client } from '../../../src/sources/rm/http/client.js';
import { connect } from '../../support/mock-rm.js';
import { brokenSums } from '../../support/sums.js';
import { chunked, refusal, times } from './stand-ins.js';

/** The frames of a screen's start on an RM that gives only beans, of 4 kB each. Every leaf holds 1G. */
async function start({ parents = 12, leaves = 30, hasLabels = false, ...options } = {}) {
  const beanOf = (path, heldGB) => ({
    name: `Hadoop:service=ResourceManager,name=QueueMetrics,${path.split('.').map((name, depth) => `q${depth}=${name}`)}`,
    'tag.Queue': path,
    ...{ AllocatedMB: 1024 * heldGB, AllocatedVCores: heldGB, AllocatedContainers: heldGB },
    ...{
      PendingMB: 0,
      PendingVCores: 0,
      PendingContainers: 0,
      ReservedMB: 0,
      ReservedVCores: 0,
      ReservedContainers: 0,
    },
    padding: 'x'.repeat(4000),
  });
  const branch = (parent) => [beanOf(parent, leaves), ...times(leaves, (leaf) => beanOf(`${parent}.t${leaf}`, 1))];
  const beans = [beanOf('root', parents * leaves), ...times(parents, (number) => branch(`root.o${number}`)).flat()];
  const answerTo = (path) => {
    if (path === '/info') return { clusterInfo: { id: 1, haState: 'ACTIVE' } };
    if (path.includes('partition=')) return { beans: hasLabels ? [{ 'tag.Partition': 'gpu' }] : [] };
    if (!path.includes('QueueMetrics')) throw refusal(404);
    const pattern = new RegExp(`^${path.split('qry=')[1].replace(/,\*$/, '(,.+)?').replaceAll('*', '[^,]*')}$`);
    return { beans: beans.filter(({ name }) => pattern.test(name)) };
  };
  const call = vi
    .spyOn(Client.prototype, 'call')
    .mockImplementation(async (_, { path, decoder, decode = decodeStream }) =>
      decode(chunked(JSON.stringify(answerTo(path)), 2 ** 18), decoder),
    );
  onTestFinished(() => call.mockRestore());
  const source = withHistory(connect('http://a:1', { progressive: true, ...options }));
  const frames = [];
  const stop = source.subscribe((frame) => frames.push(frame));
  await vi.waitUntil(() => frames.at(-1)?.asOf.gauges, 20_000);
  stop();
  return { frames, history: source.history };
}

test('a screen first has the top of a large tree and its first branches, which add up and are called a part', async () => {
  const { frames, history } = await start();
  const [first, whole] = frames;
  const parentsIn = ({ queues }) => queues.filter(({ leaf }) => !leaf).map(({ path }) => path);
  expect(parentsIn(first)).toEqual(['root', 'root.o1', 'root.o2']);
  expect([first.cluster.allocated.memoryMB, brokenSums(first)]).toEqual([360 * 1024, []]);
  expect(first.problems).toEqual([{ part: 'jmx', message: 'only the first queues have been read so far' }]);
  expect([whole.queues.length, whole.problems]).toEqual([373, []]);
  expect([history.frames()[0].queues.length, history.events()]).toEqual([373, []]);
});

test.each([
  ['a small tree', { leaves: 5 }, 73],
  ['few branches', { parents: 3, leaves: 120 }, 364],
  ['labels, which those beans leave out', { hasLabels: true }, 373],
  ['a recording', { readsAllAlike: true }, 373],
])('the first frame is whole with %s', async (_, options, queues) => {
  expect((await start(options)).frames[0].queues).toHaveLength(queues);
});
