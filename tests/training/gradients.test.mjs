import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { expectRefusal, inGraph } from '../js/support.mjs';
import { floats, gradientsAt, heapUse } from './support.mjs';

describe("TensorFlow's choices at ties and kinks", () => {
  test.each([
    ['relu', tf.relu, [-1, 0, 1], [0, 0, 1]],
    ['relu6', tf.nn.relu6, [0, 3, 6], [0, 1, 0]],
    ['leakyRelu', (x) => tf.nn.leakyRelu(x, { alpha: 0.25 }), [-1, 0, 1], [0.25, 0.25, 1]],
    ['abs', tf.abs, [-2, 0, 2], [-1, 0, 1]],
    ['maximum, first', (x) => tf.maximum(x, 1), [0, 1], [0, 1]],
    ['maximum, second', (x) => tf.maximum(1, x), [1, 2], [0, 1]],
    ['clipByValue', (x) => tf.clipByValue(x, 0, 1), [-1, 0, 1, 2], [0, 1, 1, 0]],
    ['reduceMax', tf.reduceMax, [3, 1, 3], [0.5, 0, 0.5]],
    ['segmentMin', (x) => tf.math.segmentMin(x, [0, 0, 1]), [2, 2, 2], [0.5, 0.5, 1]],
    ['maxPool', (x) => tf.nn.maxPool2d(tf.reshape(x, [1, 2, 2, 1]), 2, 2, 'VALID'), [1, 5, 5, 5], [0, 1, 0, 0]],
    ['reduceProd', tf.reduceProd, [2, 0, 3], [0, 6, 0]],
    ['cumprod', tf.math.cumprod, [2, 0, 3, 0], [1, 8, 0, 0]],
    ['pow', (x) => tf.pow(x, [0, 2]), [0, 0], [0, 0]],
    ['an exponent', (x) => tf.pow([0, -2], x), [2, 2], [0, 0]],
    ['divideNoNan', (x) => tf.divideNoNan(1, x), [0], [0]],
    ['sign', tf.sign, [2], [0]],
    ['floor', tf.floor, [0.5], null],
    ['stopGradient', tf.stopGradient, [1], null],
    ['a cast to integers', (x) => tf.cast(tf.cast(x, 'int32'), 'float32'), [1], null],
  ])('%s', (_, f, at, expected) => {
    const [gradient] = gradientsAt((x) => f(x), at);
    expect(gradient?.map((value) => value + 0) ?? null).toEqual(expected);
  });

  test.each(['float16', 'bfloat16', 'float64', 'float8_e4m3fn'])('casts to %s pass gradients', (dtype) => {
    for (const narrow of [(x) => tf.cast(x, dtype), (x) => tf.stochasticCast(x, dtype, { seed: 1 })]) {
      expect(gradientsAt((x) => tf.multiply(tf.cast(narrow(x), 'float32'), 3), [0.3, 7])).toEqual([[3, 3]]);
    }
  });

  test('a mean of more elements than float16 can count still has a gradient', () => {
    const mean = (x) => tf.reduceMean(tf.broadcastTo(tf.cast(x, 'float16'), [2 ** 17]));
    expect(gradientsAt(mean, [1])).toEqual([[1]]);
  });
});

