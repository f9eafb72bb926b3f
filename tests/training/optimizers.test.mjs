import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { contentsOf, expectRefusal, inGraph } from '../js/support.mjs';
import { batch, floats, heapUse, regression } from './support.mjs';

const { SGD, Adam, AdamW, RMSprop } = tf.optimizers;
const KINDS = [
  ['SGD', (options) => new SGD({ momentum: 0.5, nesterov: true, ...options })],
  ['AdamW', (options) => new AdamW({ amsgrad: true, ...options })],
  ['RMSprop', (options) => new RMSprop({ centered: true, momentum: 0.5, ...options })],
];

describe.each(KINDS)('%s', (_, make) => {
  const trained = (initial, gradient, steps = 3) => {
    const [v, optimizer] = [new tf.Variable(initial), make()];
    for (let step = 0; step < steps; step++) optimizer.apply([gradient], [v]);
    return v.read();
  };

  test.each(['float32', 'float64', 'bfloat16'])('updates each element alike in %s, at every length', (dtype) => {
    const [initial, gradient] = [1, 2].map((seed) => tf.random.statelessNormal([5003], seed, 0, 1, dtype));
    const whole = trained(initial, gradient);
    for (const length of [0, 1, 2, 3, 5, 16, 17, 1025, 4099]) {
      const end = (x) => tf.slice(x, [5003 - length], [length]);
      expect(contentsOf(trained(end(initial), end(gradient)))).toEqual(contentsOf(end(whole)));
    }
  });

  test.each(['float16', 'bfloat16'])('computes a %s weight in float32, and rounds it once', (dtype) => {
    const [initial, gradient] = [
      tf.random.statelessNormal([999], 1, 0, 0.01, dtype),
      tf.random.statelessNormal([999], 2),
    ];
    const wide = trained(tf.cast(initial, 'float32'), gradient, 1);
    expect(contentsOf(trained(initial, gradient, 1))).toEqual(contentsOf(tf.cast(wide, dtype)));
  });

  test.each([
    ['eagerly', (step) => step],
    ['traced', tf.function],
  ])('leaks nothing in a step, %s', (_, wrap) => {
    const [{ loss }, x, optimizer] = [regression('bfloat16'), batch(0), make({ rounding: 'stochastic', clipnorm: 1 })];
    const step = wrap(() => optimizer.minimize(() => tf.tidy(() => loss(x))));
    step().dispose();
    const before = heapUse();
    for (let i = 0; i < 5; i++) step().dispose();
    expect([heapUse(), optimizer.iterations]).toEqual([before, 6]);
  });
});

describe('stochastic rounding', () => {
  const SIZE = 4096;
  /** The weights of each variable after steps that are far smaller than a gap between two of them. */
  function drift(dtype, options, steps, hasGradient = [true]) {
    const optimizer = new SGD({ learningRate: 2 ** -13, ...options });
    const variables = hasGradient.map(() => new tf.Variable(tf.ones([SIZE], dtype)));
    const gradients = hasGradient.map((has) => (has ? tf.ones([SIZE]) : null));
    for (let step = 0; step < steps; step++) optimizer.apply(gradients, variables);
    return variables.map((variable) => Array.from(variable.read().data()));
  }
  const seeded = (seed) => ({ rounding: 'stochastic', seed });

  test.each(['float16', 'bfloat16'])('keeps the small steps that nearest rounding loses, in %s', (dtype) => {
    expect(new Set(drift(dtype, {}, 512)[0])).toEqual(new Set([1]));
    const [weights] = drift(dtype, seeded(1), 512);
    expect(weights.reduce((sum, weight) => sum + weight) / SIZE).toBeCloseTo(1 - 2 ** -4, 2.5);
    // With the same draws at every step, most weights would never have moved.
    expect(Math.max(...weights)).toBeLessThan(0.995);
  });

  test('depends on the seed, the step, the position and the element, and on nothing else', () => {
    const [first, second] = drift('bfloat16', seeded(1), 4, [true, true]);
    expect(second).not.toEqual(first);
    tf.random.setSeed(5);
    expect(drift('bfloat16', seeded(1), 4, [false, true])[1]).toEqual(second);
    expect(drift('bfloat16', seeded(2), 4)[0]).not.toEqual(first);
  });

  test('follows the global seed when it has none', () => {
    const run = (seed) => {
      tf.random.setSeed(seed);
      return drift('bfloat16', seeded(undefined), 4);
    };
    expect(run(1)).toEqual(run(1));
    expect(run(null)).not.toEqual(run(null));
  });
});

