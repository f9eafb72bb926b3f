// How arguments reach a function, whichever it is.
import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { expectRefusal, fc, inGraph } from '../js/support.mjs';

const m = tf.constant([
  [1, 2],
  [3, 4],
]);
const pixels = tf.constant([0, 255], 'uint8');

describe('an optional argument', () => {
  test.each([
    [() => tf.gather(m, [1, 0], 1, 1), [2, 3]],
    [() => tf.gather(m, [1, 0], { batchDims: 1 }), [2, 3]],
    [
      () => tf.matmul(m, m, undefined, true),
      [
        [5, 11],
        [11, 25],
      ],
    ],
    [
      () => tf.matmul(m, m, true, { transposeB: true }),
      [
        [7, 15],
        [10, 22],
      ],
    ],
    [() => tf.transpose([{ re: 1, im: 2 }], undefined, true), [{ re: 1, im: -2 }]],
    [() => tf.size(m, 'int64'), 4n],
    [() => tf.shape(m, { outType: 'int64' }), [2n, 2n]],
    [() => tf.cumsum([1, 2, 3], 0, true, true), [5, 3, 0]],
    [() => tf.cumsum([1, 2, 3], 0, { reverse: true }), [6, 5, 3]],
    [() => tf.reduceSum(m, 1, true), [[3], [7]]],
    [() => tf.reduceSum(m, null, { keepdims: true }), [[10]]],
    [() => tf.constant(7, { dtype: 'int64', shape: [2] }), [7n, 7n]],
    [() => tf.where([true, false], { x: 1, y: 2 }), [1, 2]],
    [
      () => tf.where([true, false], 1, { re: 0, im: 1 }),
      [
        { re: 1, im: 0 },
        { re: 0, im: 1 },
      ],
    ],
    [() => tf.nn.sigmoidCrossEntropyWithLogits({ labels: [0, 1], logits: [200, 200] }), [200, 0]],
    [() => tf.range(tf.constant(0), 1, 0.25), [0, 0.25, 0.5, 0.75]],
    [() => tf.range(tf.constant(2), { dtype: 'int64' }), [0n, 1n]],
    [() => tf.fromBytes(Int16Array.of(1, 2, 3, 4), 'int16'), [1, 2, 3, 4]],
    [
      () => tf.fromBytes(Int16Array.of(1, 2, 3, 4), 'int16', [-1, 2]),
      [
        [1, 2],
        [3, 4],
      ],
    ],
    [() => tf.random.uniform([2], { minval: 5, maxval: 6, dtype: 'int32' }), [5, 5]],
  ])('is honoured: %s', (call, want) => {
    expect(call().toArray()).toEqual(want);
  });

  test.each([
    [() => tf.add(m, 1, 2), 'INVALID_ARGUMENT', 'argument 3, 2, has no meaning', 'add(x, y, { name }?)'],
    [() => tf.abs(m, m), 'INVALID_ARGUMENT', 'argument 2'],
    [() => tf.reshape(m, 2, 2), 'INVALID_ARGUMENT', 'argument 3'],
    [() => tf.cast(m, 'int8', true), 'INVALID_ARGUMENT', 'argument 3'],
    [() => tf.unstack(m, 1), 'INVALID_ARGUMENT', '{ num, axis, name }'],
    [
      () =>
        tf.pad(
          m,
          [
            [1, 1],
            [0, 0],
          ],
          5,
        ),
      'INVALID_ARGUMENT',
      'mode must be',
    ],
    [() => tf.reduceSum(m, 0, { axis: 1 }), 'INVALID_ARGUMENT', 'axis is given twice'],
    [() => tf.reduceSum(m, { keepDims: true }), 'INVALID_ARGUMENT', 'keepdims'],
    [() => tf.random.normal([2], { minval: 1 }), 'INVALID_ARGUMENT', 'mean, stddev'],
    [() => tf.fromBytes(new Uint8Array(3), 'int16'), 'INVALID_SHAPE', '3 bytes'],
    [() => tf.constant([1, 2, 3, 4], [2, 2]), 'INVALID_DTYPE', 'the shape comes third'],
    [() => tf.matmul(m, undefined), 'INVALID_VALUE', 'b is undefined'],
    [() => tf.matmul(m, [[1], [null]]), 'INVALID_VALUE', 'in b, the item at [1, 0] is null'],
    [() => tf.where([true], m), 'INVALID_ARGUMENT', 'y must be given'],
    [() => tf.repeat([1, 2], [3, -1]), 'INVALID_VALUE', 'repeats must be 0 or more'],
    [() => tf.divide(pixels, 127.5), 'INVALID_VALUE', "cast(x, 'float32')"],
    [() => tf.clipByValue(pixels, -1, 300), 'INVALID_VALUE', "cast(x, 'int32')"],
  ])('is refused with its cure: %s', expectRefusal);

  test('is not taken from what an array method passes its callback', () => {
    const list = [tf.constant(-1), tf.constant(-2), tf.constant(-3)];
    const items = (tensors) => tensors.map((x) => x.item());
    expect(items(list.map(tf.abs))).toEqual([1, 2, 3]);
    expect(items(list.map(tf.size))).toEqual([1, 1, 1]);
    expect(items(list.map(tf.reduceSum))).toEqual([-1, -2, -3]);
    expect(items(Array.from(list, tf.square))).toEqual([1, 4, 9]);
    expect(list.reduce(tf.add).item()).toBe(-6);
  });
});

