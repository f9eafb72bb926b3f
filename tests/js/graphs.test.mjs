import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { contentsOf, expectRefusal, inGraph } from './support.mjs';

describe('a variable whose initial range is fed', () => {
  const FIRST = [-0.09360325336456299, 0.3575996160507202, -0.44460415840148926];
  const SECOND = [-0.1325775384902954, 0.29742276668548584, 0.3100947141647339];
  const story = (makeInit, options) =>
    inGraph(() => {
      tf.random.setSeed(1);
      const init = makeInit();
      const v = new tf.Variable(tf.random.uniform([100, 300], tf.negative(init), init, 'float32', 2), options);
      return { init, v };
    });
  const initialize = ({ session, init, v }) => {
    session.run(v.initializer, new Map([[init, 0.5]]));
    return [...session.run(v).data().slice(0, 3)];
  };

  test("has TensorFlow's values, goes on in its stream, and starts over in a new session", () => {
    const built = story(() => tf.placeholder('float32', [], 'init'));
    expect([initialize(built), initialize(built)]).toEqual([FIRST, SECOND]);
    expect(initialize({ ...built, session: new tf.Session(built.graph) })).toEqual(FIRST);
  });

  test('traces an unknown shape to its placeholder', () => {
    const shapeless = () => tf.placeholder('float32', undefined, 'init');
    expectRefusal(() => story(shapeless), 'INVALID_SHAPE', "placeholder 'init'", 'shape []', 'validateShape');
    expect(initialize(story(shapeless, { validateShape: false }))).toEqual(FIRST);
  });

  test.each([[0], [[0]]])('explains the shape %j', (shape) => {
    const empty = () => tf.placeholder('float32', shape, 'init');
    expectRefusal(() => story(empty), 'INVALID_SHAPE', '[100, 300]', '[0]', "a scalar's shape is []");
  });

  test('takes a fed constant or variable in place of the placeholder', () => {
    expect(initialize(story(() => tf.constant(0.1)))).toEqual(FIRST);
    expect(initialize(story(() => new tf.Variable(0.1)))).toEqual(FIRST);
  });
});

describe('inference', () => {
  test.each([
    [(x) => tf.onesLike(x, 5), 'int16', [null, 3]],
    [(x) => tf.divide(x, tf.size(x)), 'float64', [null, 3]],
    [(x) => tf.add(x, tf.zeros([5, 1], 'int32')), 'int32', [5, 3]],
    [(x) => tf.matmul(x, x, { transposeA: true }), 'int32', [3, 3]],
    [(x) => tf.argMax(x, 1), 'int64', [null]],
    [(x) => tf.concat([x, x], 1), 'int32', [null, 6]],
    [(x) => tf.zeros(tf.shape(x)), 'float32', [null, 3]],
    [(x) => tf.reshape(x, [-1]), 'int32', [null]],
    [() => tf.transpose(tf.placeholder('bool')), 'bool', null],
    [() => tf.reduceAny(tf.placeholder('bool')), 'bool', []],
  ])('of op %#', (op, dtype, shape) => {
    const { node } = inGraph(() => ({ node: op(tf.placeholder('int32', [null, 3])) }));
    expect([node.dtype, node.shape]).toEqual([dtype, shape]);
  });

  test('refuses while building what can be known then', () => {
    const { x } = inGraph(() => ({ x: tf.placeholder('float32', [null, 3], 'x') }));
    expectRefusal(() => tf.matmul(x, tf.ones([4, 2])), 'INVALID_SHAPE', "'x'");
    expectRefusal(() => tf.add(x, tf.ones([3], 'int32')), 'INVALID_DTYPE', 'float32 and int32');
  });
});

