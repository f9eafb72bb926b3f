// Einstein's notation, as the op `einsum` takes it.

import type { Value } from '../graph/dispatch/bind.js';
import { decodeText } from '../runtime/text.js';
import * as ops from './ops.js';

export const ELLIPSIS = '...';

/** The labels of each operand, and those of the result if the equation names them. */
export function parseEquation(equation: string | Uint8Array = ''): { terms: string[]; result: string | undefined } {
  const text = typeof equation === 'string' ? equation : decodeText(equation);
  const [operands, result] = text.replace(/\s/g, '').split('->');
  return { terms: operands.split(','), result };
}

export function contract(terms: readonly string[], result: string, operands: readonly Value[]): Value {
  return ops.einsum(operands, { equation: `${terms.join(',')}->${result}` });
}
