import type { Value } from '../graph/dispatch/bind.js';
import { bind } from '../graph/dispatch/bind.js';
import * as ops from '../lib/ops.js';
import type { DType } from '../runtime/dtypes.js';
import type { Typed } from '../runtime/values/literal.js';

export function isInexact({ type: { info } }: Typed): boolean {
  return info.kind === 'float' || info.kind === 'complex';
}

/** A list carries the gradients of its items. */
export const carriesGradient = (value: Typed): boolean => isInexact(value) || value.type.name === 'variant';

/** Floats of 8 bits and fewer have no arithmetic, so their gradients travel as float32. */
export function gradientDType(x: Value): DType {
  return x.type.info.storageOnly ? 'float32' : x.dtype;
}

export function zeroGradient(x: Value): Value {
  return x.dtype === 'variant' ? ops.listZerosLike(x) : ops.zerosLike(x, { dtype: gradientDType(x) });
}

export function addGradients(a: Value, b: Value): Value {
  return bind(a.dtype === 'variant' ? 'list.add' : 'add', [a, b]);
}
