// The rules of solving, factorizing and determinants.

import type { Value } from '../../graph/dispatch/bind.js';
import { conjugate, minus, negative, plus, times, zerosLike } from '../../lib/algebra.js';
import { adjoint, inverse } from '../../lib/matrices.js';
import * as ops from '../../lib/ops.js';
import type { Rule, Rules } from './rule.js';

const symmetricPart = (x: Value): Value => times(plus(x, adjoint(x)), 0.5);

const matrixSolve: Rules['matrixSolve'] = (
  g,
  { inputs: [matrix], outputs: [solution], attributes: { part = 'whole' } },
) => {
  const mirrored = part === 'whole' ? part : part === 'lower' ? 'upper' : 'lower';
  const ofSides = ops.matrixSolve(adjoint(matrix), g, { part: mirrored });
  const ofMatrix = (): Value => negative(ops.matmul(ofSides, adjoint(solution)));
  return [() => ops.bandPart(ofMatrix(), part === 'upper' ? 0 : -1, part === 'lower' ? 0 : -1), () => ofSides];
};

/** From Iain Murray, "Differentiation of the Cholesky decomposition" (2016). As in TensorFlow, it is symmetric. */
const cholesky: Rule = (g, { outputs: [factor] }) => [
  () => {
    const upper = adjoint(factor);
    const divided = (x: Value): Value => ops.matrixSolve(upper, x, { part: 'upper' });
    const middle = ops.matmul(upper, g);
    return symmetricPart(
      divided(adjoint(divided(minus(ops.bandPart(middle, -1, 0), times(ops.bandPart(middle, 0, 0), 0.5))))),
    );
  },
];

const matrixDeterminant: Rule = (_, { inputs: [matrix], outputs, gradients }) => [
  () => {
    const [determinant, sign] = outputs;
    const [ofDeterminant, ofSign, ofLog] = outputs.map((output, i) => gradients[i] ?? zerosLike(output));
    // Only the phase of the sign can change, and only the real part of the logarithm.
    const turn = times(ofSign, conjugate(sign));
    const ofParts = times(plus(minus(turn, conjugate(turn)), plus(ofLog, conjugate(ofLog))), 0.5);
    const factor = gradients[0] ? plus(ofParts, times(ofDeterminant, conjugate(determinant))) : ofParts;
    return times(ops.expandDims(ops.expandDims(factor, -1), -1), adjoint(inverse(matrix)));
  },
];

export const matrixRules = (): Rules => ({ matrixSolve, cholesky, matrixDeterminant });
