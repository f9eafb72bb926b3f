// Checks every gradient rule against finite differences. It reaches into the modules, since some ops are not public.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import * as tf from '../../dist/modules/index.js';
import { opNames } from '../../dist/modules/runtime/core/op-table.js';
import { isConstantOp, ruleFor } from '../../dist/modules/training/rules/index.js';
import { CASES } from './rule-cases.mjs';

/** Ops that give no floats, or take none. */
const NO_FLOATS = `argMax argMin assert bitwiseAnd bitwiseOr bitwiseXor broadcastAxes broadcastShapes decodeWav equal
  greater greaterEqual invert invertPermutation isFinite isInf isNan leftShift less lessEqual list.elementShape list.length list.reserve
  logicalAnd logicalNot logicalOr logicalXor nonZero notEqual ones random.categorical random.keyCounter random.permutation
  random.statelessCategorical rank reduceAll reduceAny rightShift searchSorted shape size sparse.reshape
  stochasticCastToInt strings.join strings.nGrams strings.split strings.toHashBucketFast strings.hash strings.lowerAscii
  quantized.add quantized.avgPool quantized.conv2d quantized.dense quantized.depthwise quantized.lookUp quantized.matmul
  quantized.maxPool quantized.multiply quantized.packDepthwise quantized.packFilter quantized.prelu quantized.resize
  swizzleChannels weights.pack weights.widen table.size dilation2d.argMax
  zeros`.split(/\s+/);

/** Ops that give floats and have no rule, so that a gradient through them is refused. */
const REFUSED = `bincount bitcast combinedNonMaxSuppression compare dequantize host.call list.concat
  nonMaxSuppression optimizer.update quantize quantize.compensated quantize.feedback quantize.range
  quantize.scale quantize.zeroPoint quantized.rescale table.build table.find unique`.split(/\s+/);

test('every op has a rule or a reason to lack one', () => {
  const lacking = opNames().filter((name) => !ruleFor(name) && !isConstantOp(name));
  expect(lacking).toEqual([...NO_FLOATS, ...REFUSED].sort());
});

test('every rule is checked', () => {
  expect(Object.keys(CASES).sort()).toEqual(opNames().filter(ruleFor));
});

const PRECISION = { float64: { step: 1e-6, tolerance: 1e-6 }, float32: { step: 1e-2, tolerance: 3e-3 } };
const isInexact = ({ dtype }) => /float|complex/.test(dtype);
const sum = (terms) => terms.reduce((total, term) => tf.add(total, term));
const dot = (xs, ys) => sum(xs.map((x, i) => tf.reduceSum(tf.multiply(x, ys[i]))));

/** A real function of real inputs that mixes all the results, and is not linear in them. */
function scalarFunction({ apply, complex }, seed) {
  return (inputs) => {
    const half = inputs.length / 2;
    const given = complex ? inputs.slice(0, half).map((part, i) => tf.complex(part, inputs[half + i])) : inputs;
    const results = [apply(...given)].flat().filter(isInexact);
    const parts = results.flatMap((y) => (y.dtype.startsWith('complex') ? [tf.real(y), tf.imag(y)] : [y]));
    const weights = parts.map((y, i) => tf.random.statelessUniform(tf.shape(y), [seed, i], -1, 1, y.dtype));
    const softened = parts.map((y) => tf.add(y, tf.multiply(tf.square(y), 0.1)));
    return dot(softened, weights);
  };
}

function tapeGradient(f, inputs) {
  const tape = new tf.GradientTape();
  tape.watch(inputs);
  return tape.gradient(
    tape.record(() => f(inputs)),
    inputs,
    { unconnectedGradients: 'zero' },
  );
}

function graphGradient(f, inputs, declare) {
  const graph = new tf.Graph();
  const session = new tf.Session(graph);
  try {
    const nodes = graph.asDefault(() => inputs.map(({ dtype, shape }) => tf.placeholder(dtype, declare(shape))));
    const found = tf.gradients(
      graph.asDefault(() => f(nodes)),
      nodes,
      { unconnectedGradients: 'zero' },
    );
    return session.run(found, [[nodes, inputs]]);
  } finally {
    session.dispose();
    graph.dispose();
  }
}

const DECLARATIONS = [(shape) => shape, (shape) => shape.map(() => null), () => null];

function expectClose(actual, expected, tolerance) {
  expect(Math.abs(actual - expected), `${actual} for ${expected}`).toBeLessThan(tolerance * (1 + Math.abs(expected)));
}

/** Compares the gradient with the slope of `f` along each input's direction. */
function expectSlopes(f, inputs, directions, gradients, { step, tolerance }) {
  inputs.forEach((input, own) => {
    const at = (distance) => f(inputs.with(own, tf.add(input, tf.multiply(directions[own], distance)))).item();
    expect([gradients[own].dtype, gradients[own].shape]).toEqual([input.dtype, input.shape]);
    expectClose(dot([gradients[own]], [directions[own]]).item(), (at(step) - at(-step)) / (2 * step), tolerance);
  });
}

function check(testCase, sizes, seed) {
  const { dtype = 'float64', range = [-2, 2], complex } = testCase;
  let drawn = 0;
  const shapes = testCase.shapes(() => sizes[drawn++ % sizes.length]);
  const draw = (stream, bounds) =>
    (complex ? [...shapes, ...shapes] : shapes).map((shape, i) =>
      tf.random.statelessUniform(shape, [seed, stream + i], ...bounds, dtype),
    );
  const [inputs, directions, others] = [draw(100, range), draw(200, [-1, 1]), draw(300, [-1, 1])];
  const f = scalarFunction(testCase, seed);
  const precision = PRECISION[dtype];

  expectSlopes(f, inputs, directions, tapeGradient(f, inputs), precision);
  for (const declare of DECLARATIONS) expectSlopes(f, inputs, directions, graphGradient(f, inputs, declare), precision);

  const slope = (xs) => dot(tapeGradient(f, xs), others);
  expectSlopes(slope, inputs, directions, tapeGradient(slope, inputs), precision);
  const slopeNode = (xs) => dot(tf.gradients(f(xs), xs, { unconnectedGradients: 'zero' }), others);
  expectSlopes(slope, inputs, directions, graphGradient(slopeNode, inputs, DECLARATIONS[2]), precision);
}

describe('first and second derivatives match finite differences, on a tape and with any shapes declared', () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 3 }), { minLength: 14, maxLength: 14 });
  test.each(Object.entries(CASES))('%s', (_, cases) => {
    for (const testCase of cases) {
      const property = fc.property(sizes, fc.nat(), (lengths, seed) => tf.tidy(() => check(testCase, lengths, seed)));
      fc.assert(property, { seed: 20_260_101, numRuns: 4, unbiased: true, endOnFailure: true });
    }
  });
});
