import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { expectRefusal } from '../js/support.mjs';
import { attr, constant, floats, graphDef, input, node } from './proto.mjs';
import { edited, expectCalls, expectRejection, models, readSample } from './support.mjs';

const load = (id, options) => tf.loadModel(models[id].files, options);
const plain = (outputs) => Object.fromEntries(Object.entries(outputs).map(([name, value]) => [name, value.toArray()]));

test.each(Object.keys(models))('%s gives what TensorFlow gives', async (id) => expectCalls(await load(id), models[id]));

test('the sample gives what TensorFlow gives, and its example runs', async () => {
  const model = await tf.loadModel(new URL('../../samples/digits-cnn', import.meta.url));
  const pixels = tf.readNpz(readSample('digits-test.npz')).get('pixels');
  const { scores } = model.run({ image: tf.reshape(tf.cast(pixels, 'float32'), [-1, 8, 8, 1]) });
  const error = tf.abs(tf.subtract(scores, tf.readNpy(readSample('digits-cnn-scores.npy'))));
  expect(tf.reduceMax(error).item()).toBeLessThan(1e-5);
  const example = fileURLToPath(new URL('../../examples/classify-digits.mjs', import.meta.url));
  expect(execFileSync(process.execPath, [example], { encoding: 'utf8' })).toContain('494 of 497');
});

describe('inputs and outputs', () => {
  test('are those of the default signature', async () => {
    const model = await load('keras/dense');
    expect(model.inputs).toEqual([{ name: 'x', dtype: 'float32', shape: [null, 3] }]);
    expect(model.outputs).toEqual([{ name: 'scores', dtype: 'float32', shape: [null, 2] }]);
    expect(Object.keys(model.signatures)).toEqual(['serve', 'serving_default']);
    expect(model.signatures.serve).toEqual({ inputs: model.inputs, outputs: model.outputs, unsupportedOps: [] });
    expect((await load('tfjs/table')).inputs).toEqual([{ name: 'words', dtype: 'string', shape: [null] }]);
  });

  test('are the placeholders and the unread nodes, without signatures', async () => {
    const model = await load('frozen/recurrence');
    expect(model.inputs.map(({ name }) => name)).toEqual(['x', 'training']);
    expect(model.outputs.map(({ name }) => name)).toEqual(['y']);
    expect(model.signatures).toEqual({});
    expect(model.run([[1, 2, 3]]).y.shape).toEqual([1, 3]);
  });

  test('include the placeholders that a TensorFlow.js signature leaves out, and not those that it lacks', async () => {
    const files = edited(models['tfjs/float32'].files, ({ signature }) =>
      Object.assign(signature, { inputs: { pruned: { name: 'pruned:0' } } }),
    );
    expect((await tf.loadModel(files)).inputs).toEqual([{ name: 'x', dtype: 'float32', shape: [null, 4, 4, 2] }]);
  });

  test('may be given bare or in a Map, and be any node', async () => {
    const model = await load('session/regression');
    const options = { outputs: ['y'] };
    const { y } = plain(model.run({ x: [[1, 2]] }, options));
    expect(plain(model.run([[1, 2]], options))).toEqual({ y });
    expect(plain(model.run(new Map([['features:0', [[1, 2]]]]), { outputs: 'y' }))).toEqual({ y });
    expect(plain(model.run({ product: [[1, 1, 1]] }, options))).toEqual({ y: [[2, 3, 4]] });
    expect(model.run({}, { outputs: ['kernel'] }).kernel.shape).toEqual([2, 3]);
  });

  test("may be a layer inside the signature's function", async () => {
    const model = await tf.loadModel(new URL('../../samples/digits-cnn', import.meta.url));
    const [layer, image] = ['functional_1_1/flatten_1/Reshape', tf.readNpy(readSample('digit.npy'))];
    for (const signature of Object.keys(model.signatures)) {
      const { scores, [layer]: features } = model.run(image, { signature, outputs: ['scores', layer] });
      expect(features.shape).toEqual([1, 384]);
      expect(plain(model.run({ [layer]: features }, { signature }))).toEqual(plain({ scores }));
    }
  });

  test('are explained, by their keys, when they are wrong', async () => {
    const model = await load('keras/dense');
    expectRefusal(
      () => model.run({ x: [1, 2, 3] }),
      'INVALID_FEED',
      "model.run: cannot feed float32 of shape [3] to 'x'",
      'batch axis',
    );
    expectRefusal(() => model.run(tf.constant([[1, 2, 3]])), 'INVALID_FEED', "'x'", 'cast it to float32');
    expectRefusal(() => model.run({}), 'INVALID_FEED', "'x' (float32 [null, 3]) was not fed", "'scores'");
    expectRefusal(() => model.run({ image: 1 }), 'INVALID_FEED', "'image'; the inputs are 'x'");
    expectRefusal(() => model.run([[1, 2, 3]], { outputs: ['score'] }), 'INVALID_GRAPH', "the outputs are 'scores'");
    expectRefusal(
      () => model.run([[1, 2, 3]], { signature: 'predict' }),
      'INVALID_ARGUMENT',
      "'serve', 'serving_default'",
    );
    expectRefusal(() => model.run([[1, 2, 3]], { output: 'scores' }), 'INVALID_ARGUMENT', "unknown option 'output'");
    const two = await tf.loadModel(graphDef([input('a'), input('b'), node('y', 'Add', ['a', 'b'])]));
    expectRefusal(() => two.run(1), 'INVALID_FEED', "by name, as { name: value }; they are 'a', 'b'");
  });
});

