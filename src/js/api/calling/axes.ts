import type { Arg } from '../../graph/dispatch/bind.js';
import { bind, type Value } from '../../graph/dispatch/bind.js';
import { settingInput } from '../../graph/dispatch/integers.js';
import type { OpName } from '../../runtime/core/op-table.js';
import { flag } from './operands.js';

/** Applies a reduction along the axes that a user gave, or along all. */
export function reduceWith(op: OpName, x: Arg, axis: unknown, keepdims?: unknown): Value {
  const inputs = axis === undefined ? [x] : [x, settingInput(op, 'axis', axis)];
  return bind(op, inputs, keepdims === undefined ? undefined : { keepDims: flag('keepdims', keepdims) });
}
