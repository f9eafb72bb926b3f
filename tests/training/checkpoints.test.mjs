import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { contentsOf, expectRefusal, inGraph } from '../js/support.mjs';
import { batch, casesFolder, floats, heapUse, regression } from './support.mjs';

const makeOptimizer = (seed) => new tf.optimizers.Adam({ learningRate: 0.01, rounding: 'stochastic', seed });

/** Each gives a new model in bfloat16, a way to take step `i`, and the options that its checkpoints need. */
const STYLES = {
  eager(seed, wrap = (step) => step) {
    const [{ w, b, loss }, optimizer] = [regression('bfloat16'), makeOptimizer(seed)];
    const step = wrap((x) => optimizer.minimize(() => loss(x), [w, b]));
    return { contents: { layers: [{ w, b }], optimizer }, step: (i) => step(batch(i)) };
  },
  traced: (seed) => STYLES.eager(seed, tf.function),
  session(seed) {
    const optimizer = makeOptimizer(seed);
    const { w, b, train, start, session } = inGraph(() => {
      const { w, b, loss } = regression('bfloat16');
      const train = optimizer.minimize(loss(tf.placeholder('float32', [null, 7], 'x')));
      return { w, b, train, start: tf.globalVariablesInitializer() };
    });
    session.run(start);
    return {
      contents: { layers: [{ w, b }], optimizer },
      step: (i) => session.run(train, { x: batch(i) }),
      options: { session },
    };
  },
};

function train({ step, contents, options }, from, to) {
  for (let i = from; i < to; i++) step(i);
  const { tensors } = tf.readSafetensors(tf.saveCheckpoint(contents, options));
  tensors.delete('optimizer/learningRate');
  return Object.fromEntries(Array.from(tensors, ([name, tensor]) => [name, contentsOf(tensor)]));
}

describe('a checkpoint', () => {
  const styles = Object.keys(STYLES);
  const pairs = styles.flatMap((from) => styles.map((to) => [from, to]));

  test.each(pairs)('of %s training resumes bit for bit in %s training', (from, to) => {
    const [original, resumed] = [STYLES[from](null), STYLES[to](null)];
    train(original, 0, 5);
    const bytes = tf.saveCheckpoint(original.contents, { ...original.options, metadata: { epoch: '1' } });
    if (from === to) train(resumed, 20, 22);
    expect(tf.restoreCheckpoint(bytes, resumed.contents, resumed.options)).toEqual({ epoch: '1' });
    expect(train(resumed, 5, 10)).toEqual(train(original, 5, 10));
  });

  test('of format 1 still resumes', () => {
    const resumed = STYLES.eager(2);
    tf.restoreCheckpoint(readFileSync(new URL('format-1.safetensors', casesFolder)), resumed.contents);
    expect(train(resumed, 5, 10)).toEqual(train(STYLES.eager(1), 0, 10));
  });

  test('from before the first step starts the state over, and restores a rate that was set', () => {
    const model = STYLES.eager(1);
    const bytes = tf.saveCheckpoint(model.contents);
    const expected = train(model, 0, 3);
    model.contents.optimizer.learningRate = 5;
    const before = heapUse();
    tf.restoreCheckpoint(bytes, model.contents);
    expect(heapUse()).toEqual(before);
    expect(train(model, 0, 3)).toEqual(expected);
  });

  test('that does not fit is refused, and changes nothing', () => {
    const [a, b] = [new tf.Variable(floats(1)), new tf.Variable(floats([2]))];
    const restore = (tensors, metadata, options) =>
      tf.restoreCheckpoint(tf.writeSafetensors(tensors, metadata), { a, b }, options);
    expectRefusal(() => restore({ a: floats(5) }), 'INVALID_FILE', 'lacks', 'allowMissing');
    expectRefusal(() => restore({ a: floats(5), b: floats([1, 2]) }), 'INVALID_SHAPE', '[1]', '[2]');
    expectRefusal(() => restore({ a: floats(5), b: tf.constant([1]) }), 'INVALID_DTYPE', 'int32');
    expectRefusal(() => restore({ a: floats(5), b }, { 'tensorcast.checkpoint': '3' }), 'INVALID_FILE', 'format');
    const saved = tf.saveCheckpoint({ a: new tf.Variable(floats(5)), optimizer: new tf.optimizers.SGD() });
    expectRefusal(() => tf.restoreCheckpoint(saved, { a, optimizer: makeOptimizer(1) }), 'INVALID_FILE', 'Adam', 'SGD');
    expectRefusal(() => tf.restoreCheckpoint(saved.subarray(0, 40), { a }), 'INVALID_FILE');
    expect(a.read().item()).toBe(1);
    restore({ a: floats(5) }, {}, { allowMissing: true });
    expect([a.read().item(), b.read().item()]).toEqual([5, 2]);
  });

  test('is not written if it could not be restored', () => {
    const model = STYLES.eager(1);
    model.step(0);
    const { optimizer, layers } = model.contents;
    expectRefusal(() => tf.saveCheckpoint({ optimizer }), 'INVALID_ARGUMENT', "'w'");
    expectRefusal(() => tf.saveCheckpoint({ layers, 'layers/0/w': layers[0].b }), 'INVALID_ARGUMENT', 'layers/0/w');
    expectRefusal(() => tf.saveCheckpoint({ x: floats(1) }), 'INVALID_ARGUMENT', 'variable');
    expectRefusal(() => tf.saveCheckpoint(STYLES.session(1).contents), 'INVALID_ARGUMENT', 'session');
  });
});