test('a refusal from inside a composition names the function that was called', () => {
  expectRefusal(() => tf.signal.stft(m, 2, 1), 'INVALID_ARGUMENT', 'signal.stft: ');
  expectRefusal(() => tf.nn.embeddingLookup(m, [2]), 'INVALID_VALUE', 'nn.embeddingLookup: ');
  expectRefusal(() => tf.bitwise.invert(0.5), 'INVALID_DTYPE', 'bitwise.invert: ');
});

test('a result is never the argument itself', () => {
  for (const x of [tf.constant(1.5), new tf.Variable(1.5)]) {
    tf.dispose([tf.addN([x]), tf.image.convertImageDtype(x, 'float32'), tf.random.shuffle(x)]);
    expect(x.add(1).item()).toBe(2.5);
  }
});

test('name names the nodes of one op, of a composition, and of several results', () => {
  const { session, ...built } = inGraph(() => {
    const x = tf.placeholder('float32', { shape: [4], name: 'x' });
    return { x, sum: tf.add(x, 1, 'out'), halves: tf.split(x, 2, { name: 'halves' }) };
  });
  const best = tf.math.topK(tf.nn.gelu(built.x, { name: 'out' }), { k: 1, name: 'best' });
  expect([built.sum, ...built.halves, best.values, best.indices].map(({ name }) => name)).toEqual([
    'out',
    'halves',
    'halves:1',
    'best',
    'best:1',
  ]);
  expect(built.sum.op).toBe('add');
  const results = session.run(['out', 'out_1', 'halves:1', 'best:1'], { x: [0, 20, 10, 0] });
  expect(results.map((x) => x.toArray())).toEqual([[1, 21, 11, 1], [0, 20, 10, 0], [10, 0], [1]]);
  expect(tf.add(m, 1, 'ignored').shape).toEqual([2, 2]);
});

test("a function is under each of Python's paths", () => {
  expect([tf.math.sin, tf.nn.topK, tf.linalg.matmul, tf.math.argmax, tf.math.floordiv, tf.nn.swish]).toEqual([
    tf.sin,
    tf.math.topK,
    tf.matmul,
    tf.argMax,
    tf.floorDiv,
    tf.nn.silu,
  ]);
});

test('a graph knows the sizes of what a composition gives', () => {
  const { shapes } = inGraph(() => {
    const [sound, picture] = [tf.placeholder('float32', [null, 900]), tf.placeholder('uint8', [40, 60, 3])];
    const nodes = [
      tf.signal.stft(sound, 400, 160),
      tf.image.centralCrop(picture, 0.5),
      tf.image.resizeWithPad(picture, 9, 9),
      tf.repeat(sound, 2, 1),
    ];
    return { shapes: nodes.map(({ shape }) => shape) };
  });
  expect(shapes).toEqual([
    [null, 4, 257],
    [20, 30, 3],
    [9, 9, 3],
    [null, 1800],
  ]);
});

