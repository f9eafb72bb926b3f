import type { Value } from '../../graph/dispatch/bind.js';
import type { Alike, NameOption, Naming, Operand } from '../../graph/operand-types.js';
import { contract, parseEquation } from '../../lib/equations.js';
import * as ops from '../../lib/ops.js';
import { gathered } from '../../runtime/signature.js';
import { compose } from '../calling/invoke.js';
import { axisWithin, integer, integers, operandsAlike, rankOf, reject } from '../calling/operands.js';

/** Options of {@link einsum}. */
export interface EinsumOptions extends NameOption {
  /** Has no effect: operands are contracted from left to right. */
  optimize?: string;
}

const labelsIn = (term: string): string[] => term.match(/\.\.\.|[a-z]/gi) ?? [];

/** Without `->`, the result has the batch, and then the labels that come only once, in alphabetical order. */
function implicitOutput(terms: string): string {
  const labels = labelsIn(terms);
  const kept = labels.filter((label) => label === '...' || labels.indexOf(label) === labels.lastIndexOf(label));
  return [...new Set(kept)].sort().join('');
}

function contractAll(equation: unknown, given: readonly unknown[]): Value {
  if (typeof equation !== 'string' || !/^[a-z.,\s]*(-\s*>[a-z.\s]*)?$/i.test(equation)) {
    return reject('the equation', "like 'ij,jk->ik'", equation);
  }
  const { terms, result: output = implicitOutput(terms.join()) } = parseEquation(equation);
  if (terms.length !== given.length)
    reject('the equation', `one with a term for each of ${given.length} operands`, equation);
  const inputs = operandsAlike(given);
  while (inputs.length > 2) {
    const pair = terms.splice(0, 2);
    const needed = labelsIn([...terms, output].join());
    const kept = [...new Set(labelsIn(pair.join()))]
      .filter((label) => label === '...' || needed.includes(label))
      .join('');
    terms.unshift(kept);
    inputs.unshift(contract(pair, kept, inputs.splice(0, 2)));
  }
  return contract(terms, output, inputs);
}

/** Sums of products in Einstein's notation: `einsum('bij,bjk->bik', a, b)` is a batched `matmul`. */
export const einsum: <Xs extends (Operand | EinsumOptions)[]>(
  equation: string,
  ...inputs: Xs
) => Alike<Extract<Xs[number], Operand>> = (...args) =>
  compose('einsum', 'equation inputs; ; optimize', gathered(args, 1), contractAll);

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';

/** The axes of each operand that are summed over. */
function pairedAxes(axes: unknown, ranks: readonly number[]): number[][] {
  if (Array.isArray(axes)) {
    const lists = axes.map((list, side) => integers('axes', list).map((axis) => axisWithin('axes', axis, ranks[side])));
    const isPaired =
      lists.length === 2 &&
      lists.every((list) => new Set(list).size === list.length && list.length === lists[0].length);
    return isPaired ? lists : reject('axes', 'two equally long lists of distinct axes', axes);
  }
  const count = integer('axes', axes, 0);
  if (count > Math.min(...ranks)) reject('axes', `at most the rank, ${Math.min(...ranks)}`, count);
  return [ranks[0] - count, 0].map((first) => Array.from({ length: count }, (_, i) => first + i));
}

/** Sums products over the last `axes` axes of `a` and the first of `b`, or over the axes in a pair of lists. */
export const tensordot: <A extends Operand, B extends Operand>(
  a: A,
  b: B,
  axes: number | readonly (number | readonly number[])[],
  options?: Naming,
) => Alike<A | B> = (...args) =>
  compose('tensordot', 'a b axes', args, (a: unknown, b: unknown, axes: unknown) => {
    const inputs = operandsAlike([a, b]);
    const ranks = [rankOf('a', inputs[0]), rankOf('b', inputs[1])];
    const [ofA, ofB] = pairedAxes(axes, ranks);
    const left = [...LETTERS.slice(0, ranks[0])];
    const right = Array.from(
      { length: ranks[1] },
      (_, axis) => left[ofA[ofB.indexOf(axis)]] ?? LETTERS[ranks[0] + axis],
    );
    const terms = `${left.join('')},${right.join('')}`;
    return ops.einsum(inputs, {
      equation: `${terms}->${labelsIn(terms)
        .filter((label) => left.includes(label) !== right.includes(label))
        .join('')}`,
    });
  });