describe('the learning rate', () => {
  /** How far each call moves a weight whose gradient is 1. */
  function mover(optimizer, wrap, repeats = 1) {
    const v = new tf.Variable(floats(0));
    const step = wrap(() => {
      for (let i = 0; i < repeats; i++) optimizer.apply([1], [v]);
    });
    return () => {
      v.assign(0);
      step();
      return -v.read().item();
    };
  }

  test.each([
    ['eagerly', (step) => step],
    ['traced', tf.function],
  ])('can be set, scheduled or a variable, %s', (_, wrap) => {
    const optimizer = new SGD({ learningRate: 1 });
    const move = mover(optimizer, wrap);
    expect(move()).toBe(1);
    optimizer.learningRate *= 0.5;
    expect(move()).toBe(0.5);
    const scheduled = mover(new SGD({ learningRate: (step) => 2 ** step }), wrap, 2);
    expect([scheduled(), scheduled()]).toEqual([1 + 2, 4 + 8]);
    const rate = new tf.Variable(floats(2));
    const variable = mover(new SGD({ learningRate: rate }), wrap);
    expect([variable(), rate.assign(3) && variable()]).toEqual([2, 3]);
  });

  test('is not built into a trace by mistake, and nor is the step', () => {
    const optimizer = new SGD();
    const uses = [
      () => optimizer.learningRate,
      () => optimizer.iterations,
      () => Object.assign(optimizer, { learningRate: 1 }),
    ];
    for (const use of uses) expectRefusal(tf.function(use), 'INVALID_GRAPH', 'traced', 'variable');
  });

  test('is fed in a graph', () => {
    const { v, step, session, optimizer, start } = inGraph(() => {
      const v = new tf.Variable(floats(0));
      const optimizer = new SGD({ learningRate: tf.placeholder('float32', [], 'rate') });
      return { v, optimizer, step: optimizer.minimize(tf.identity(v)), start: tf.globalVariablesInitializer() };
    });
    session.run(start);
    for (const rate of [1, 2]) expect(session.run(step, { rate })).toBe(undefined);
    expect(session.run(v).item()).toBe(-3);
    expectRefusal(() => Object.assign(optimizer, { learningRate: 1 }), 'INVALID_GRAPH', 'placeholder');
  });
});

test('weight decay can spare a variable, and a moving average can replace the weights', () => {
  const [a, b] = [new tf.Variable(floats(8)), new tf.Variable(floats(8))];
  const optimizer = new SGD({ learningRate: 1, weightDecay: 0.5, useEma: true, emaMomentum: 0.5 });
  optimizer.excludeFromWeightDecay([b]);
  for (let step = 0; step < 2; step++) optimizer.apply({ b: 0, a: 0 }, { a, b });
  expect([a.read().item(), b.read().item()]).toEqual([2, 8]);
  optimizer.finalizeVariableValues();
  expect(a.read().item()).toBe(3);
});

test('a refused step changes nothing', () => {
  const [{ w, b }, optimizer] = [regression(), new Adam()];
  const before = contentsOf(w.read());
  const ones = tf.onesLike(w);
  expectRefusal(() => optimizer.apply([ones, ones], [w, b]), 'INVALID_SHAPE', "'b'", '[7, 3]');
  expectRefusal(() => optimizer.apply([ones], [w, b]), 'INVALID_ARGUMENT', 'nested');
  expectRefusal(() => optimizer.apply([ones, ones], [w, w]), 'INVALID_ARGUMENT', 'twice');
  expectRefusal(() => optimizer.apply([ones], [ones]), 'INVALID_ARGUMENT', 'new Variable');
  expectRefusal(() => optimizer.apply([1], [new tf.Variable(1)]), 'INVALID_DTYPE', 'int32');
  expectRefusal(
    () => optimizer.minimize(() => tf.reduceSum(ones), [w]),
    'INVALID_ARGUMENT',
    "variable 0, 'w', has no gradient",
  );
  expectRefusal(() => optimizer.minimize(tf.reduceSum(w), [w]), 'INVALID_ARGUMENT', 'function');
  expect([contentsOf(w.read()), optimizer.iterations]).toEqual([before, 0]);
});

test.each([
  [{ learning_rate: 1 }, 'learningRate'],
  [{ learningRate: Number.NaN }, 'NaN'],
  [{ beta1: 1 }, 'below 1'],
  [{ epsilon: -1 }, 'epsilon'],
  [{ rounding: 'up' }, 'stochastic'],
  [{ clipnorm: 1, clipvalue: 1 }, 'only one'],
  [{ gradientAccumulationSteps: 1.5 }, 'whole'],
])('the options %o are refused', (options, text) => {
  expectRefusal(() => new Adam(options), 'INVALID_ARGUMENT', text);
});
