// Training that would otherwise go wrong without a word.
import { readFileSync } from 'node:fs';
import * as tf from 'tensorcast';
import { afterEach, describe, expect, test } from 'vitest';
import { root } from '../../scripts/lib/shell.mjs';

afterEach(() => tf.random.setSeed(null));

const floats = (values) => tf.constant(values, 'float32');
const variable = (values, name) => new tf.Variable(values, { dtype: 'float32', name });
const maskOf = (x) => x.data().join();

describe('the draws of a traced function', () => {
  test.each([undefined, 7])('go on across its traces, with the op seed %s', (seed) => {
    const masks = (ks, between = () => {}) => {
      tf.random.setSeed(1);
      const drop = tf.function((x, _k) => tf.nn.dropout(x, 0.5, { seed }));
      return ks.map((k) => {
        between(drop);
        return maskOf(drop(tf.ones([64]), k));
      });
    };
    const ofOneTrace = masks([1, 1, 1]);
    expect(new Set(ofOneTrace).size).toBe(3);
    expect(masks([1, 2, 3])).toEqual(ofOneTrace);
    expect(masks([1, 1, 1], (drop) => drop.dispose())).toEqual(ofOneTrace);
  });

  test('never repeat when traces make way for others', () => {
    tf.random.setSeed(1);
    const drop = tf.function((x, _k) => tf.nn.dropout(x, 0.5));
    const masks = Array.from({ length: 140 }, (_, i) => maskOf(drop(tf.ones([64]), i % 70)));
    expect(new Set(masks).size).toBe(140);
  });
});

test('a loaded model never lets a gradient pass by it unnoticed', async () => {
  const model = await tf.loadModel(`${root}samples/digits-cnn`);
  const x = variable(tf.random.statelessUniform([1, 8, 8, 1], [3, 4], 0, 16));
  const gradientOf = (loss) => {
    const tape = new tf.GradientTape();
    return tape.gradient(tape.record(loss), x).data();
  };
  const penalty = () => x.square().reduceSum();
  const whole = () => gradientOf(() => model.run(x).scores.index(0, 3).add(penalty()));
  const score = (image) => model.run(image).scores.index(0, 3).log();
  const direction = tf.random.statelessNormal([1, 8, 8, 1], [1, 2]);
  const along = (distance) => score(x.add(direction.multiply(distance))).item();
  const slope = tf
    .multiply(
      gradientOf(() => score(x)),
      direction.reshape([-1]),
    )
    .reduceSum()
    .item();
  expect(slope / ((along(1e-2) - along(-1e-2)) / 2e-2)).toBeCloseTo(1, 1);
  expect(whole()).not.toEqual(gradientOf(penalty));
});

describe('a path through session.run', () => {
  const graph = new tf.Graph();
  const doubled = graph.asDefault(() => tf.placeholder('float32', [], 'x').multiply(2));
  const session = new tf.Session(graph);

  test('is trained with the rest, and can be differentiated twice', () => {
    const x = variable(3);
    new tf.optimizers.SGD({ learningRate: 0.25 }).minimize(() => session.run(doubled, { x }).add(x.square()));
    expect(x.item()).toBe(3 - 0.25 * (2 + 6));
    const cubed = graph.asDefault(() => doubled.pow(3));
    const slopeOf = (fn) => () => {
      const tape = new tf.GradientTape();
      return tape.gradient(tape.record(fn), x);
    };
    expect(slopeOf(slopeOf(() => session.run(cubed, { x })))().item()).toBeCloseTo(48);
  });

  test('is refused if a second run could give other values', () => {
    const x = variable(3);
    const noisy = graph.asDefault(() => doubled.multiply(tf.random.normal([])));
    const scaled = graph.asDefault(() => doubled.multiply(new tf.Variable(0.5, { name: 'scale' })));
    session.run(graph.asDefault(() => tf.initializeAllVariables()));
    for (const node of [noisy, scaled]) {
      const minimize = () => new tf.optimizers.SGD().minimize(() => session.run(node, { x }).add(x.square()));
      expect(minimize).toThrow(/has no gradient.*variable or draws/);
    }
    expect(x.item()).toBe(3);
  });

  test('matters only if a source lies behind it', () => {
    const [w, tape] = [variable(3), new tf.GradientTape()];
    expect(
      tape
        .gradient(
          tape.record(() => session.run(doubled, { x: 5 }).multiply(w)),
          w,
        )
        .item(),
    ).toBe(10);
  });
});