describe('a tape', () => {
  test('nests its answer as the sources are, and weighs the target', () => {
    const [a, b, unused] = [new tf.Variable(floats([1, 2])), new tf.Variable(floats(3)), new tf.Variable(floats(0))];
    const tape = new tf.GradientTape({ persistent: true });
    const y = tape.record(() => tf.multiply(a, b));
    const { first, rest } = tape.gradient(y, { first: a, rest: [b, unused] }, { outputGradients: [1, 10] });
    expect([first.toArray(), rest[0].item(), rest[1]]).toEqual([[3, 30], 21, null]);
    expect(tape.gradient([y, b], b).item()).toBe(4);
    expect(tape.gradient(y, unused, { unconnectedGradients: 'zero' }).item()).toBe(0);
    expect(tape.watchedVariables()).toEqual([a, b]);
  });

  test('follows only what is watched, and only while it records', () => {
    const [x, frozen] = [floats(2), new tf.Variable(floats(3), { trainable: false })];
    const tape = new tf.GradientTape({ persistent: true });
    expect(
      tape.gradient(
        tape.record(() => tf.multiply(x, frozen)),
        [x, frozen],
      ),
    ).toEqual([null, null]);
    tape.watch([x, frozen]);
    expect(tape.gradient(tf.square(x), x)).toBe(null);
    expect(
      tape
        .gradient(
          tape.record(() => tf.multiply(x, frozen)),
          frozen,
        )
        .item(),
    ).toBe(2);
  });

  test('uses the value that a variable had when it was read', () => {
    const v = new tf.Variable(floats(3));
    const tape = new tf.GradientTape();
    const y = tape.record(() => tf.add(tf.square(v), tf.square(v.assignAdd(v))));
    v.assign(100);
    expect(tape.gradient(y, v).item()).toBe(6 + 12);
  });

  test('gives derivatives of any order', () => {
    const derivative = (f) => (x) => {
      const tape = new tf.GradientTape();
      tape.watch(x);
      return tape.gradient(
        tape.record(() => f(x)),
        x,
      );
    };
    const third = derivative(derivative(derivative((x) => tf.pow(x, 5))));
    expect(third(floats(2)).item()).toBe(240);
  });

  test('keeps what it needs through tidy, and frees it after', () => {
    const x = floats([1, 2]);
    const before = heapUse();
    const tape = new tf.GradientTape();
    tape.watch(x);
    const y = tape.record(() => tf.tidy(() => tf.reduceSum(tf.square(tf.multiply(x, 3)))));
    const gradient = tape.gradient(y, x);
    expect(gradient.toArray()).toEqual([18, 36]);
    tf.dispose([y, gradient]);
    expect(heapUse()).toEqual(before);
  });

  test('is freed by the tidy that made it, unless it is returned or kept', () => {
    const v = new tf.Variable(floats(3));
    const before = heapUse();
    let tape;
    const run = () => {
      tape = new tf.GradientTape({ persistent: true });
      return tape.record(() => tf.square(v));
    };
    tf.tidy(() => void run());
    expect(heapUse()).toEqual(before);
    expectRefusal(() => tape.gradient(v, v), 'DISPOSED', 'tidy');
    for (const survive of [(y) => [y, tape], (y) => tf.keep(tape) && [y]]) {
      const [y] = tf.tidy(() => survive(run()));
      expect(tape.gradient(y, v).item()).toBe(6);
    }
  });

  test("gives results that are each the caller's own", () => {
    const [a, b, seed] = [floats(1), floats(2), floats(5)];
    const tape = new tf.GradientTape();
    tape.watch([a, b]);
    const [first, second] = tape.gradient(
      tape.record(() => tf.add(a, b)),
      [a, b],
      { outputGradients: seed },
    );
    first.dispose();
    expect([second.item(), seed.item()]).toEqual([5, 5]);
  });

  test('names an op with no rule, but only on a path that is asked about', () => {
    expectRefusal(() => gradientsAt((x) => tf.unique(x).y, [1, 1]), 'UNSUPPORTED_OP', 'unique has no gradient');
    expectRefusal(
      () => gradientsAt((x) => tf.dequantize(tf.quantize(x, 'int8')), [1, 2]),
      'UNSUPPORTED_OP',
      'dequantize',
    );
    expect(gradientsAt((x) => tf.add(x, tf.stopGradient(tf.unique(x).y)), [1, 1])).toEqual([[1, 1]]);
  });

  test('refuses misuse, and is still usable', () => {
    const x = floats([1, 2]);
    const tape = new tf.GradientTape();
    expectRefusal(() => tape.watch(tf.constant([1, 2])), 'INVALID_DTYPE', 'int32', 'float32');
    expectRefusal(() => tape.watch([1, 2]), 'INVALID_ARGUMENT', 'tensor');
    expectRefusal(() => tape.record(async () => x), 'INVALID_ARGUMENT', 'synchronous');
    tape.watch(x);
    const y = tape.record(() => tf.square(x));
    expectRefusal(() => tape.gradient(y, x, { outputGradients: [1, 2, 3] }), 'INVALID_SHAPE', '[2]', '[3]');
    expect(tape.gradient(y, x).toArray()).toEqual([2, 4]);
    expectRefusal(() => tape.gradient(y, x), 'DISPOSED', 'persistent');
  });
});

describe('gradients in a graph', () => {
  test('gives nodes, and null where no path leads', () => {
    const { x, other, y, session } = inGraph(() => {
      const [x, other] = [tf.placeholder('float32', [null], 'x'), tf.placeholder('float32', [])];
      return { x, other, y: tf.multiply(tf.square(x), x) };
    });
    const [first, none] = tf.gradients([y], [x, other], [[1, 2]]);
    expect(none).toBe(null);
    const [second] = tf.gradients(first, x);
    const [stopped] = tf.gradients(y, x, { stopGradients: [y.inputs[0]] });
    const results = session.run([first, second, stopped], { x: [1, 2] }).map((result) => result.toArray());
    expect(results).toEqual([
      [3, 24],
      [6, 24],
      [1, 4],
    ]);
  });

  test('passes through nested branches, twice, and takes nothing from the branch that is not run', () => {
    const { first, second, session } = inGraph(() => {
      const x = tf.placeholder('float32', [], 'x');
      const positive = () =>
        tf.cond(
          tf.less(x, 5),
          () => tf.sqrt(x),
          () => tf.constant(1.5),
        );
      const y = tf.add(
        x,
        tf.cond(tf.greater(x, 0), positive, () => tf.pow(x, 3)),
      );
      const [first] = tf.gradients(y, x);
      return { first, second: tf.gradients(first, x)[0] };
    });
    const at = (x) => session.run([first, second], { x }).map((result) => result.item());
    expect([at(4), at(9), at(-2)]).toEqual([
      [1.25, -1 / 32],
      [1, 0],
      [13, -12],
    ]);
  });

  test('refuses tensors and nodes of another graph', () => {
    const { x } = inGraph(() => ({ x: tf.placeholder('float32', []) }));
    expectRefusal(() => tf.gradients(floats(1), floats(1)), 'INVALID_GRAPH', 'GradientTape');
    expectRefusal(
      () => tf.gradients(x, inGraph(() => ({ z: tf.placeholder('float32') })).z),
      'INVALID_GRAPH',
      'another',
    );
    expectRefusal(() => tf.gradients([x, x], x, [1]), 'INVALID_ARGUMENT', 'gradYs');
  });
});

