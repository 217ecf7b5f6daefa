import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Queries } from '../../../src/show/ui/queries.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** How often each query is loaded in an hour. */
async function loadsInAnHour(...queries) {
  const counts = queries.map(() => 0);
  const loading = (takesMs, place) => () => {
    counts[place]++;
    return new Promise((resolve) => setTimeout(resolve, takesMs));
  };
  const view = new Queries(() => undefined);
  view.keep(
    queries.map(({ takesMs, ...rest }, place) => ({ key: `${place}`, load: loading(takesMs, place), ...rest })),
  );
  await vi.advanceTimersByTimeAsync(3_599_000);
  view.pause();
  return counts;
}

test('a cheap query keeps its pace, and one that is not repeated is loaded once', async () => {
  expect(await loadsInAnHour({ takesMs: 10, everyMs: 3000 }, { takesMs: 10 })).toEqual([1200, 1]);
});

test('slow queries are together open for less than a tenth of the time', async () => {
  const counts = await loadsInAnHour(...Array.from({ length: 4 }, () => ({ takesMs: 1000, everyMs: 5000 })));
  expect(Math.max(...counts) * 4).toBeLessThan(360);
  expect(Math.min(...counts)).toBeGreaterThan(60);
});

test('a slow cluster does not hold back the query of another, and is still asked each minute', async () => {
  const [quick, slow] = await loadsInAnHour(
    { takesMs: 400, everyMs: 5000, server: 'a' },
    { takesMs: 30_000, everyMs: 5000, server: 'b' },
  );
  expect([quick, slow]).toEqual([720, 40]);
});
