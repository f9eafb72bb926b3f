// Draws pictures, masks, boxes and scores.
import { type Child, h } from '../ui/dom.js';
import type { Box, Picture, Score } from './protocol.js';

/** A smaller picture shows its pixels as squares. */
const SMOOTH_FROM = 48;

const formatScore = (score: number) => `${(100 * score).toFixed(1)}%`;

function canvasOf({ pixels, caption }: Picture): HTMLCanvasElement {
  const { width, height } = pixels;
  const canvas = h('canvas', {
    width,
    height,
    role: 'img',
    'aria-label': caption,
    class: width < SMOOTH_FROM && 'coarse',
  });
  canvas.getContext('2d')?.putImageData(pixels, 0, 0);
  return canvas;
}

const figure = (caption: string, ...layers: Child[]): HTMLElement =>
  h('figure', {}, h('div', { class: 'layers' }, ...layers), h('figcaption', { class: 'caption' }, caption));

/** A mask is drawn over the input, if that is a picture. */
export function pictureFigure(picture: Picture, under?: Picture): HTMLElement {
  return figure(picture.caption, under && canvasOf(under), canvasOf(picture));
}

export function boxesFigure(boxes: readonly Box[], under: Picture): HTMLElement {
  const frames = boxes.map(({ edges: [top, left, bottom, right], label, score }) => {
    const frame = h(
      'div',
      { class: left > 0.5 ? 'box right' : 'box' },
      h('span', {}, h('bdi', {}, label), ` ${Math.round(100 * score)}%`),
    );
    frame.style.inset = [top, 1 - right, 1 - bottom, left]
      .map((share) => `${100 * Math.min(1, Math.max(0, share))}%`)
      .join(' ');
    return frame;
  });
  const caption = boxes.length === 0 ? 'Nothing was found' : `${boxes.length} ${boxes.length === 1 ? 'box' : 'boxes'}`;
  // The likeliest is drawn last, and so on top.
  return figure(caption, canvasOf(under), ...frames.reverse());
}

/** `format` heads the smaller model's column. */
export function scoreTable(name: string, scores: readonly Score[], format: string | undefined): HTMLElement {
  const columns = scores.some(({ smaller }) => smaller !== undefined) ? ['Original', format] : ['Score'];
  const cell = (score: number) => {
    const bar = h('span', { class: 'bar' });
    bar.style.width = `${100 * score}%`;
    return h('td', {}, h('div', {}, h('span', { class: 'track' }, bar), formatScore(score)));
  };
  const rows = scores.map(({ index, label, value, smaller }, rank) =>
    h(
      'tr',
      { class: rank === 0 && 'best' },
      h('th', { scope: 'row' }, label ?? String(index)),
      cell(value),
      smaller !== undefined && cell(smaller),
    ),
  );
  const head = h('tr', {}, ...['Class', ...columns].map((heading) => h('th', { scope: 'col' }, heading)));
  const kind = scores.some(({ label }) => label) ? 'scores labelled' : 'scores';
  return h('table', { class: kind, 'aria-label': name }, h('thead', {}, head), h('tbody', {}, ...rows));
}
