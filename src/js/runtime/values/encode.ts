// Stores JavaScript values in the heap.

import { release } from '../core/cells.js';
import { runOp } from '../core/eager.js';
import { opNamed } from '../core/op-table.js';
import { allocateStored, type Stored } from '../core/stored.js';
import type { DTypeInfo, TypeRecord } from '../dtypes.js';
import { describe, refuse, TensorcastError } from '../errors.js';
import { carrierOf, type Elements, elementsOf, typeOfArray } from './arrays.js';
import { SPELLED_FLOATS } from './json.js';
import { ByteString, inferType, isComplex, type Literal } from './literal.js';
import { storeStrings } from './strings.js';

function refuseElement(caller: string, value: unknown, { name, kind, min, max }: DTypeInfo): never {
  const isNumber = typeof value === 'number' || typeof value === 'bigint';
  const holds = kind === 'bool' ? 'true and false, or 1 and 0' : `whole numbers from ${min} to ${max}`;
  const remedy =
    isNumber && name !== 'string'
      ? `, which holds ${holds}; use a dtype that holds it, and cast if it should be rounded`
      : '; convert it first';
  const shown = isComplex(value) ? 'a complex number' : describe(value);
  return refuse('INVALID_VALUE', caller, `${shown} does not fit ${name}${remedy}`);
}

/** In `divide(pixels, 127.5)` it is the tensor that has the wrong dtype, not the number. */
function refuseBesideTensor(caller: string, literal: Literal, error: TensorcastError): void {
  const { info } = literal.type as TypeRecord;
  const own = inferType(caller, literal.sorts).info;
  if (!info.kind.endsWith('int') || (own.kind !== 'float' && own.kind !== 'int')) return;
  const wider = own.kind === 'int' && own.bits > info.bits ? own.name : 'float32';
  const problem = `${describe(literal.value)} does not fit ${info.name}, which holds whole numbers from ${info.min} to ${info.max}`;
  const remedy = `a plain number takes the dtype of the tensor beside it, so cast that first, as in cast(x, '${wider}')`;
  refuse(error.code, caller, `${problem}; ${remedy}`);
}

/** Number() would round a long BigInt, and float32 round it again. Marking the lost bits makes that one rounding. */
function toSingleRounding(value: bigint): number {
  const magnitude = value < 0n ? -value : value;
  const excess = BigInt(Math.max(0, magnitude.toString(2).length - 53));
  const kept = magnitude >> excess;
  const marked = kept << excess === magnitude ? kept : kept | 1n;
  return Number(marked << excess) * (value < 0n ? -1 : 1);
}

type RowWriter = (caller: string, out: Elements, at: number, row: ArrayLike<unknown>, info: DTypeInfo) => void;

/** Digits in a string are how JSON carries a 64-bit integer. */
const fromDigits = (value: unknown): unknown =>
  typeof value === 'string' && /^[+-]?\d{1,40}$/.test(value) ? BigInt(value) : value;

const writeIntegers: RowWriter = (caller, out, at, row, info) => {
  const { min, max, bits } = info;
  for (let i = 0; i < row.length; i++) {
    const value = (bits === 64 ? fromDigits(row[i]) : row[i]) as number;
    const isWhole = Number.isInteger(value) || typeof value === 'bigint' || typeof value === 'boolean';
    if (!isWhole || value < min || value > max) refuseElement(caller, value, info);
    out[at + i] = bits === 64 ? BigInt(value) : Number(value);
  }
};

function toFloat(caller: string, value: unknown, info: DTypeInfo): number {
  if (typeof value === 'number') return value;
  if (typeof value === 'bigint') return info.mantissaBits === 52 ? Number(value) : toSingleRounding(value);
  return typeof value === 'boolean' || SPELLED_FLOATS.includes(value)
    ? Number(value)
    : refuseElement(caller, value, info);
}

const writeFloats: RowWriter = (caller, out, at, row, info) => {
  const source = typeOfArray(row)?.info;
  if (source !== undefined && typeof source.max === 'number') out.set(row, at);
  else for (let i = 0; i < row.length; i++) out[at + i] = toFloat(caller, row[i], info);
};

const writeComplexes: RowWriter = (caller, out, at, row, info) => {
  for (let i = 0; i < row.length; i++) {
    const value = row[i];
    out[2 * (at + i)] = isComplex(value) ? value.re : toFloat(caller, value, info);
    out[2 * (at + i) + 1] = isComplex(value) ? value.im : 0;
  }
};

function stringsOf(caller: string, literal: Literal, info: DTypeInfo): (string | Uint8Array)[] {
  const strings: (string | Uint8Array)[] = [];
  literal.forEachRow((row) => {
    for (const value of Array.from(row)) {
      if (value instanceof ByteString) strings.push(value.bytes);
      else strings.push(typeof value === 'string' ? value : refuseElement(caller, value, info));
    }
  });
  return strings;
}

/** Stores a literal in its dtype, or else in the one that its elements imply. */
export function store(caller: string, literal: Literal): Stored {
  const type = literal.type ?? inferType(caller, literal.sorts);
  const { info } = type;
  if (type.name === 'string') return storeStrings(caller, stringsOf(caller, literal, info), literal.shape);
  if (info.kind === 'other') refuse('INVALID_DTYPE', caller, `a tensor cannot be ${type.name}; use a numeric dtype`);
  const write = info.kind === 'float' ? writeFloats : info.kind === 'complex' ? writeComplexes : writeIntegers;
  const carried = allocateStored(caller, carrierOf(type), literal.shape);
  try {
    const out = elementsOf(carried);
    let at = 0;
    literal.forEachRow((row) => {
      if (typeOfArray(row) === type) out.set(row, at);
      else write(caller, out, at, row, info);
      at += row.length;
    });
  } catch (error) {
    release(carried.cell);
    if (literal.isBesideTensor && error instanceof TensorcastError) refuseBesideTensor(caller, literal, error);
    throw error;
  }
  if (carried.type === type) return carried;
  try {
    return runOp(opNamed('cast', caller), [carried], type.number);
  } finally {
    release(carried.cell);
  }
}
