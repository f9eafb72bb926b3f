// Random chains of ops, run eagerly and in a graph.
import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { contentsOf, fc, functions } from './support.mjs';

const UNARY = [
  'negative',
  'abs',
  'square',
  'sqrt',
  'floor',
  'round',
  'exp',
  'log',
  'tanh',
  'sigmoid',
  'relu',
  'isNan',
  'real',
  'onesLike',
  'softmax',
  'cumsum',
  'transpose',
  'size',
  'shape',
];
const BINARY = [
  'add',
  'subtract',
  'multiply',
  'divide',
  'divideNoNan',
  'floorDiv',
  'floorMod',
  'maximum',
  'minimum',
  'less',
  'equal',
  'matmul',
];
const DTYPES = [
  'float32',
  'float16',
  'bfloat16',
  'float64',
  'int32',
  'int8',
  'uint16',
  'int64',
  'complex64',
  'float8_e4m3fn',
];

/** Each takes two earlier values. */
const STEPS = [
  ...UNARY.map((op) => (x) => functions[op](x)),
  ...[...BINARY, ...BINARY].map((op) => (x, y) => functions[op](x, tf.cast(y, x.dtype))),
  ...DTYPES.flatMap((dtype) => [(x) => tf.cast(x, dtype), (x) => tf.saturateCast(x, dtype)]),
  (x) => tf.multiply(x, 3),
  (x, y) => tf.where(tf.cast(y, 'bool'), x, 1),
  (x) => tf.clipByValue(x, 1, 5),
  (x) => tf.stochasticCast(x, 'bfloat16', { seed: 1 }),
  (x) => tf.dequantize(tf.quantize(x, 'int8', { blockSize: 4 })),
  (x) => tf.reduceSum(x, 0),
  (x) => tf.reduceMax(x, -1, true),
  (x) => tf.reduceMean(x),
  (x) => tf.argMax(x, -1),
  (x) => tf.reshape(x, [-1, 1]),
  (x, y) => tf.reshape(x, tf.shape(y)),
  (x, y) => tf.broadcastTo(x, tf.shape(y)),
  (x) => tf.expandDims(x, -1),
  (x) => tf.squeeze(x),
  (x) => tf.gather(x, [0, 0], -1),
  (x) => tf.slice(x, [1, 0], [-1, 1]),
  (x, y) => tf.concat([x, tf.cast(y, x.dtype)], 0),
  (x) => tf.stack([x, x], -1),
];

const steps = fc.array(fc.tuple(fc.nat(STEPS.length - 1), fc.nat(2), fc.nat(20)), { minLength: 8, maxLength: 30 });
const inputShapes = fc
  .tuple(fc.constantFrom(1, 3, 7, 40), fc.constantFrom(1, 3, 16, 45))
  .map(([rows, columns]) => [[rows, columns], [columns], [rows, 1], [], [rows, columns]]);

const take = (values, [step, first, second]) => STEPS[step](values.at(-1 - first), values[second % values.length]);

/** The steps that are not refused, and every value. */
function runEagerly(inputs, planned) {
  const values = [...inputs];
  const taken = planned.filter((step) => {
    try {
      const value = take(values, step);
      return value.size < 20_000 && values.push(value);
    } catch (error) {
      if (error instanceof tf.TensorcastError) return false;
      throw error;
    }
  });
  return { values, taken };
}

test('a chain of elementwise ops is one step, which ends at a value that is fetched', () => {
  tf.tidy(() => {
    const graph = new tf.Graph();
    const x = graph.asDefault(() => tf.placeholder('float32', [null]));
    const middle = tf.tanh(tf.multiply(x, x));
    const last = tf.add(tf.exp(middle), x);
    const stepsFor = (fetches) => new tf.Session(graph).profile(fetches, [[x, [1, 2]]]).map(({ ops }) => ops.join(' '));
    expect(stepsFor(last)).toEqual(['multiply tanh exp add']);
    expect(stepsFor([middle, last])).toEqual(['multiply tanh', 'exp add']);
  });
});

test('a graph gives the bits of eager calls, and shapes that agree with its inference', () => {
  const declarations = [
    (shape) => shape,
    (shape) => shape.map((size, axis) => (axis ? size : null)),
    (shape) => shape.map(() => null),
    () => null,
  ];
  const declare = fc.array(fc.constantFrom(...declarations), { minLength: 5, maxLength: 5 });
  fc.assert(
    fc.property(inputShapes, declare, steps, fc.nat(), fc.nat(), (shapes, declared, planned, seed, extra) => {
      tf.tidy(() => {
        const inputs = shapes.map((shape, i) => tf.random.statelessNormal(shape, [seed, i], 1, 4));
        const { values, taken } = runEagerly(inputs, planned);
        const graph = new tf.Graph();
        const nodes = graph.asDefault(() => shapes.map((shape, i) => tf.placeholder('float32', declared[i](shape))));
        const feeds = [[[...nodes], inputs]];
        for (const step of taken) nodes.push(take(nodes, step));

        for (const [i, { dtype, shape }] of nodes.entries()) {
          expect(dtype).toBe(values[i].dtype);
          if (shape) expect(shape.map((size, axis) => size ?? values[i].shape[axis])).toEqual(values[i].shape);
        }
        // Fetching few values leaves the rest free to be fused.
        const fetched = [nodes.length - 1, extra % nodes.length];
        const results = new tf.Session(graph).run(
          fetched.map((i) => nodes[i]),
          feeds,
        );
        expect(results.map(contentsOf)).toEqual(fetched.map((i) => contentsOf(values[i])));
      });
    }),
    { numRuns: 1000 },
  );
});
