// The lead on each work, as bars on a log scale that start from a tie.
import { figure } from './format.mjs';

const WIDTH = 800;
const [LEFT, RIGHT, TOP] = [310, WIDTH - 60, 72];
const BAR = 12;

// The chart brings its own background, since a page's theme need not be the system's.
const STYLE = `
  svg { --paper: #fff; --ink: #1f2328; --grid: #d1d9e0; --engine0: #0969da; --engine1: #d4760a; --engine2: #1a7f37 }
  @media (prefers-color-scheme: dark) {
    svg { --paper: #0d1117; --ink: #e6edf3; --grid: #3d444d; --engine0: #4493f8; --engine1: #f0a04b; --engine2: #3fb950 }
  }
  text { font: 13px system-ui, sans-serif; fill: var(--ink); dominant-baseline: central }
  .title { font-size: 15px; font-weight: 600 }
  .value { font-size: 11px; paint-order: stroke; stroke: var(--paper); stroke-width: 3px }
`;

/** @param {string} tag @param {Record<string, string | number>} attributes @param {string} [content] */
function element(tag, attributes, content = '') {
  const pairs = Object.entries(attributes).map(
    ([name, value]) => ` ${name}="${typeof value === 'number' ? Number(value.toFixed(1)) : value}"`,
  );
  return `<${tag}${pairs.join('')}>${content}</${tag}>`;
}

/** @param {number} x @param {number} y @param {number} width @param {number} height @param {string} colour */
const box = (x, y, width, height, colour) => element('rect', { x, y, width, height, style: `fill: var(--${colour})` });

/** @param {string[]} labels @param {{ title: string, ratios: number[] }[]} runs one for each engine */
export function drawChart(labels, runs) {
  const ratios = runs.map((run) => run.ratios);
  const lowest = Math.floor(Math.log2(Math.min(0.5, ...ratios.flat())));
  const highest = Math.ceil(Math.log2(Math.max(2, ...ratios.flat())));
  /** @param {number} ratio */
  const xOf = (ratio) => LEFT + ((Math.log2(ratio) - lowest) / (highest - lowest)) * (RIGHT - LEFT);
  const rowHeight = (runs.length + 1) * BAR;
  const bottom = TOP + labels.length * rowHeight;
  const title = 'How many times as fast tensorcast is as the fastest peer';

  const parts = [box(0, 0, WIDTH, bottom + 32, 'paper'), element('text', { x: 16, y: 22, class: 'title' }, title)];
  for (const [engine, run] of runs.entries()) {
    const x = 16 + engine * 140;
    parts.push(box(x, 42, BAR, BAR, `engine${engine}`), element('text', { x: x + 18, y: 48 }, run.title));
  }
  for (let power = lowest; power <= highest; power++) {
    const x = xOf(2 ** power);
    parts.push(box(x, TOP, 1, bottom - TOP, 'grid'));
    parts.push(element('text', { x, y: bottom + 14, 'text-anchor': 'middle' }, `${2 ** power}×`));
  }
  for (const [row, label] of labels.entries()) {
    const middle = TOP + (row + 0.5) * rowHeight;
    parts.push(element('text', { x: LEFT - 12, y: middle, 'text-anchor': 'end' }, label));
    for (const engine of runs.keys()) {
      const ratio = ratios[engine][row];
      const y = middle + (engine - runs.length / 2) * BAR;
      const [from, to] = [xOf(Math.min(ratio, 1)), xOf(Math.max(ratio, 1))];
      parts.push(box(from, y, Math.max(to - from, 1), BAR - 1, `engine${engine}`));
      parts.push(element('text', { x: to + 6, y: y + BAR / 2, class: 'value' }, `${figure(ratio)}×`));
    }
  }
  const content = ['', element('title', {}, title), element('style', {}, STYLE), ...parts, ''].join('\n');
  const frame = { xmlns: 'http://www.w3.org/2000/svg', viewBox: `0 0 ${WIDTH} ${bottom + 32}`, width: WIDTH };
  return `${element('svg', { ...frame, role: 'img' }, content)}\n`;
}
