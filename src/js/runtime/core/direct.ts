// Calls that need no request: elementwise ones that are one loop, and whole reductions. src/bindings/direct.cpp is the other end.
import { type TypeRecord, typeByNumber } from '../dtypes.js';
import { adopt, beginCall, enforceBudget, touch } from './cells.js';
import { words } from './channel.js';
import { core } from './core.js';
import { accepts, type DirectCall, type Op } from './op-table.js';
import { isSameShape, type Stored } from './stored.js';

function prepare(op: Op, operands: TypeRecord, target: number): DirectCall | null {
  if (core.prepareDirect(op.address, operands.number, target) !== 0 || words()[0] === 0) return null;
  const type = typeByNumber(words()[1]);
  return { address: words()[0] | 0, type, growth: type.info.bytes / operands.info.bytes };
}

/** The result, or undefined if the call needs the general path. An op with one input is given it twice. */
export function runDirect(op: Op, x: Stored, y: Stored, target: number): Stored | undefined {
  const { type, shape, cell } = x;
  if (op.direct === undefined || type !== y.type || !isSameShape(shape, y.shape)) return undefined;
  if (cell.address === 0 || y.cell.address === 0) return undefined;
  const key = 32 * target + type.number;
  let call = op.direct[key];
  if (call === undefined) call = op.direct[key] = prepare(op, type, target);
  if (call === null) return undefined;
  beginCall();
  touch(cell);
  touch(y.cell);
  enforceBudget(op.caller);
  const address = core._runDirect(call.address, cell.address, y.cell.address) >>> 0;
  return address === 0 ? undefined : { cell: adopt(address, cell.bytes * call.growth), type: call.type, shape };
}

const SCALAR: readonly number[] = Object.freeze([]);

/** Likewise for a reduction over all axes, whose result has the dtype of its input. */
export function reduceDirect(op: Op, { type, cell }: Stored): Stored | undefined {
  if (cell.address === 0 || !accepts(op, type)) return undefined;
  beginCall();
  touch(cell);
  enforceBudget(op.caller);
  const { bytes } = type.info;
  const address = core._reduceDirect(op.address, type.number, cell.address, cell.bytes / bytes) >>> 0;
  return address === 0 ? undefined : { cell: adopt(address, bytes), type, shape: SCALAR };
}
