import { checkFlag, checkOptions } from '../arguments.js';
import { opNamed } from '../runtime/op-table.js';
import { apply } from './apply.js';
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
  const { transposeA, transposeB } = checkOptions('matmul', options, ['transposeA', 'transposeB']);
  const flags = [checkFlag('matmul', 'transposeA', transposeA), checkFlag('matmul', 'transposeB', transposeB)];
  return apply(opNamed('matmul'), [a, b], undefined, flags.map(Number));
}
