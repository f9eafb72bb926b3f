// Reads stored values back into JavaScript.
import { formatShape, refuse } from '../errors.js';
import { release } from '../runtime/cells.js';
import { runOp } from '../runtime/eager.js';
import { opNamed } from '../runtime/op-table.js';
import { type Stored, sizeOf } from '../runtime/stored.js';
import { carrierOf, type Elements, elementsOf, type Scalar, type TypedArray } from './arrays.js';
import { stringReader } from './strings.js';

/** A scalar, or arrays of them nested to any depth. */
export type NestedArray = Scalar | NestedArray[];

/** Engines end the process, with no error to catch, on plain arrays not far past this. */
const MAX_ARRAY_ITEMS = 10 ** 8;

function withElements<T>(caller: string, stored: Stored, use: (elements: Elements) => T): T {
  const carrier = carrierOf(stored.type);
  if (carrier === stored.type) return use(elementsOf(stored));
  const wide = runOp(opNamed('cast', caller), [stored], carrier.number);
  try {
    return use(elementsOf(wide));
  } finally {
    release(wide.cell);
  }
}

export function readData(caller: string, stored: Stored): TypedArray | string[] {
  if (stored.type.name === 'string') return readNested(caller, stored, [sizeOf(stored.shape)]) as string[];
  return withElements(caller, stored, (all) => all.slice());
}

function nest(shape: readonly number[], elementAt: (index: number) => Scalar): NestedArray {
  let next = 0;
  const build = (axis: number): NestedArray => {
    if (axis === shape.length) return elementAt(next++);
    const items: NestedArray[] = [];
    for (let i = 0; i < shape[axis]; i++) items.push(build(axis + 1));
    return items;
  };
  return build(0);
}

/** The values as nested arrays of `shape`, which has as many elements as the tensor. */
export function readNested(caller: string, stored: Stored, shape: readonly number[]): NestedArray {
  const filled = shape.includes(0) ? shape.slice(0, shape.indexOf(0)) : shape;
  if (sizeOf(filled) > MAX_ARRAY_ITEMS) {
    const problem = `shape ${formatShape(shape)} is past the limit of ${MAX_ARRAY_ITEMS} items in plain arrays`;
    refuse('LIMIT_EXCEEDED', caller, `${problem}; use data()`);
  }
  const { kind } = stored.type.info;
  if (kind === 'other') return nest(shape, stringReader(stored));
  return withElements(caller, stored, (all) => {
    if (kind === 'complex') return nest(shape, (i) => ({ re: all[2 * i] as number, im: all[2 * i + 1] as number }));
    return nest(shape, kind === 'bool' ? (i) => all[i] !== 0 : (i) => all[i]);
  });
}
