// The rules of matmul and einsum.

import type { Value } from '../../graph/dispatch/bind.js';
import { conjugate } from '../../lib/algebra.js';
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

const ELLIPSIS = '...';

function contract(terms: readonly string[], result: string, operands: readonly Value[]): Value {
  if (terms.length === 1 && terms[0] === result) return operands[0];
  return ops.einsum(operands, { equation: `${terms.join(',')}->${result}` });
}

const einsum: Rule = (g, { inputs, attributes }) => {
  const { equation } = attributes;
  const text = typeof equation === 'string' ? equation : new TextDecoder().decode(equation as Uint8Array);
  const [left, result] = text.replace(/\s/g, '').split('->');
  const terms = left.split(',');
  return inputs.map((x, i) => () => {
    const own = terms[i];
    const labels = own.replace(ELLIPSIS, '');
    const distinct = [...new Set(labels)].join('');
    // With the ellipsis first, the axes that it broadcasts line up as those of any op do.
    const plain = own.includes(ELLIPSIS) ? ELLIPSIS + distinct : distinct;
    const otherTerms = [result, ...terms.filter((_, j) => j !== i)];
    const others = [g, ...inputs.filter((_, j) => j !== i).map(conjugate)];
    const plainX = contract([own], plain, [x]);
    if ([...plain].some((label) => !otherTerms.some((term) => term.includes(label)))) {
      // The gradient is the same all along an axis that only this operand has.
      otherTerms.push(plain);
      others.push(ops.onesLike(plainX));
    }
    const broad = contract(otherTerms, left.includes(ELLIPSIS) ? ELLIPSIS + distinct : distinct, others);
    const gradient = unbroadcast(broad, plainX);
    if (distinct === labels) return contract([plain], own, [gradient]);
    return sumInto(x, gradient, contract([own], plain, [positionsOf(x)]));
  });
};

export const productRules = (): Rules => ({ matmul, einsum });