describe("TensorFlow's checkpoints", () => {
  const folder = new URL('tensorflow/', casesFolder);
  const prefix = fileURLToPath(new URL('ckpt-1', folder));
  const names = ['ckpt-1.index', 'ckpt-1.data-00000-of-00001'];
  const files = new Map(names.map((name) => [name, readFileSync(new URL(name, folder))]));
  const key = (name) => `${name}/.ATTRIBUTES/VARIABLE_VALUE`;

  async function expectContents(source) {
    const tensors = await tf.readTensorFlowCheckpoint(source);
    expect(Array.from(tensors, ([name, tensor]) => [name, tensor.dtype, tensor.toArray()])).toEqual([
      [
        key('kernel'),
        'float32',
        [
          [1, 2],
          [3, 4],
        ],
      ],
      [key('narrow'), 'bfloat16', [0.5, -1.5]],
      [key('note'), 'string', 'trained'],
      [key('step'), 'int64', 7n],
    ]);
  }

  test('are read from a prefix, an index, a URL and files', async () => {
    const server = createServer(({ url }, response) => {
      const file = files.get(url.slice(1).split('?')[0]);
      response.writeHead(file ? 200 : 404).end(file);
    });
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    const url = `http://127.0.0.1:${server.address().port}/ckpt-1`;
    const picked = Array.from(files, ([name, bytes]) => new File([bytes], name));
    try {
      for (const source of [prefix, `${prefix}.index`, new URL('ckpt-1', folder), url, `${url}?v=2`, files, picked]) {
        await expectContents(source);
      }
    } finally {
      server.close();
    }
  });

  test('are read by key, and from a SavedModel', async () => {
    expect([...(await tf.readTensorFlowCheckpoint(prefix, { keys: [key('step')] })).keys()]).toEqual([key('step')]);
    const weights = await tf.readTensorFlowCheckpoint(new URL('../../samples/digits-cnn', import.meta.url));
    expect([...weights.values()].some(({ rank }) => rank === 4)).toBe(true);
  });

  test('are refused when they are missing or damaged', async () => {
    const read = tf.readTensorFlowCheckpoint;
    await expect(read(`${prefix}0`)).rejects.toThrow('prefix');
    await expect(read(prefix, { keys: ['bias'] })).rejects.toThrow('does not hold');
    await expect(read(new Map([...files].slice(0, 1)))).rejects.toThrow('missing');
    await expect(
      read(
        new Map(files).set(
          names[1],
          files.get(names[1]).map((byte) => byte ^ 1),
        ),
      ),
    ).rejects.toThrow('damaged');
  });
});
