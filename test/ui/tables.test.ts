import { expect, test } from 'vitest';
import { cellOf } from '../../src/present/column.js';
import { initialState } from '../../src/ui/state.js';
import { TREE_INPUTS, tableBuilder } from '../../src/ui/tables.js';
import { fixture, savedSnapshot } from '../support/program.js';

const snapshot = await savedSnapshot(fixture('captures/3.4.2-capacity'));
const state = initialState({});

test('the tree is built again only when a part that it shows has changed', () => {
  const tableOf = tableBuilder('ann');
  const first = tableOf(state, snapshot, () => []);
  expect(tableOf(state, { ...snapshot, time: '2030-01-01T00:00:00Z' }, () => [])).toBe(first);
  expect(tableOf(state, { ...snapshot, nodes: [] }, () => [])).not.toBe(first);
});

test("the tree's cells read no other part of the snapshot", () => {
  const read = new Set();
  const watched = new Proxy(snapshot, { get: (target, part) => read.add(part) && target[part] });
  const { rows, columns, context } = tableBuilder('ann')(state, watched, () => []);
  for (const row of rows) for (const column of columns) cellOf(column, row, context);
  expect(read).toEqual(new Set(TREE_INPUTS));
});
