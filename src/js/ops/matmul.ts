import { checkOptions } from '../arguments.js';
import { apply } from '../dispatch/bind.js';
import { opNamed } from '../runtime/op-table.js';
import type { Operand, Result } from './types.js';

/** Options of {@link matmul}. */
export interface MatmulOptions {
  /** Swaps the last two axes of `a` first, with no copy. */
  transposeA?: boolean;
  /** Swaps the last two axes of `b` first, with no copy. */
  transposeB?: boolean;
}

/** The matrix product over the last two axes. The axes before them are a batch, and broadcast. */
export function matmul<A extends Operand, B extends Operand>(a: A, b: B, options?: MatmulOptions): Result<A | B> {
  return apply(opNamed('matmul'), [a, b], checkOptions('matmul', options, ['transposeA', 'transposeB']));
}