test('tags choose among the graphs of a SavedModel', async () => {
  expect((await load('session/regression', { tags: ['echo', 'serve'] })).outputs[0].name).toBe('echo');
  await expectRejection(
    load('session/regression', { tags: 'train' }),
    'INVALID_ARGUMENT',
    '["serve"] or ["echo", "serve"]',
  );
});

describe('state', () => {
  test('belongs to one model, and a run that fails changes none', async () => {
    const [model, other] = [await load('module/counter'), await load('module/counter')];
    expect(plain(model.run([1]))).toEqual({ before: 1, after: 3, calls: 1 });
    expectRefusal(() => model.run([5000]), 'INVALID_VALUE', 'the total is too large');
    expect(plain(model.run([1]))).toEqual({ before: 3, after: 5, calls: 2 });
    expect(plain(other.run([0]))).toEqual({ before: 1, after: 1, calls: 1 });
  });

  test('is not kept for a variable that no signature assigns', async () => {
    const model = await load('session/regression');
    expectRefusal(() => model.run({}, { outputs: ['kernel/Assign'] }), 'INVALID_GRAPH', 'loaded as a constant');
  });
});

test('a profile has a step for each layer', async () => {
  const steps = (await load('keras/dense')).profile([[1, 2, 3]]);
  expect(steps.filter(({ ops }) => ops.includes('matmul'))).toHaveLength(2);
  expect(steps.every(({ milliseconds }) => milliseconds >= 0)).toBe(true);
});

test("a recurrent model's memory grows with its steps, and no faster", async () => {
  const model = await load('keras/recurrent');
  const [, short, long] = [1, 100, 1000].map((steps) => {
    const before = tf.memory().numBytes;
    tf.resetPeakMemory();
    tf.tidy(() => void model.run(tf.ones([1, steps], 'int32')));
    return tf.memory().peakBytes - before;
  });
  expect(long).toBeLessThan(11 * short);
});

test('a loop stops at maxIterations', async () => {
  const model = await load('module/collatz');
  expect(model.run(6, { maxIterations: 8 }).path.size).toBe(8);
  expectRefusal(() => model.run(0, { maxIterations: 1000 }), 'LIMIT_EXCEEDED', 'maxIterations');
});

describe('ops that are not supported', () => {
  test('are all listed at load', async () => {
    const nodes = [
      input('x'),
      node('a', 'Qr', ['x']),
      node('b', 'Neg', ['a:1']),
      node('c', 'Svd', ['b']),
      node('d', 'Lu', ['x']),
    ];
    await expectRejection(
      tf.loadModel(graphDef([...nodes, node('y', 'Add', ['c', 'd'])])),
      'UNSUPPORTED_OP',
      '3 ops',
      'Lu, Qr, Svd',
    );
  });

  test('refuse only the signatures that need them', async () => {
    const model = await load('module/partly-unsupported');
    expect(model.signatures.special.unsupportedOps).toEqual(['BesselI0e', 'Digamma']);
    expectRefusal(() => model.run([1], { signature: 'special' }), 'UNSUPPORTED_OP', 'BesselI0e, Digamma');
  });

  test('do not matter in a branch that is never taken', async () => {
    const model = await tf.loadModel(
      graphDef([
        input('x'),
        constant('training', 10, [], [11, 0]),
        node('switch', 'Switch', ['x', 'training']),
        node('slow', 'CudnnRNN', ['switch:1']),
        node('fast', 'Neg', ['switch']),
        node('merge', 'Merge', ['slow', 'fast']),
        node('y', 'Identity', ['merge']),
      ]),
    );
    expect(plain(model.run(2, { outputs: ['y', 'merge:1'] }))).toEqual({ y: -2, 'merge:1': 1 });
    expectRefusal(() => model.run(2, { outputs: ['slow'] }), 'INVALID_GRAPH', 'never taken');
  });
});

test('names are only names', async () => {
  const nodes = [
    input('__proto__'),
    constant('constructor', 1, [], floats(2)),
    node('toString', 'Mul', ['__proto__', 'constructor']),
  ];
  const model = await tf.loadModel(graphDef(nodes));
  const outputs = model.run(JSON.parse('{"__proto__": 4}'), { outputs: ['toString', '__proto__'] });
  expect(Object.entries(outputs).map(([name, x]) => [name, x.item()])).toEqual([
    ['toString', 8],
    ['__proto__', 4],
  ]);
  const inherited = [input('x'), node('y', 'constructor', ['x'], { T: attr.type(1) }), node('z', '__proto__', ['y'])];
  await expectRejection(tf.loadModel(graphDef(inherited)), 'UNSUPPORTED_OP', '__proto__, constructor');
});

test('a model outlives tidy and other graphs, and frees all that it holds', async () => {
  const before = tf.memory().numBytes;
  const model = await load('keras/dense');
  new tf.Graph().asDefault(() => tf.tidy(() => void model.run([[1, 2, 3]])));
  const { scores } = model.run([[1, 2, 3]]);
  model[Symbol.dispose]();
  model.dispose();
  expect(scores.shape).toEqual([1, 2]);
  scores.dispose();
  expectRefusal(() => model.run([[1, 2, 3]]), 'DISPOSED', 'load it again');
  expect(tf.memory().numBytes).toBeLessThanOrEqual(before);
});

test("a SavedModel's unsupported op can be fetched around, and fed past", async () => {
  const model = await load('module/half-supported');
  expect(model.signatures.serving_default.unsupportedOps).toEqual(['Digamma']);
  expectRefusal(() => model.run([1]), 'UNSUPPORTED_OP', 'Digamma');
  expect(plain(model.run([1], { outputs: ['plain', 'before'] }))).toEqual({ plain: [4], before: [2] });
  expect(plain(model.run({ x: [1], special: [10] }))).toEqual({ plain: [4], special: [11] });
});
