import type { Queue } from '../../model/queue.js';
import type { UserRow } from '../../present/columns/users.js';
import type { Session } from '../session.js';
import { VIEWS } from '../state.js';
import type { Command } from './command.js';

const move =
  (by: (session: Session) => number) =>
  (session: Session): void =>
    session.select(session.selectedIndex + by(session));
const inTree = ({ state }: Session): boolean => state.view === 'queues';

function foldOrLeave(session: Session): void {
  const queue = session.selectedRow<Queue>();
  if (!queue) return;
  if (!queue.leaf && !session.state.folded.has(queue.path))
    session.dispatch({ type: 'fold', path: queue.path, isFolded: true });
  else if (queue.parent) session.dispatch({ type: 'table', changes: { selected: queue.parent } });
}

function unfoldOrEnter(session: Session): void {
  const queue = session.selectedRow<Queue>();
  if (queue && session.state.folded.has(queue.path))
    session.dispatch({ type: 'fold', path: queue.path, isFolded: false });
  else if (queue && !queue.leaf) session.select(session.selectedIndex + 1);
}

function foldAll(session: Session): void {
  const branches = session.snapshot?.queues?.filter((queue) => !queue.leaf && queue.parent !== null) ?? [];
  const folded = new Set(session.state.folded.size > 0 ? [] : branches.map((queue) => queue.path));
  const selected = session.selectedRow<Queue>()?.path;
  session.set({ folded });
  // The selection goes to the ancestor that now hides it.
  session.dispatch({
    type: 'table',
    changes: { selected: [...folded].find((path) => selected?.startsWith(`${path}.`)) ?? selected },
  });
}

function goBack(session: Session): void {
  const { finished, scope } = session.state;
  if (session.tableState.find) session.dispatch({ type: 'table', changes: { find: '' } });
  else if (finished) session.set({ finished: undefined });
  else session.show(scope?.from ?? 'queues');
}

function find(session: Session): void {
  const preview = (text: string): void => {
    session.dispatch({ type: 'table', changes: { find: text } });
    const { table } = session;
    // In the tree the first rows are only the ancestors of what was found.
    const first = inTree(session)
      ? table?.rows?.findIndex((row) => table.keyOf(row).toLowerCase().includes(text.toLowerCase()))
      : 0;
    if (text !== '') session.select(first ?? 0);
  };
  session.set({ prompt: { label: 'Find: ', text: '', preview } });
}

export const NAVIGATION: Command[] = [
  { keys: ['Up', 'k'], help: 'Move up', hint: ['↑↓', 'move', 9], run: move(() => -1) },
  { keys: ['Down', 'j'], help: 'Move down', run: move(() => 1) },
  { keys: ['PgUp', 'Ctrl-B'], help: 'Move up a page', run: move(({ viewport }) => -viewport.rows) },
  { keys: ['PgDn', 'Ctrl-F'], help: 'Move down a page', run: move(({ viewport }) => viewport.rows) },
  { keys: ['Home', 'g'], help: 'Go to the first row', run: (session) => session.select(0) },
  { keys: ['End', 'G'], help: 'Go to the last row', run: (session) => session.select(Number.POSITIVE_INFINITY) },
  {
    keys: ['Left', 'h'],
    help: 'Fold the queue, or go to its parent',
    hint: ['←→', 'fold', 7],
    when: inTree,
    run: foldOrLeave,
  },
  { keys: ['Right', 'l'], help: 'Unfold the queue, or go into it', when: inTree, run: unfoldOrEnter },
  { keys: ['z'], help: 'Fold every queue, or unfold all', when: inTree, run: foldAll },
  {
    keys: ['Enter'],
    help: "Open the apps of the queue's subtree, or of the user",
    hint: ['Enter', 'apps', 2],
    when: ({ state, snapshot }) =>
      (state.view === 'queues' || state.view === 'users') && snapshot?.source.kind !== 'events',
    run(session) {
      const name = inTree(session) ? session.selectedRow<Queue>()?.path : session.selectedRow<UserRow>()?.name;
      if (name !== undefined) session.show('apps', { from: inTree(session) ? 'queues' : 'users', name });
    },
  },
  {
    keys: ['Esc'],
    help: 'Clear the find, or go back',
    hint: ['Esc', 'back', 3],
    when: (session) => !inTree(session) || session.tableState.find !== '',
    run: goBack,
  },
  {
    keys: ['1', '2', '3', '4', '5'],
    help: 'Open the queues, apps, users, nodes or events',
    run: (session, place) => session.show(VIEWS[place] ?? 'queues'),
  },
  {
    keys: ['Tab'],
    help: 'Open the next view',
    run: (session) => session.show(VIEWS[VIEWS.indexOf(session.state.view) + 1] ?? 'queues'),
  },
  { keys: ['/'], help: 'Find: keep the rows that hold a text', hint: ['/', 'find', 4], run: find },
];
