// Prints tensors as NumPy does, reading only the elements that are shown.

import { bytesOf, release } from '../core/cells.js';
import { allocateStored, type Stored, sizeOf } from '../core/stored.js';
import type { DTypeInfo } from '../dtypes.js';
import { formatShape } from '../errors.js';
import type { Scalar } from './arrays.js';
import { readNested } from './decode.js';
import { stringReader } from './strings.js';

const OPENING = 'Tensor(';
const LINE_WIDTH = 80;
const MOST_SHOWN = 1000;
const EDGE_ITEMS = 3;
const LONGEST_STRING = 200;

/** Flat positions nested like the tensor, with null where items are left out. */
type Outline = number | null | Outline[];

function outline(shape: readonly number[], positions: number[]): Outline {
  const abridged = sizeOf(shape) > MOST_SHOWN;
  const build = (axis: number, start: number): Outline => {
    if (axis === shape.length) return positions.push(start) - 1;
    const items: Outline[] = [];
    for (let i = 0; i < shape[axis]; i++) {
      // Many short axes would get past the abridging of long ones.
      if (positions.length >= MOST_SHOWN) return [...items, null];
      if (abridged && i === EDGE_ITEMS && shape[axis] > 2 * EDGE_ITEMS) {
        items.push(null);
        i = shape[axis] - EDGE_ITEMS;
      }
      items.push(build(axis + 1, start * shape[axis] + i));
    }
    return items;
  };
  return build(0, 0);
}

function pick(stored: Stored, positions: number[]): Scalar[] {
  if (stored.type.name === 'string') return positions.map(stringReader(stored));
  const picked = allocateStored('toString', stored.type, [positions.length]);
  try {
    const width = stored.type.info.bytes;
    const [from, to] = [bytesOf(stored.cell), bytesOf(picked.cell)];
    for (const [i, position] of positions.entries()) {
      to.set(from.subarray(position * width, (position + 1) * width), i * width);
    }
    return readNested('toString', picked, picked.shape) as Scalar[];
  } finally {
    release(picked.cell);
  }
}

/** The fewest digits that read back as the same float32 or float64, and no zeros in place of true digits. */
function formatFloat(value: number, info: DTypeInfo): string {
  if (Object.is(value, -0)) return '-0';
  let short = value;
  for (let digits = 9; info.mantissaBits !== 52 && digits > 0; digits--) {
    if (Math.fround(Number(value.toPrecision(digits))) === value) short = Number(value.toPrecision(digits));
  }
  if (!Number.isInteger(value)) return String(short);
  return Number.isSafeInteger(value) ? String(value) : short.toExponential();
}

function formatScalar(value: Scalar, info: DTypeInfo): string {
  if (typeof value === 'string') {
    return JSON.stringify(value.length > LONGEST_STRING ? `${value.slice(0, LONGEST_STRING)}…` : value);
  }
  if (typeof value !== 'object') return info.kind === 'float' ? formatFloat(value as number, info) : String(value);
  const imaginary = formatFloat(value.im, info);
  return `${formatFloat(value.re, info)}${imaginary.startsWith('-') ? '' : '+'}${imaginary}j`;
}

function layOut(item: Outline, texts: string[], rank: number, indent: number): string {
  if (item === null) return '...';
  if (typeof item === 'number') return texts[item];
  const parts = item.map((inner) => layOut(inner, texts, rank - 1, indent + 1));
  const margin = ' '.repeat(indent + 1);
  if (rank > 1) return `[${parts.join(`,${rank > 2 ? '\n\n' : '\n'}${margin}`)}]`;
  const perLine = Math.max(1, Math.floor((LINE_WIDTH - indent) / (parts[0].length + 2)));
  return `[${parts.map((part, i) => (i === 0 ? part : `,${i % perLine ? ' ' : `\n${margin}`}${part}`)).join('')}]`;
}

function formatValues(stored: Stored): string {
  const { shape, type } = stored;
  if (sizeOf(shape) === 0) return '[]';
  const positions: number[] = [];
  const items = outline(shape, positions);
  const texts = pick(stored, positions).map((value) => formatScalar(value, type.info));
  const aligned = type.name !== 'string' && (shape.length > 1 || texts.join(', ').length > LINE_WIDTH - OPENING.length);
  const width = aligned ? Math.max(...texts.map((text) => text.length)) : 0;
  const padded = texts.map((text) => text.padStart(width));
  return layOut(items, padded, shape.length, OPENING.length);
}

export function formatTensor(stored: Stored, disposed: boolean): string {
  const values = disposed ? 'disposed' : formatValues(stored);
  return `${OPENING}${values}, dtype=${stored.type.name}, shape=${formatShape(stored.shape)})`;
}