describe('feeds and fetches', () => {
  const model = () =>
    inGraph(() => {
      const x = tf.placeholder('int32', [null, 2], 'x');
      const bias = tf.placeholderWithDefault(10, [], 'bias');
      return { x, bias, y: tf.add(x, bias) };
    });

  test('are keyed by name, by node or by nested nodes', () => {
    const { session, x, bias, y } = model();
    const forms = [
      { x: [[1, 2]], bias: 1 },
      { 'x:0': [Int32Array.of(1, 2)], [bias]: 1 },
      new Map([
        [x, tf.constant([[1, 2]])],
        ['bias', 1n],
      ]),
      [
        [
          [x, [bias]],
          [[[1, 2]], [1]],
        ],
      ],
    ];
    for (const feeds of forms) expect(session.run(y, feeds).toArray()).toEqual([[2, 3]]);
    expect(session.run(y, { x: [[1, 2]] }).toArray()).toEqual([[11, 12]]);
  });

  test('nest alike, and give each tensor its own life', () => {
    const { session, x, y } = model();
    const { pair, again } = session.run({ pair: [y, 'x'], again: y }, [[x, [[1, 2]]]]);
    again.dispose();
    expect(pair.map((tensor) => tensor.toArray())).toEqual([[[11, 12]], [[1, 2]]]);
  });

  test('skip what lies behind a fed node', () => {
    const { session, y } = model();
    expect(session.run(tf.negative(y), [[y, [[1, 2]]]]).toArray()).toEqual([[-1, -2]]);
  });

  test('carry strings', () => {
    const { session, words } = inGraph(() => ({ words: tf.placeholder('string', [null], 'words') }));
    const results = session.run([tf.reshape(words, [2, 1]), tf.onesLike(words, 'int32')], { words: ['a', 'ü'] });
    expect(results.map((tensor) => tensor.toArray())).toEqual([
      [['a'], ['ü']],
      [1, 1],
    ]);
  });

  test('carry sparse values', () => {
    const { session, sparse } = inGraph(() => ({ sparse: tf.sparsePlaceholder('float32', [null, 2], 's') }));
    const dense = (s) => session.run(tf.sparseToDense(sparse, -1), { s }).toArray();
    expect(dense({ indices: [[1, 0]], values: [5], denseShape: [2, 2] })).toEqual([
      [-1, -1],
      [5, -1],
    ]);
    expect(dense({ indices: [], values: [], denseShape: [1, 2] })).toEqual([[-1, -1]]);
    expectRefusal(() => dense({ indices: [[2, 0]], values: [5], denseShape: [2, 2] }), 'INVALID_VALUE', '[2, 2]');
  });

  test('are refused with the name of the node', () => {
    const { session, y } = model();
    expectRefusal(() => session.run(y), 'INVALID_FEED', "'x'", 'int32', '[null, 2]', `'${y.name}'`);
    expectRefusal(() => session.run(y, { z: 1 }), 'INVALID_FEED', "'z'", "'x', 'bias'");
    expectRefusal(() => session.run(y, { x: [1, 2] }), 'INVALID_FEED', "'x'", '[2]', 'batch axis');
    expectRefusal(() => session.run(y, { x: [[1.7, 2]] }), 'INVALID_FEED', "'x'", '1.7');
    expectRefusal(() => session.run(y, { x: tf.ones([1, 2]) }), 'INVALID_FEED', "'x'", 'float32');
    expectRefusal(() => session.run(model().x), 'INVALID_GRAPH', "'x'", 'another graph');
    expectRefusal(() => tf.add(y, model().x), 'INVALID_GRAPH', "'x'", 'another graph');
  });
});

describe('variables', () => {
  const counter = () =>
    inGraph(() => ({ v: new tf.Variable([1, 2], { name: 'v' }), divisor: tf.placeholder('int32', [], 'd') }));

  test('have a state in each session', () => {
    const { graph, session, v } = counter();
    session.run(v.initializer);
    const before = session.run(v);
    session.run(v.assignAdd([10, 10]));
    expect(session.run(v.assignSub([1, 1])).toArray()).toEqual([10, 11]);
    expect(before.toArray()).toEqual([1, 2]);
    expectRefusal(() => new tf.Session(graph).run(v), 'UNINITIALIZED_VARIABLE', "'v'");
  });

  test('are unchanged by a run that fails', () => {
    const { session, v, divisor } = counter();
    session.run(v.initializer);
    const fetches = [v.assign([7, 7]), tf.floorDiv(v.assignAdd([1, 1]), divisor)];
    expectRefusal(() => session.run(fetches, { d: 0 }), 'INVALID_VALUE', 'floorDiv');
    expect(session.run(v).toArray()).toEqual([1, 2]);
  });

  test('keep their shape and dtype', () => {
    const { v } = counter();
    expectRefusal(() => v.assign([1, 2, 3]), 'INVALID_SHAPE', "'v'");
    expectRefusal(() => v.assign(tf.ones([2])), 'INVALID_DTYPE', "'v'");
  });
});

describe('plans', () => {
  test('run a graph 100,000 nodes deep', () => {
    const { session, graph, last } = inGraph(() => {
      const one = tf.placeholder('int32', [], 'one');
      let last = one;
      for (let i = 1; i < 100_000; i++) last = tf.add(last, one);
      return { last };
    });
    expect(session.run(last, { one: 1 }).item()).toBe(100_000);
    graph.dispose();
    expectRefusal(() => session.run(last, { one: 1 }), 'DISPOSED', 'session.run');
  });

  test('allocate only the output of a chain of elementwise ops', () => {
    const chain = (x) => tf.sqrt(tf.abs(tf.subtract(tf.divide(tf.add(tf.multiply(x, x), 1), 3), x)));
    const x = tf.random.statelessNormal([2 ** 20], 1);
    const { session, y } = inGraph(() => ({ y: chain(tf.placeholder('float32', [null], 'x')) }));
    tf.resetPeakMemory();
    const before = tf.memory().numBytes;
    const fused = session.run(y, { x });
    expect(tf.memory().peakBytes - before).toBeLessThan(4 * x.size + 1024);
    expect(Buffer.compare(fused.bytes(), chain(x).bytes())).toBe(0);
  });

  test('do not fold what is fed, or what is random', () => {
    const { session, base, sum, draw } = inGraph(() => {
      const base = tf.constant(1);
      return { base, sum: tf.add(base, 2), draw: tf.negative(tf.random.normal([4])) };
    });
    expect([session.run(sum).item(), session.run(sum, [[base, 5]]).item(), session.run(sum).item()]).toEqual([3, 7, 3]);
    expect(contentsOf(session.run(draw))).not.toEqual(contentsOf(session.run(draw)));
  });

  test('leave nothing behind once disposed', () => {
    const before = tf.memory();
    const { session, graph, v } = inGraph(() => ({ v: new tf.Variable(tf.exp(tf.ones([1000]))) }));
    session.run(v.initializer);
    session.dispose();
    graph.dispose();
    expect(tf.memory().numBytes).toBe(before.numBytes);
  });
});
