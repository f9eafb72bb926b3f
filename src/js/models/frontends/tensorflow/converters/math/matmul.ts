import { bind, type Value } from '../../../../../graph/dispatch/bind.js';
import * as ops from '../../../../../lib/ops.js';
import { inDType } from '../../../../../lib/scalars.js';
import type { Attrs } from '../converter.js';

/** Integers wrap, so the product of those that the op lacks is the low bits of a signed one. */
function multiply(a: Value, b: Value, transposeA: boolean, transposeB: boolean): Value {
  const { dtype } = a;
  const compute = dtype === 'uint64' ? 'int64' : /^u?int(8|16|32)$/.test(dtype) ? 'int32' : dtype;
  const operands = b.dtype === dtype ? [inDType(a, compute), inDType(b, compute)] : [a, b];
  return inDType(bind('matmul', operands, { transposeA, transposeB }), dtype);
}

export function matmul([a, b]: Value[], attrs: Attrs): Value {
  if ([a, b].some(({ shape }) => shape && shape.length !== 2))
    attrs.fail('both inputs must be matrices', 'INVALID_SHAPE');
  return multiply(a, b, attrs.bool('transpose_a'), attrs.bool('transpose_b'));
}

export function batchMatmul(inputs: Value[], attrs: Attrs): Value {
  const adjoints = [attrs.bool('adj_x'), attrs.bool('adj_y')];
  const [a, b] = inputs.map((input, i) => {
    const x = attrs.op === 'BatchMatMulV3' ? inDType(input, attrs.dtype('Tout')) : input;
    return adjoints[i] && x.dtype.startsWith('complex') ? ops.conj(x) : x;
  });
  // Only the later versions broadcast.
  if (attrs.op === 'BatchMatMul' && a.shape && b.shape) {
    const theirs = b.shape.slice(0, -2);
    const differs = (size: number | null, axis: number): boolean => (size ?? theirs[axis]) !== (theirs[axis] ?? size);
    if (a.shape.length !== b.shape.length || a.shape.slice(0, -2).some(differs)) {
      attrs.fail('the inputs must have the same batch axes', 'INVALID_SHAPE');
    }
  }
  return multiply(a, b, adjoints[0], adjoints[1]);
}
