import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';

/** Builds `fn` on placeholders, and gives a function that runs it. */
function inGraph(types, fn) {
  const graph = new tf.Graph();
  const inputs = graph.asDefault(() => types.map(([dtype, shape]) => tf.placeholder(dtype, shape)));
  const outputs = graph.asDefault(() => fn(...inputs));
  const session = new tf.Session(graph);
  return (values, options) => session.run(outputs, [[inputs, values]], options);
}

const eagerly = (types, fn) => (values) => fn(...values.map((value, i) => tf.constant(value, types[i][0])));
const INT = ['int32', []];

describe.each([
  ['eagerly', eagerly],
  ['in a graph', inGraph],
])('%s', (_, make) => {
  test('a branch that is not taken does not run', () => {
    const run = make([INT], (x) =>
      tf.cond(
        tf.equal(x, 0),
        () => tf.constant(-1),
        () => tf.floorDiv(12, x),
      ),
    );
    expect([0, 4, 0].map((x) => run([x]).item())).toEqual([-1, 3, -1]);
  });

  test('nor do its constant parts', () => {
    const run = make([['bool', []]], (p) =>
      tf.cond(
        p,
        () => tf.add(tf.floorDiv(1, 0), 1),
        () => tf.constant(7),
      ),
    );
    expect(run([false]).item()).toBe(7);
    expect(() => run([true])).toThrow('division by zero');
  });

  test('branches give nested values', () => {
    const run = make([INT], (x) =>
      tf.cond(
        tf.less(x, 0),
        () => ({ a: x, b: [tf.negative(x)] }),
        () => ({ b: [x], a: tf.square(x) }),
      ),
    );
    expect([-3, 3].map((x) => run([x])).map(({ a, b }) => [a.item(), b[0].item()])).toEqual([
      [-3, 3],
      [9, 3],
    ]);
  });

  test('a loop holds a branch: the steps of Collatz', () => {
    const next = (n) =>
      tf.cond(
        tf.equal(tf.floorMod(n, 2), 0),
        () => tf.floorDiv(n, 2),
        () => tf.add(tf.multiply(n, 3), 1),
      );
    const run = make(
      [INT],
      (start) =>
        tf.whileLoop(
          (n) => tf.greater(n, 1),
          (n, steps) => [next(n), tf.add(steps, 1)],
          [start, 0],
        )[1],
    );
    expect([1, 6, 27].map((start) => run([start]).item())).toEqual([0, 8, 111]);
  });

  test('loops nest, swap their variables and read outer values', () => {
    const fibonacci = (n) =>
      tf.whileLoop(
        (i) => tf.less(i, n),
        (i, a, b) => [tf.add(i, 1), b, tf.add(a, b)],
        [0, 0, 1],
      )[1];
    const run = make([INT], (n) => {
      const limit = tf.add(n, 1);
      return tf.whileLoop(
        (i) => tf.less(i, limit),
        (i, sum) => [tf.add(i, 1), tf.add(sum, fibonacci(i))],
        [0, 0],
      )[1];
    });
    expect([0, 5, 10].map((n) => run([n]).item())).toEqual([0, 12, 143]);
  });

  test('a loop inside a branch that is not taken does not run', () => {
    const forever = (x) =>
      tf.whileLoop(
        () => true,
        (y) => [tf.add(y, 1)],
        [x],
      )[0];
    expect(
      make([INT], (x) =>
        tf.cond(
          tf.less(x, 0),
          () => forever(x),
          () => x,
        ),
      )([5]).item(),
    ).toBe(5);
  });

  test('a variable may grow, and maximumIterations ends the loop', () => {
    const options = { maximumIterations: 3, shapeInvariants: [[null]] };
    const run = make(
      [['int32', [1]]],
      (x) =>
        tf.whileLoop(
          () => true,
          (y) => [tf.concat([y, y], 0)],
          [x],
          options,
        )[0],
    );
    expect(run([[2]]).toArray()).toEqual(Array(8).fill(2));
  });
});

test('an eager loop frees each pass, and leaves its inputs', () => {
  const start = tf.constant(0);
  const before = tf.memory().numTensors;
  const [last] = tf.whileLoop(
    (i) => tf.less(i, 100),
    (i) => [tf.add(tf.add(i, 2), -1)],
    [start],
  );
  expect([tf.memory().numTensors - before, start.item(), last.item()]).toEqual([1, 0, 100]);
});

test('a run stops at maxIterations, and changes nothing', () => {
  const run = inGraph(
    [INT],
    (n) =>
      tf.whileLoop(
        (i) => tf.less(i, n),
        (i) => [tf.add(i, 1)],
        [0],
      )[0],
  );
  expect(run([50], { maxIterations: 50 }).item()).toBe(50);
  expect(() => run([51], { maxIterations: 50 })).toThrow(expect.objectContaining({ code: 'LIMIT_EXCEEDED' }));
  expect(run([51]).item()).toBe(51);
});

test('mistakes in a graph are refused, and the graph stays usable', () => {
  const graph = new tf.Graph();
  const x = graph.asDefault(() => tf.placeholder('int32', [1], 'x'));
  const yes = tf.greater(tf.reduceSum(x), 0);
  expect(() =>
    tf.whileLoop(
      () => yes,
      (y) => [tf.concat([y, y], 0)],
      [x],
    ),
  ).toThrow('shapeInvariants');
  expect(() =>
    tf.cond(
      yes,
      () => x,
      () => tf.cast(x, 'float32'),
    ),
  ).toThrow('float32 and int32');
  expect(() =>
    tf.cond(
      yes,
      () => [x],
      () => [x, x],
    ),
  ).toThrow('nested alike');
  let [inBranch, inLoop] = [];
  tf.cond(
    yes,
    () => {
      inBranch = tf.negative(x);
      return inBranch;
    },
    () => x,
  );
  tf.whileLoop(
    () => false,
    (y) => {
      inLoop = tf.square(y);
      return [inLoop];
    },
    [x],
  );
  const session = new tf.Session(graph);
  expect(() => session.run(inBranch, { x: [-1] })).toThrow('not taken');
  expect(() => session.run(inLoop, { x: [1] })).toThrow('inside a loop');
  expect(session.run(tf.add(x, inBranch), { x: [4] }).toArray()).toEqual([0]);
});
