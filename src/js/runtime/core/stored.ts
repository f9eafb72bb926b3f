import { type TypeRecord, typeByNumber } from '../dtypes.js';
import { adopt, allocate, beginCall, type Cell, enforceBudget, restore, share, touch } from './cells.js';
import { writeList } from './channel.js';
import { core } from './core.js';

/** What a tensor is beneath its public face. Whoever makes one releases its cell. */
export interface Stored {
  readonly cell: Cell;
  readonly type: TypeRecord;
  /** Shared between tensors, and never handed out. */
  readonly shape: readonly number[];
  /** The values of an input that has no buffer. */
  readonly numbers?: readonly number[];
}

/** Its address tells the core that the values follow in the request. */
const NO_BUFFER: Cell = { address: 1, bytes: 0, spilled: undefined, keeper: undefined, users: 0, stamp: 0, index: 0 };

/** An op's input of up to MAX_RANK numbers that fit `type`. It holds nothing, so it is not released. */
export function inline(numbers: readonly number[], type: TypeRecord, shape: readonly number[]): Stored {
  return { cell: NO_BUFFER, type, shape, numbers };
}

export function isSameShape(a: readonly number[], b: readonly number[]): boolean {
  if (a === b) return true;
  let same = a.length === b.length;
  for (let axis = 0; same && axis < a.length; axis++) same = a[axis] === b[axis];
  return same;
}

export function sizeOf(shape: readonly number[]): number {
  // Huge sizes beside a zero would multiply to NaN.
  return shape.includes(0) ? 0 : shape.reduce((count, size) => count * size, 1);
}

/** Uninitialized storage. Strings have no fixed width, so they give their `bytes`. */
export function allocateStored(caller: string, type: TypeRecord, shape: readonly number[], bytes?: number): Stored {
  beginCall();
  enforceBudget(caller);
  const size = sizeOf(shape);
  const address = bytes === undefined ? allocate(caller, type.number, size) : allocate(caller, 0, bytes);
  return { cell: adopt(address, bytes ?? size * type.info.bytes), type, shape };
}

export function viewOf({ cell, type }: Stored, shape: readonly number[]): Stored {
  return { cell: share(cell), type, shape };
}

/** Starts a call into the core, with all of its inputs in the heap. */
export function beginCallWith(caller: string, inputs: readonly Stored[]): void {
  beginCall();
  for (let i = 0; i < inputs.length; i++) touch(inputs[i].cell);
  for (let i = 0; i < inputs.length; i++) restore(caller, inputs[i].cell);
  enforceBudget(caller);
}

/** Writes a tensor into a request at word `at`, and gives the next free word. */
export function writeStored(request: Float64Array, at: number, { cell, type, shape, numbers }: Stored): number {
  request[at] = cell.address;
  request[at + 1] = type.number;
  let next = writeList(request, at + 2, shape);
  if (numbers !== undefined) for (let i = 0; i < numbers.length; i++) request[next++] = numbers[i];
  return next;
}

/** Results mostly have the shape of the one before, which saves making an array. */
let latestShape: readonly number[] = [];

function readShape(reply: Float64Array, at: number): readonly number[] {
  const rank = reply[at] | 0;
  let same = rank === latestShape.length;
  for (let axis = 0; same && axis < rank; axis++) same = reply[at + 1 + axis] === latestShape[axis];
  if (same) return latestShape;
  const shape: number[] = [];
  for (let axis = 0; axis < rank; axis++) shape.push(reply[at + 1 + axis] | 0);
  latestShape = shape;
  return shape;
}

/** Takes over the tensor at word `at` of a reply. It may be a view of `source`. */
export function readStored(reply: Float64Array, at: number, source: Stored | undefined): Stored {
  const address = reply[at];
  const isView = source !== undefined && source.cell.address === address;
  if (isView) core._release(address);
  const cell = isView ? share(source.cell) : adopt(address, reply[at + 1]);
  return { cell, type: typeByNumber(reply[at + 2] | 0), shape: readShape(reply, at + 3) };
}
