import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { expectRefusal, fc, functions, inGraph } from './support.mjs';

const cyclic = [];
cyclic.push(cyclic);
const cyclicLater = [[1]];
cyclicLater.push(cyclicLater);
const detached = new Float32Array(4);
structuredClone(detached.buffer, { transfer: [detached.buffer] });
const x = tf.ones([2, 3]);

test.each([
  [() => tf.constant(cyclic), 'LIMIT_EXCEEDED', 'cyclic'],
  [() => tf.constant(cyclicLater), 'INVALID_VALUE', 'cyclic'],
  [() => tf.constant(Array(3)), 'INVALID_VALUE', 'sparse'],
  [() => tf.constant(Array(2 ** 32 - 1)), 'LIMIT_EXCEEDED', 'elements'],
  [() => tf.constant([[1, 2], [3]]), 'INVALID_SHAPE', 'ragged'],
  [() => tf.constant([1, null]), 'INVALID_VALUE', 'null'],
  [() => tf.constant([1, 'a']), 'INVALID_DTYPE', 'strings'],
  [() => tf.constant(detached), 'INVALID_ARGUMENT', 'detached'],
  [() => tf.fromBytes(detached, 'float32', [4]), 'INVALID_ARGUMENT', 'detached'],
  [() => tf.fromBytes([1], 'uint8', [1]), 'INVALID_ARGUMENT', 'ArrayBuffer'],
  [() => tf.zeros([Number.NaN]), 'INVALID_SHAPE', 'NaN'],
  [() => tf.zeros([1.5]), 'INVALID_SHAPE', '1.5'],
  [() => tf.zeros([-1]), 'INVALID_SHAPE', '-1'],
  [() => tf.zeros([2 ** 32 + 1]), 'LIMIT_EXCEEDED', '17179869188 bytes'],
  [() => tf.zeros([1e30]), 'LIMIT_EXCEEDED', '1e+30'],
  [() => tf.zeros([2 ** 16, 2 ** 16]), 'LIMIT_EXCEEDED', '2147483647'],
  [() => tf.zeros(Array(33).fill(1)), 'LIMIT_EXCEEDED', '32'],
  [() => tf.expandDims(tf.zeros(Array(32).fill(1)), 0), 'LIMIT_EXCEEDED', '32'],
  [() => tf.range(0, 1e30, 1), 'LIMIT_EXCEEDED', 'range'],
  [() => tf.range(0, 5, 0), 'INVALID_VALUE', 'delta'],
  [() => tf.zeros([2 ** 30, 0]).toArray(), 'LIMIT_EXCEEDED', 'data()'],
  [() => tf.add(x), 'INVALID_VALUE', 'undefined'],
  [() => tf.add(x, [1, 2]), 'INVALID_SHAPE', '[2, 3] and [2]'],
  [() => tf.cast(x), 'INVALID_DTYPE', 'undefined'],
  [() => tf.reduceSum(x, 2), 'INVALID_ARGUMENT', 'axis 2'],
  [() => tf.reduceSum(x, 0, 'yes'), 'INVALID_ARGUMENT', 'keepdims'],
  [() => tf.matmul(x, x, { transpose_b: true }), 'INVALID_ARGUMENT', 'transposeB'],
  [() => tf.matmul(x, x, false, 'yes'), 'INVALID_ARGUMENT', 'transposeB'],
  [() => tf.stochasticCast(x, 'int8'), 'INVALID_ARGUMENT', 'seed'],
  [() => tf.stochasticCast(x, 'int8', { sead: 1 }), 'INVALID_ARGUMENT', "'sead'"],
  [() => tf.stochasticCast(x, 'int8', { seed: [1, 2, 3] }), 'INVALID_SHAPE', 'seed'],
  [() => tf.stochasticCast(x, 'int8', { seed: 0.5 }), 'INVALID_ARGUMENT', '0.5'],
  [() => tf.stochasticCast(x, 'int8', { seed: 1, alg: 4 }), 'INVALID_ARGUMENT', 'alg 4'],
  [() => tf.stochasticCast(x, 'int8', { seed: 1, offset: -1 }), 'INVALID_ARGUMENT', 'offset'],
  [() => tf.gather(x, [2]), 'INVALID_VALUE', '2'],
  [() => tf.concat([], 0), 'INVALID_ARGUMENT', 'one or more'],
  [() => tf.quantize([[1, Number.NaN]], 'int8'), 'INVALID_VALUE', '[0, 1]'],
  [() => tf.placeholder('float32'), 'INVALID_GRAPH', 'asDefault'],
  [() => tf.tidy(async () => {}), 'INVALID_ARGUMENT', 'synchronous'],
  [() => inGraph(() => ({})).session.run(cyclic), 'LIMIT_EXCEEDED', 'cyclic'],
  [() => new tf.Tensor([1]), 'INVALID_ARGUMENT', 'constant'],
])('call %# is refused, and leaks nothing', (call, code, text) => {
  const { numBytes } = tf.memory();
  expectRefusal(() => tf.tidy(call), code, text);
  expect(tf.memory().numBytes).toBe(numBytes);
});

test('any function, given any arguments, gives a result or a refusal', async () => {
  const disposed = tf.ones([2]);
  disposed.dispose();
  const values = [
    ...[
      undefined,
      null,
      true,
      0,
      1,
      -1,
      2,
      0.5,
      Number.NaN,
      Infinity,
      2 ** 53,
      1n,
      -(2n ** 70n),
      Symbol.iterator,
      () => 1,
    ],
    ...[
      '',
      'int8',
      'float32',
      'complex64',
      'string',
      'divide',
      [],
      [[]],
      [0],
      [1, 2],
      [2, -1],
      [1, 0],
      [0.5],
      ['a'],
      [null],
    ],
    ...[
      {},
      Object.create(null),
      { seed: 1 },
      { axis: 0 },
      { blockSize: 2 },
      { values: x, scale: 1 },
      { a: x },
      new Map(),
    ],
    ...[
      x,
      [x, x],
      tf.constant(1),
      tf.constant([0, 1]),
      tf.zeros([0, 3]),
      tf.constant(['a']),
      tf.constant([true]),
      disposed,
    ],
    ...[cyclic, cyclicLater, detached, new Uint8Array(8), new ArrayBuffer(4), new DataView(new ArrayBuffer(4))],
  ];
  const indices = fc.array(fc.nat(values.length - 1), { maxLength: 5 });
  // dispose would free the values for the functions after it.
  for (const [name, call] of Object.entries(functions).filter(([name]) => name !== 'dispose')) {
    await fc.assert(
      fc.asyncProperty(indices, fc.boolean(), async (chosen, isInGraph) => {
        let result;
        const attempt = () => {
          result = call(...chosen.map((i) => values[i]));
        };
        try {
          tf.tidy(isInGraph ? () => new tf.Graph().asDefault(attempt) : attempt);
          if (result instanceof Promise) await result;
        } catch (error) {
          expect(error, `${name}: ${error.stack}`).toBeInstanceOf(tf.TensorcastError);
        }
      }),
    );
  }
  expect(tf.reduceSum(x).item()).toBe(6);
});
