import fc from 'fast-check';
import { expect, test } from 'vitest';
import { reusing } from '../../../src/core/util/reusing.js';

const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(0, 'a', null, undefined, new Map([[1, 2]]), new Map()),
    fc.array(tie('value'), { maxLength: 2 }),
    fc.dictionary(fc.constantFrom('0', 'a', '__proto__'), tie('value'), { noNullPrototype: true }),
  ),
}));

test('what reuses an older value is still what it was, and leaves the older one alone', () => {
  const holds = (before, after) => {
    const [was, is] = [before, after].map((each) => fc.stringify(each));
    const sorted = (text) => [...text].sort().join('');
    expect(sorted(fc.stringify(reusing(before, after)))).toBe(sorted(is));
    expect(fc.stringify(before)).toBe(was);
  };
  fc.assert(fc.property(value, value, holds), { seed: 34, numRuns: 2000 });
});

test('the parts that are repeated are the older ones', () => {
  const before = { same: { list: [1] }, other: { count: 1 } };
  expect(reusing(before, structuredClone(before))).toBe(before);
  expect(reusing(before, { same: { list: [1] }, other: { count: 2 } }).same).toBe(before.same);
});