describe('minimize names a variable that it would skip', () => {
  const sgd = () => new tf.optimizers.SGD({ learningRate: 0.25 });

  test('one of integers', () => {
    const [w, counts] = [variable([1, 1]), new tf.Variable([1, 2], { name: 'counts' })];
    const loss = () => w.multiply(counts.cast('float32')).reduceSum();
    expect(() => sgd().minimize(loss)).toThrow(/'counts' is int32.*dtype: 'float32'.*trainable: false/);
    expect(() => tf.function(() => sgd().minimize(loss))()).toThrow(/'counts' is int32/);
    expect(w.toArray()).toEqual([1, 1]);
    counts.trainable = false;
    sgd().minimize(loss);
    expect(w.toArray()).toEqual([0.75, 0.5]);
  });

  test('one that is listed and has no gradient, which apply still skips', () => {
    const [w, unused] = [variable(1), variable(1, 'unused')];
    expect(() => sgd().minimize(() => w.square(), [w, unused])).toThrow(/variable 1, 'unused', has no gradient/);
    sgd().apply([2, null], [w, unused]);
    expect([w.item(), unused.item()]).toEqual([0.5, 1]);
  });

  test('in a graph', () => {
    new tf.Graph().asDefault(() => {
      const [w, unused, counts] = [variable(1), variable(1, 'unused'), new tf.Variable(2, { name: 'counts' })];
      expect(() => sgd().minimize(w.square(), [w, unused])).toThrow(/'unused', has no gradient/);
      expect(() => sgd().minimize(w.multiply(counts.cast('float32')))).toThrow(/'counts' is int32/);
      expect(sgd().minimize(w.square()).dtype).toBe(null);
    });
  });
});

describe('a moving average starts from the weights', () => {
  const averaging = () => new tf.optimizers.SGD({ learningRate: 0.1, useEma: true });
  const expected = 0.99 * 5.5 + 0.01 * 5.4;

  test.each([
    ['joins at the second step', (optimizer, a) => optimizer.apply([1], [a])],
    ['has null for its first gradient', (optimizer, a, b) => optimizer.apply([1, null], [a, b])],
  ])('of a variable that %s', (_, firstStep) => {
    const [optimizer, a, b] = [averaging(), variable(1), variable(5.5)];
    firstStep(optimizer, a, b);
    optimizer.apply([1, 1], [a, b]);
    optimizer.finalizeVariableValues();
    expect(b.item()).toBeCloseTo(expected, 5);
  });

  test('after a checkpoint from before it joined', () => {
    const contents = { optimizer: averaging(), a: variable(1), b: variable(5.5) };
    const { optimizer, a, b } = contents;
    optimizer.apply([1], [a]);
    const bytes = tf.saveCheckpoint(contents);
    optimizer.apply([1, 1], [a, b]);
    tf.restoreCheckpoint(bytes, contents);
    optimizer.apply([1, 1], [a, b]);
    optimizer.finalizeVariableValues();
    expect(b.item()).toBeCloseTo(expected, 5);
  });
});

describe('a traced function follows', () => {
  class Box {
    constructor(x) {
      this.inner = { x: floats(x), byName: new Map([['y', floats(0)]]) };
      this.factor = 1;
    }
  }

  test('what a class instance holds', () => {
    const box = new Box(1);
    const read = tf.function(({ inner, factor }) => inner.x.add(inner.byName.get('y')).multiply(factor));
    const results = [
      () => {},
      () => {},
      () => Object.assign(box.inner, { x: floats(2) }),
      () => box.inner.byName.set('y', floats(1)),
      () => Object.assign(box, { factor: 10 }),
      () => Object.assign(box.inner, { x: variable(4) }),
      () => box.inner.x.assign(5),
    ].map((change) => {
      change();
      return read(box).item();
    });
    expect(results).toEqual([1, 1, 2, 3, 30, 50, 60]);
    expect(read.traceCount).toBe(5);
  });

  test('a private field, and a typed array that is written to', () => {
    class Hidden {
      #x;
      set(x) {
        this.#x = floats(x);
        return this;
      }
      double() {
        return this.#x.multiply(2);
      }
    }
    const [hidden, double] = [new Hidden(), tf.function((given) => given.double())];
    expect([1, 2].map((x) => double(hidden.set(x)).item())).toEqual([2, 4]);
    const box = Object.assign(new Box(0), { row: new Float32Array(1) });
    const sum = tf.function(({ row }) => tf.reduceSum(row));
    expect([1, 2].map((x) => box.row.fill(x) && sum(box).item())).toEqual([1, 2]);
  });

  test('the tensors of `this` that it uses, and no others', () => {
    const box = new Box(1);
    box.read = tf.function(function () {
      return this.inner.x.add(0);
    });
    box.last = box.read();
    box.last = box.read();
    box.inner.x = floats(2);
    expect([box.read().item(), box.read.traceCount]).toEqual([2, 2]);
  });

  test('a variable that is frozen later', () => {
    const [a, b, optimizer] = [variable(1), variable(1), new tf.optimizers.SGD({ learningRate: 0.25 })];
    const step = tf.function(() => optimizer.minimize(() => a.add(b)));
    step();
    b.trainable = false;
    step();
    expect([a.item(), b.item()]).toEqual([0.5, 0.75]);
  });
});

