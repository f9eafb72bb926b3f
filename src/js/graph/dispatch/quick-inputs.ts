// Tensors and a few plain numbers, which are what most eager calls get, and which need no general conversion.

import { MAX_RANK } from '../../runtime/core/channel.js';
import { accepts, type Op, operandEnd } from '../../runtime/core/op-table.js';
import { inline, type Stored } from '../../runtime/core/stored.js';
import type { TypeRecord } from '../../runtime/dtypes.js';
import { Tensor } from '../../runtime/tensor.js';
import { Literal } from '../../runtime/values/literal.js';
import { isPlain } from './context.js';

const SCALAR: readonly number[] = [];

function fits(value: unknown, { info }: TypeRecord): value is number {
  if (typeof value !== 'number') return false;
  return info.kind === 'float' || (Number.isSafeInteger(value) && value >= info.min && value <= info.max);
}

function inlineLiteral({ value, shape, type }: Literal): Stored | undefined {
  if (type === undefined || type.info.kind === 'other') return undefined;
  if (shape.length === 0) return fits(value, type) ? inline([value], type, shape) : undefined;
  if (!Array.isArray(value) || shape.length > 1 || value.length > MAX_RANK) return undefined;
  return value.every((item) => fits(item, type)) ? inline(value, type, shape) : undefined;
}

/** A plain operand takes the dtype of the first tensor among the operands. */
function inlineOperand(op: Op, values: readonly unknown[], value: number): Stored | undefined {
  for (let i = op.conditions; i < operandEnd(op, values.length); i++) {
    const beside = values[i];
    if (!(beside instanceof Tensor)) continue;
    const { type } = beside;
    return accepts(op, type) && fits(value, type) ? inline([value], type, SCALAR) : undefined;
  }
  return undefined;
}

/** The inputs of an eager call, or undefined if it is not one, or any of them needs more thought. */
export function quickInputs(op: Op, values: readonly unknown[]): Stored[] | undefined {
  if (!isPlain()) return undefined;
  const inputs: Stored[] = new Array(values.length);
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    let input: Stored | undefined;
    if (value instanceof Tensor) input = value.storedFor(op.caller);
    else if (value instanceof Literal) input = inlineLiteral(value);
    else if (typeof value === 'number' && i >= op.conditions && i < operandEnd(op, values.length))
      input = inlineOperand(op, values, value);
    if (input === undefined) return undefined;
    inputs[i] = input;
  }
  return inputs;
}
