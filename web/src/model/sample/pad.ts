// A square to draw a digit in.
import { button, h } from '../../ui/dom.js';
import { DARKEST, digitOf, EXAMPLE_DIGITS, pixelsOf, SIDE } from './digits.js';

type Point = readonly [x: number, y: number];

const CANVAS_SIDE = 448;
/** The training images were drawn on this grid, filling its height, and then counted in blocks of 4 × 4. */
const GRID = 32;
const BLOCK = GRID / SIDE;
const PEN = 5.5;
const WIDEST = 22;

function trace(context: CanvasRenderingContext2D, strokes: Point[][], width: number): void {
  Object.assign(context, { lineWidth: width, lineCap: 'round', lineJoin: 'round' });
  context.beginPath();
  for (const stroke of strokes) {
    context.moveTo(...stroke[0]);
    for (const point of stroke) context.lineTo(...point);
  }
  context.stroke();
}

/** Scales and centres the strokes as the training images were, so that a digit may be drawn anywhere, at any size. */
function rasterize(strokes: Point[][]): string {
  const [[left, width], [top, height]] = [0, 1].map((axis) => {
    const positions = strokes.flat().map((point) => point[axis]);
    const least = positions.reduce((a, b) => Math.min(a, b));
    return [least, Math.max(positions.reduce((a, b) => Math.max(a, b)) - least, 1)];
  });
  const scaleY = (GRID - PEN) / Math.max(height, width / 2);
  const scaleX = Math.min(scaleY, (WIDEST - PEN) / width);
  const place = ([x, y]: Point): Point => [
    GRID / 2 + (x - left - width / 2) * scaleX,
    GRID / 2 + (y - top - height / 2) * scaleY,
  ];
  const context = h('canvas', { width: GRID, height: GRID }).getContext('2d') as CanvasRenderingContext2D;
  trace(
    context,
    strokes.map((stroke) => stroke.map(place)),
    PEN,
  );
  const { data } = context.getImageData(0, 0, GRID, GRID);
  const ink = Array<number>(SIDE * SIDE).fill(0);
  for (let i = 0; i < GRID * GRID; i++) {
    ink[Math.floor(i / GRID / BLOCK) * SIDE + Math.floor((i % GRID) / BLOCK)] += data[4 * i + 3] / 255;
  }
  return digitOf(ink.map(Math.round));
}

export class Pad {
  private readonly canvas = h('canvas', {
    id: 'pad',
    class: 'pad',
    width: CANVAS_SIDE,
    height: CANVAS_SIDE,
    role: 'img',
    'aria-label': 'A square to draw a digit in',
  });
  private strokes: Point[][] = [];
  private pixels = EXAMPLE_DIGITS[0];
  readonly element: HTMLElement;

  constructor(onChange: () => void) {
    const { canvas } = this;
    const extend = (event: PointerEvent) => {
      const scale = CANVAS_SIDE / canvas.clientWidth;
      this.strokes.at(-1)?.push([event.offsetX * scale, event.offsetY * scale]);
      this.pixels = rasterize(this.strokes);
      this.paint();
      onChange();
    };
    canvas.addEventListener('pointerdown', (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      this.strokes.push([]);
      extend(event);
    });
    canvas.addEventListener('pointermove', (event) => canvas.hasPointerCapture(event.pointerId) && extend(event));
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => this.paint());

    const replacer = (next: () => string) => () => {
      this.digit = next();
      onChange();
    };
    const nextExample = () => EXAMPLE_DIGITS[(EXAMPLE_DIGITS.indexOf(this.pixels) + 1) % EXAMPLE_DIGITS.length];
    this.element = h(
      'div',
      { class: 'stack drawing' },
      h('p', { class: 'caption' }, 'Draw a digit'),
      canvas,
      h(
        'div',
        { class: 'toolbar' },
        button(
          'Clear',
          replacer(() => '0'.repeat(SIDE * SIDE)),
        ),
        button('Next example', replacer(nextExample)),
      ),
    );
  }

  get digit(): string {
    return this.pixels;
  }

  set digit(digit: string) {
    this.pixels = digit;
    this.strokes = [];
    this.paint();
  }

  /** Shows the strokes, or without any the pixels. */
  private paint(): void {
    const context = this.canvas.getContext('2d') as CanvasRenderingContext2D;
    const ink = getComputedStyle(document.documentElement).getPropertyValue('--text');
    Object.assign(context, { fillStyle: ink, strokeStyle: ink, globalAlpha: 1 });
    context.clearRect(0, 0, CANVAS_SIDE, CANVAS_SIDE);
    trace(context, this.strokes, CANVAS_SIDE / 14);
    if (this.strokes.length > 0) return;
    const cell = CANVAS_SIDE / SIDE;
    for (const [i, pixel] of pixelsOf(this.pixels).entries()) {
      context.globalAlpha = pixel / DARKEST;
      context.fillRect((i % SIDE) * cell, Math.floor(i / SIDE) * cell, cell, cell);
    }
  }
}