test('a shape that would broadcast by mistake is refused when the graph runs', () => {
  const { session, loss, sum } = inGraph(() => {
    const [labels, logits] = [tf.placeholder('int32', null, 'labels'), tf.placeholder('float32', null, 'logits')];
    return { loss: tf.nn.sparseSoftmaxCrossEntropyWithLogits(labels, logits), sum: tf.addN([labels, [0, 1]]) };
  });
  const logits = [
    [0, 99],
    [0, 99],
  ];
  expect(session.run([loss, sum], { labels: [0, 1], logits }).map((x) => x.toArray())).toEqual([
    [99, 0],
    [0, 2],
  ]);
  for (const labels of [0, [0], [[0, 1]]]) {
    expectRefusal(() => session.run(loss, { labels, logits }), 'INVALID_VALUE', 'one label for each row');
    expectRefusal(() => session.run(sum, { labels }), 'INVALID_VALUE', 'one shape');
  }
});

test('tensors, nodes and variables chain', () => {
  const chain = (x) => x.cast('float32').subtract(1).square().reduceSum({ axis: 1 }).index('::-1');
  const { session, node } = inGraph(() => ({ node: chain(tf.placeholder('int32', [2, 2], 'm')) }));
  for (const result of [chain(m), chain(new tf.Variable(m)), session.run(node, { m })])
    expect(result.toArray()).toEqual([13, 1]);
});

describe('index', () => {
  test('takes a part for each axis, and positions that a graph computes', () => {
    expect(m.index(-1, null, '1:').toArray()).toEqual([[4]]);
    const { session, row } = inGraph(() => ({ row: tf.index(m, tf.placeholder('int32', [], 'i'), '::-1') }));
    expect(row.shape).toEqual([2]);
    expect(session.run(row, { i: -1 }).toArray()).toEqual([4, 3]);
  });

  test.each(['1:2:3:4', 'a', '1.5', '0,,0', '', [0, 1], 0.5, true, undefined, m])('refuses %s', (part) => {
    expectRefusal(() => tf.index(m, part, 0), 'INVALID_ARGUMENT', 'index: ');
  });
});

const api = { ...tf };
const NAMESPACES = ['audio', 'bitwise', 'image', 'linalg', 'math', 'nn', 'quantization', 'signal', 'strings'];

test.each(NAMESPACES)(
  'a function of %s, given any arguments, gives a result or a refusal and leaks nothing',
  (namespace) => {
    const values = [
      ...[
        undefined,
        null,
        true,
        0,
        1,
        2,
        -1,
        0.5,
        Number.NaN,
        1n,
        '',
        'SAME',
        'ii',
        'int8',
        () => 1,
        {},
        { axis: 0 },
        new Map(),
      ],
      ...[[], [[]], [1, 2], [0.5], ['a'], [null], [m, m], m, pixels, tf.constant(1), tf.ones([2]), tf.zeros([0, 3])],
      ...[tf.ones([1, 2, 2, 1]), tf.ones([2, 2, 3]), tf.ones([2, 2], 'complex64')],
    ];
    const indices = fc.array(fc.nat(values.length - 1), { minLength: 1, maxLength: 5, size: 'max' });
    const before = tf.memory().numBytes;
    for (const [name, call] of Object.entries(api[namespace]).filter(
      ([key, item]) => typeof item === 'function' && api[key] !== item,
    )) {
      const givesOrRefuses = (chosen) => {
        try {
          tf.dispose(call(...chosen.map((i) => values[i])));
        } catch (error) {
          if (!(error instanceof tf.TensorcastError && error.caller)) throw new Error(`${name}: ${error.stack}`);
        }
      };
      fc.assert(fc.property(indices, givesOrRefuses));
    }
    expect(tf.memory().numBytes).toBe(before);
  },
);
