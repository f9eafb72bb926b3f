// An eager loop is differentiated op by op, so it is the reference for the loops of graphs.
import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { expectRefusal, inGraph } from '../js/support.mjs';

const repeat = (count, body, initial) =>
  tf
    .whileLoop(
      (i) => tf.less(i, count),
      (i, ...values) => [tf.add(i, 1), ...body(i, ...values)],
      [0, ...initial],
    )
    .slice(1);

const LOOPS = {
  'a value from outside': (x, w) => repeat(4, (_, h) => [tf.tanh(tf.multiply(h, w))], [x])[0],
  'no pass': (x, w) => tf.add(repeat(0, (_, h) => [tf.multiply(h, w)], [x])[0], w),
  'values that trade places': (x, w) => repeat(3, (_, a, b) => [b, tf.multiply(a, tf.sin(b))], [x, w])[0],
  'a count that depends on the values': (x, w) =>
    tf.whileLoop(
      (h) => tf.less(tf.reduceSum(h), 30),
      (h) => [tf.add(tf.multiply(h, 1.5), tf.square(w))],
      [x],
    )[0],
  'a branch inside': (x, w) =>
    repeat(
      4,
      (i, h) => [
        tf.cond(
          tf.less(i, 2),
          () => tf.multiply(h, w),
          () => tf.sin(h),
        ),
      ],
      [x],
    )[0],
  'a loop inside': (x, w) => repeat(3, (i, h) => repeat(i, (_, inner) => [tf.sin(tf.multiply(inner, w))], [h]), [x])[0],
  'inside the branch taken': (x, w) =>
    tf.cond(
      tf.greater(tf.reduceSum(x), 0),
      () => LOOPS['a value from outside'](x, w),
      () => tf.add(x, w),
    ),
  'inside the branch not taken': (x, w) =>
    tf.cond(
      tf.less(tf.reduceSum(x), 0),
      () => LOOPS['a value from outside'](x, w),
      () => tf.multiply(x, w),
    ),
  'a shape that grows': (x, w) =>
    tf.whileLoop(
      (h) => tf.less(tf.size(h), 9),
      (h) => [tf.concat([tf.sin(h), w], 0)],
      [x],
      { shapeInvariants: [[null]] },
    )[0],
};

function onTape(f, inputs) {
  const tape = new tf.GradientTape();
  tape.watch(inputs);
  return tape.gradient(
    tape.record(() => f(...inputs)),
    inputs,
    { unconnectedGradients: 'zero' },
  );
}

function inSession(differentiate, inputs) {
  const { session, nodes, found } = inGraph(() => {
    const nodes = inputs.map(({ dtype, shape }) => tf.placeholder(dtype, shape));
    return { nodes, found: differentiate(nodes) };
  });
  return session.run(found, [[nodes, inputs]]);
}

function expectSame(found, wanted) {
  wanted.forEach((want, i) => {
    expect(found[i].toArray()).toEqual(want.toArray().map((value) => expect.closeTo(value, 10)));
  });
}

describe.each(Object.entries(LOOPS))('%s', (_, f) => {
  const inputs = [
    [0.5, 1.5, -0.3],
    [0.9, -1.2, 0.4],
  ].map((values) => tf.constant(values, 'float64'));

  test('has the gradient of the passes that ran', () => {
    const wanted = onTape(f, inputs);
    expectSame(tf.function((...xs) => onTape(f, xs))(...inputs), wanted);
    expectSame(
      inSession((xs) => tf.gradients(f(...xs), xs), inputs),
      wanted,
    );
  });

  test('has their second derivative', () => {
    const slope = (...xs) => tf.addN(onTape(f, xs).map(tf.square));
    expectSame(tf.function((...xs) => onTape(slope, xs))(...inputs), onTape(slope, inputs));
  });
});

test('a traced step trains a variable that only the loop reads', () => {
  const [eager, traced] = [(step) => step, tf.function].map((wrap) => {
    const w = new tf.Variable([0.9, -1.2]);
    const optimizer = new tf.optimizers.SGD({ learningRate: 0.1 });
    const step = wrap((x) => optimizer.minimize(() => tf.reduceSum(LOOPS['a value from outside'](x, w))));
    for (let i = 0; i < 3; i++) step(tf.constant([0.5, 1.5]));
    return w.toArray();
  });
  expect(traced).toEqual(eager.map((value) => expect.closeTo(value, 6)));
  expect(traced[0]).toBeLessThan(0.8);
});

test('a draw inside a loop is refused, since it would differ on the way back', () => {
  const f = (x) => repeat(2, (_, h) => [tf.nn.dropout(h, 0.5)], [x])[0];
  expectRefusal(() => tf.function((x) => onTape(f, [x]))(tf.constant([0.5])), 'UNSUPPORTED_OP', 'random.uniform');
});