test('clipping by norm scales down only what is too long', () => {
  expect(
    [
      [3, 4],
      [0, 0],
      [0.5, 0],
    ].map((x) => tf.clipByNorm(x, 2.5).toArray()),
  ).toEqual([
    [1.5, 2],
    [0, 0],
    [0.5, 0],
  ]);
  expect(
    tf
      .clipByNorm(
        [
          [3, 4],
          [0, 1],
        ],
        2.5,
        { axes: 1 },
      )
      .toArray(),
  ).toEqual([
    [1.5, 2],
    [0, 1],
  ]);
  expect(gradientsAt((x) => tf.clipByNorm(x, 1), [0, 0])).toEqual([[1, 1]]);
  const [[first, none, last], norm] = tf.clipByGlobalNorm([floats([3]), null, tf.constant(4, 'bfloat16')], 2.5);
  expect([first.toArray(), none, last.item(), last.dtype, norm.item()]).toEqual([[1.5], null, 2, 'bfloat16', 5]);
});

describe('customGradient', () => {
  const softplus = tf.customGradient((x) => {
    const e = tf.exp(x);
    return [
      tf.log(tf.add(e, 1)),
      (g) => tf.multiply(g, tf.subtract(1, tf.divide(1, tf.add(e, tf.constant(1, 'float32'))))),
    ];
  });

  test('replaces the gradient on a tape, in a graph and in a traced function, and leaks nothing', () => {
    const before = heapUse();
    expect(gradientsAt((x) => tf.tidy(() => softplus(tf.add(x, 0))), [0, 100])).toEqual([[0.5, 1]]);
    tf.tidy(() => void softplus(floats(1)));
    expect(heapUse()).toEqual(before);
    const { gradient, session } = inGraph(() => {
      const x = tf.placeholder('float32', [], 'x');
      return { gradient: tf.gradients(softplus(x), x)[0] };
    });
    expect(session.run(gradient, { x: 100 }).item()).toBe(1);
    const v = new tf.Variable(floats(100));
    const optimizer = new tf.optimizers.SGD({ learningRate: 1 });
    tf.function(() => optimizer.minimize(() => softplus(v)))();
    expect(v.read().item()).toBe(99);
  });

  test('has a second derivative', () => {
    const slope = (x) => {
      const tape = new tf.GradientTape();
      tape.watch(x);
      return tape.gradient(
        tape.record(() => softplus(x)),
        x,
      );
    };
    expect(gradientsAt(slope, 0)).toEqual([0.25]);
  });

  test('takes several arguments and results, and asks for the gradients of variables', () => {
    const v = new tf.Variable(floats(3));
    const f = tf.customGradient((a, b, power) => [
      [tf.multiply(a, v), tf.pow(b, power)],
      (first, second, { variables }) => [[tf.add(first, second), null], variables.map(() => 7)],
    ]);
    const [a, b] = [floats(1), floats(2)];
    const tape = new tf.GradientTape();
    tape.watch([a, b]);
    const found = tape.gradient(
      tape.record(() => f(a, b, 2)[0]),
      [a, b, v],
    );
    expect(found.map((gradient) => gradient?.item())).toEqual([1, undefined, 7]);
  });

  test('refuses a function or a gradient of the wrong form', () => {
    expectRefusal(() => tf.customGradient((x) => x)(floats(1)), 'INVALID_ARGUMENT', '[result, gradientFunction]');
    expectRefusal(
      () =>
        gradientsAt(
          tf.customGradient((x) => [x, (g) => [g, g]]),
          1,
        ),
      'INVALID_ARGUMENT',
      '2 gradients',
    );
    expectRefusal(
      () =>
        gradientsAt(
          tf.customGradient((x) => [x, () => tf.ones([2])]),
          1,
        ),
      'INVALID_SHAPE',
      '[2]',
    );
  });
});
