// Ops that are written in TypeScript, and that the core runs like its own: eagerly, in graphs and in loops. They are for
// text, parsers and decoders, so that an application downloads only those that it uses. None has a gradient.

import type { Value } from '../graph/dispatch/bind.js';
import type { PartialShape } from '../graph/node.js';
import { type HostArray, type HostFunction, registerHostFunction } from '../runtime/core/host.js';
import { type DType, typeNamed } from '../runtime/dtypes.js';
import { refuse } from '../runtime/errors.js';
import * as ops from './ops.js';

export type { HostArray };
export type Strings = HostArray<readonly Uint8Array[]>;
export type Integers = HostArray<Int32Array | BigInt64Array>;
export type Floats = HostArray<Float32Array | Float64Array>;

/** The dtype of a result, and what is known of its shape before the op runs. */
export type ResultType = readonly [DType, PartialShape];

/** Binds an op. Its options travel as JSON. */
export type HostOp<Options> = (inputs: readonly Value[], results: readonly ResultType[], options: Options) => Value[];

/** Defines an op by its kernel, which may rely on its inputs' dtypes, and must check their shapes and values. */
export function hostOp<Inputs extends HostArray[], Options = void>(
  name: string,
  run: (inputs: Inputs, options: Options) => HostArray[],
): HostOp<Options> {
  return (inputs, results, options) => {
    registerHostFunction(name, run as unknown as HostFunction);
    const resultTypes = results.flatMap(([dtype, shape]) => [
      typeNamed(dtype).number,
      shape?.length ?? -1,
      ...(shape ?? []).map((size) => size ?? -1),
    ]);
    return ops.hostCall(inputs, { request: JSON.stringify([name, options]), resultTypes });
  };
}

/** Refuses an input of another dtype, before a kernel could misread it. */
export function expectDType(name: string, x: Value, ...dtypes: DType[]): Value {
  return dtypes.includes(x.dtype)
    ? x
    : refuse('INVALID_DTYPE', '', `${name} must be ${dtypes.join(' or ')}, not ${x.dtype}`);
}

export const rejectValue = (message: string): never => refuse('INVALID_VALUE', '', message);
export const rejectShape = (message: string): never => refuse('INVALID_SHAPE', '', message);

export const numbersIn = ({ data }: Integers): number[] => Array.from(data as ArrayLike<number | bigint>, Number);

/** A result of int64, which is a vector unless a shape is given. */
export function int64s(values: ArrayLike<number>, shape: readonly number[] = [values.length]): HostArray {
  const data = new BigInt64Array(values.length);
  for (let i = 0; i < data.length; i++) data[i] = BigInt(values[i]);
  return { shape, data };
}

/** Far above any real batch; past it, the arrays that a kernel builds would exhaust the engine. */
const MOST_ENTRIES = 2 ** 25;

export function checkEntryCount(count: number): number {
  return count <= MOST_ENTRIES
    ? count
    : refuse('LIMIT_EXCEEDED', '', `its result has more entries than the limit of ${MOST_ENTRIES}`);
}