describe('a restored checkpoint draws what the run that saved it drew next', () => {
  const lossOf = (w, seed) => tf.nn.dropout(w, 0.5, { seed }).square().reduceSum();

  function eager(seed, wrap = (step) => step) {
    const contents = { w: variable(tf.ones([32])), optimizer: new tf.optimizers.SGD() };
    return { contents, step: wrap(() => contents.optimizer.minimize(() => lossOf(contents.w, seed))) };
  }

  function inSession(seed) {
    const graph = new tf.Graph();
    const session = new tf.Session(graph);
    return graph.asDefault(() => {
      const contents = { w: variable(tf.ones([32])), optimizer: new tf.optimizers.SGD() };
      const train = contents.optimizer.minimize(lossOf(contents.w, seed));
      session.run(tf.globalVariablesInitializer());
      return { contents, options: { session }, step: () => session.run(train) };
    });
  }

  function savedAfter(steps, { contents, step, options }) {
    for (let i = 0; i < steps; i++) step();
    return tf.saveCheckpoint(contents, options);
  }
  const weightsIn = (bytes) => tf.readSafetensors(bytes).tensors.get('w').data();

  describe.each([
    ['the global seed', 1, undefined],
    ['an op seed', null, 5],
    ['both', 1, 5],
  ])('with %s', (_, globalSeed, seed) => {
    test.each([
      ['eagerly', eager],
      ['traced', (seed) => eager(seed, tf.function)],
      ['in a session', inSession],
    ])('%s', (_, build) => {
      tf.random.setSeed(globalSeed);
      const first = build(seed);
      const [saved, expected] = [savedAfter(3, first), savedAfter(3, first)];
      tf.random.setSeed(globalSeed);
      const second = build(seed);
      for (const run of [second, first]) {
        tf.restoreCheckpoint(saved, run.contents, run.options);
        expect(savedAfter(0, run)).toEqual(saved);
        expect(weightsIn(savedAfter(3, run))).toEqual(weightsIn(expected));
      }
    });
  });

  test('with two functions of one source', () => {
    const build = () => [eager(undefined, tf.function), eager(undefined, tf.function)];
    const contentsOf = (runs) => runs.map(({ contents }) => contents);
    tf.random.setSeed(1);
    const [first, second] = [build(), build()];
    for (const run of [first[0], first[0], first[1]]) run.step();
    const saved = tf.saveCheckpoint(contentsOf(first));
    const expected = first.map((run) => weightsIn(savedAfter(1, run)));
    tf.restoreCheckpoint(saved, contentsOf(second));
    expect(second.reverse().map((run) => weightsIn(savedAfter(1, run)))).toEqual(expected.reverse());
  });

  test('in a file of format 2', () => {
    const run = eager(5);
    tf.restoreCheckpoint(readFileSync(`${root}tests/training/cases/format-2.safetensors`), run.contents);
    const restored = weightsIn(savedAfter(1, run));
    tf.random.setSeed(1);
    expect(restored).toEqual(weightsIn(savedAfter(3, eager(5))));
  });

  test.each(['{', '{"eager":{"a":-1}}', '{"global":{"seed":"x"}}', '[]'])('and the streams %s are refused', (text) => {
    const w = variable(1);
    const bytes = tf.writeSafetensors({ w: floats(2) }, { 'tensorcast.checkpoint': '2', 'tensorcast.random': text });
    expect(() => tf.restoreCheckpoint(bytes, { w })).toThrow(/damaged/);
    expect(w.item()).toBe(1);
  });
});
