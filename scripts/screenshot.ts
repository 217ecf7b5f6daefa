/** `npm run screenshot`: runs the built demo in a pty and draws its cells as docs/screen.svg. */
import { writeFileSync } from 'node:fs';
import { Terminal } from '../test/support/terminal.js';

const [COLUMNS, ROWS, WIDTH, HEIGHT, MARGIN] = [132, 28, 8.4, 18, 12];
const [BACKGROUND, FOREGROUND] = ['#16181d', '#d7dae0'];
const PALETTE: Record<number, string> = { 1: '#ef6b73', 31: '#0087af', 35: '#00af5f', 172: '#d78700' };
const EIGHTHS = ' ▏▎▍▌▋▊▉█';

const terminal = Terminal.yarnTop(['--demo', '--at', '0'], { cols: COLUMNS, rows: ROWS });
await terminal.waitFor(/T\+20s/);
terminal.type(' /reports\r\x1b');
await terminal.waitFor(/^(?![\s\S]*find ")[\s\S]*PAUSED[\s\S]*─ root.prod.reports/);

const shapes: string[] = [];
for (let row = 0; row < ROWS; row++) {
  const words: { x: string; end: number; style: string; text: string }[] = [];
  const y = MARGIN + row * HEIGHT;
  for (let column = 0; column < COLUMNS; column++) {
    const cell = terminal.screen.buffer.active.getLine(row)?.getCell(column);
    if (!cell) continue;
    const [x, glyph] = [(MARGIN + column * WIDTH).toFixed(1), cell.getChars().trim()];
    if (cell.isInverse() && column === 0)
      shapes.push(`<rect x="${x}" y="${y}" width="${COLUMNS * WIDTH}" height="${HEIGHT}" fill="${FOREGROUND}"/>`);
    const style = `fill="${cell.isInverse() ? BACKGROUND : (PALETTE[cell.getFgColor()] ?? FOREGROUND)}"${cell.isDim() ? ' opacity=".5"' : ''}`;
    // Fonts leave gaps between blocks, so bars are drawn.
    if (glyph && EIGHTHS.includes(glyph))
      shapes.push(
        `<rect x="${x}" y="${y + 2}" width="${((WIDTH * EIGHTHS.indexOf(glyph)) / 8 + 0.3).toFixed(1)}" height="${HEIGHT - 4}" ${style}/>`,
      );
    else if (glyph) {
      const key = style + (cell.isBold() ? ' font-weight="bold"' : '');
      const [last, text] = [words.at(-1), glyph.replace('&', '&amp;').replace('<', '&lt;')];
      // Word by word, so that a font of another width cannot drift far.
      if (last?.end === column && last.style === key && last.text.length < 12)
        Object.assign(last, { end: column + 1, text: last.text + text });
      else words.push({ x, end: column + 1, style: key, text });
    }
  }
  for (const { x, style, text } of words) shapes.push(`<text x="${x}" y="${y + 14}" ${style}>${text}</text>`);
}
await terminal.kill();
const size = `width="${Math.ceil(COLUMNS * WIDTH + 2 * MARGIN)}" height="${ROWS * HEIGHT + 2 * MARGIN}"`;
writeFileSync(
  'docs/screen.svg',
  `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="14">\n<rect ${size} rx="8" fill="${BACKGROUND}"/>\n${shapes.join('\n')}\n</svg>\n`,
);
