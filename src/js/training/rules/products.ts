// The rules of matmul and einsum.

import type { AttributesOf } from '../../graph/dispatch/attributes.js';
import type { Value } from '../../graph/dispatch/bind.js';
import { conjugate } from '../../lib/algebra.js';
import { contract, ELLIPSIS, parseEquation } from '../../lib/equations.js';
import * as ops from '../../lib/ops.js';
import { positionsOf, sumInto } from './movement.js';
import type { Rule, Rules } from './rule.js';
import { unbroadcast } from './shapes.js';

const matmul: Rule = (g, { inputs: [a, b], attributes }) => {
  const [flipsA, flipsB] = [Boolean(attributes.transposeA), Boolean(attributes.transposeB)];
  const product = (x: Value, transposeA: boolean, y: Value, transposeB: boolean): Value =>
    ops.matmul(x, y, { transposeA, transposeB });
  // Only the batch axes broadcast.
  const summed = (gradient: Value, own: Value, other: Value): Value =>
    other.shape?.length === 2
      ? gradient
      : unbroadcast(gradient, own, [other.shape && [...other.shape.slice(0, -2), 1, 1]]);
  return [
    () => summed(flipsA ? product(conjugate(b), flipsB, g, true) : product(g, false, conjugate(b), !flipsB), a, b),
    () => summed(flipsB ? product(g, true, conjugate(a), flipsA) : product(conjugate(a), !flipsA, g, false), b, a),
  ];
};

function rearranged(terms: readonly string[], result: string, operands: readonly Value[]): Value {
  return terms.length === 1 && terms[0] === result ? operands[0] : contract(terms, result, operands);
}

const einsum: Rule<AttributesOf<'einsum'>> = (g, { inputs, attributes }) => {
  const { terms, result = '' } = parseEquation(attributes.equation);
  return inputs.map((x, i) => () => {
    const own = terms[i];
    const labels = own.replace(ELLIPSIS, '');
    const distinct = [...new Set(labels)].join('');
    // With the ellipsis first, the axes that it broadcasts line up as those of any op do.
    const plain = own.includes(ELLIPSIS) ? ELLIPSIS + distinct : distinct;
    const otherTerms = [result, ...terms.filter((_, j) => j !== i)];
    const others = [g, ...inputs.filter((_, j) => j !== i).map(conjugate)];
    const plainX = rearranged([own], plain, [x]);
    if ([...plain].some((label) => !otherTerms.some((term) => term.includes(label)))) {
      // The gradient is the same all along an axis that only this operand has.
      otherTerms.push(plain);
      others.push(ops.onesLike(plainX));
    }
    const broad = rearranged(otherTerms, terms.join().includes(ELLIPSIS) ? ELLIPSIS + distinct : distinct, others);
    const gradient = unbroadcast(broad, plainX);
    if (distinct === labels) return rearranged([plain], own, [gradient]);
    return sumInto(x, gradient, rearranged([own], plain, [positionsOf(x)]));
  });
};

export const productRules = (): Rules => ({ matmul, einsum });
