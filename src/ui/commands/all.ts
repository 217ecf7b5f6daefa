import { fullTitle } from '../../present/column.js';
import type { Fact } from '../../present/explanation.js';
import { selectedDetail } from '../details/selected.js';
import type { Session } from '../session.js';
import { APPS, openAppDetail } from './apps.js';
import type { Command } from './command.js';
import { NAVIGATION } from './navigation.js';
import { TABLE } from './table.js';
import { TIME } from './time.js';

function openText(session: Session, title: string, facts: () => Fact[]): void {
  session.set({ overlay: { kind: 'text', title, facts, position: 0 } });
}

function helpFacts(session: Session): Fact[] {
  return [
    ...availableCommands(session).map(({ keys, help }): Fact => [keys.join(' '), help]),
    ['', 'Columns of this view. A dot is zero, a dash is unknown, and ! marks a negative figure from the RM.'],
    ...(session.table?.columns ?? []).map((column): Fact => [fullTitle(column), column.meaning]),
  ];
}

function problemFacts({ snapshot }: Session): Fact[] {
  const facts = snapshot?.problems.map(({ part, message }): Fact => [part, message]) ?? [];
  return facts.length > 0 ? facts : [['', 'None.']];
}

const GENERAL: Command[] = [
  {
    keys: ['d'],
    help: 'Show all the detail of the selected row',
    hint: ['d', 'detail', 5],
    run(session) {
      if (session.state.view === 'apps') openAppDetail(session);
      else openText(session, selectedDetail(session)?.title ?? '', () => selectedDetail(session)?.facts ?? []);
    },
  },
  {
    keys: ['!'],
    help: 'List what could not be read, or did not add up',
    run: (session) => openText(session, 'Problems', () => problemFacts(session)),
  },
  {
    keys: ['w'],
    help: 'Write the snapshot to a JSON file in the current folder',
    hint: ['w', 'save', 13],
    when: ({ host }) => host.saveSnapshot !== undefined,
    run: (session) =>
      session.attempt(
        () => session.snapshot && session.notify(`Saved ${session.host.saveSnapshot?.(session.snapshot)}`),
      ),
  },
  {
    keys: ['?'],
    help: 'Show help',
    hint: ['?', 'help', 0],
    run: (session) => openText(session, 'Help', () => helpFacts(session)),
  },
  { keys: ['Ctrl-Z'], help: 'Suspend', run: ({ controls }) => controls.suspend() },
  { keys: ['q', 'Ctrl-C'], help: 'Quit', hint: ['q', 'quit', 1], run: ({ controls }) => controls.quit() },
];

export const COMMANDS: readonly Command[] = [...NAVIGATION, ...APPS, ...TABLE, ...TIME, ...GENERAL];

export function availableCommands(session: Session): Command[] {
  return COMMANDS.filter((command) => command.when?.(session) ?? true);
}
