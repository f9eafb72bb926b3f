import type { Value } from '../graph/dispatch/bind.js';
import type { DType } from '../runtime/dtypes.js';
import type { Typed } from '../runtime/values/literal.js';

export function isInexact({ type: { info } }: Typed): boolean {
  return info.kind === 'float' || info.kind === 'complex';
}

/** Floats of 8 bits and fewer have no arithmetic, so their gradients travel as float32. */
export function gradientDType(x: Value): DType {
  return x.type.info.storageOnly ? 'float32' : x.dtype;
}
