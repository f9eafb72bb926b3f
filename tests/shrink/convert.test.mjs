import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { root } from '../../scripts/lib/shell.mjs';
import { attr, graphDef, node } from '../models/proto.mjs';
import { bytesOf, decodeAll, expectRejection, models, readCases, readSample } from '../models/support.mjs';
import { openInTensorFlowJs } from './tfjs.mjs';

const SAMPLE = `${root}samples/digits-cnn`;
const images = tf.readNpz(readSample('digits-test.npz')).get('pixels').cast('float32').reshape([-1, 8, 8, 1]);
const scores = tf.readNpy(readSample('digits-cnn-scores.npy'));

const CONVERTIBLE = [
  'keras/dense',
  'keras/recurrent',
  'keras/attention',
  'module/sharded',
  'module/collatz',
  'session/embedding',
  'frozen/recurrence',
  'tfjs/uint8',
  'tfjs/prelu',
  'tfjs/loop',
  'tfjs/table',
];

describe('convert', () => {
  test.each([
    [undefined, 100, 1],
    ['float16', 55, 0.7],
    ['uint8', 25, 0.5],
  ])('writes the sample in %s, and TensorFlow.js agrees', async (to, leastSnr, mostSize) => {
    const { files, outputBytes } = await tf.convertModel(SAMPLE, { action: 'convert', to, shardSize: 8192 });
    const { scores: theirs } = await (await openInTensorFlowJs(files)).run({ image: images });
    expect(tf.compare(scores, theirs).snrDb).toBeGreaterThan(leastSnr);
    expect(tf.compare((await tf.loadModel(files)).run(images).scores, theirs).maxAbsError).toBeLessThan(1e-5);
    expect(files.slice(0, -2).map(({ size }) => size)).toEqual(Array(files.length - 2).fill(8192));
    expect(outputBytes).toBeLessThanOrEqual(
      mostSize * (await tf.convertModel(SAMPLE, { action: 'convert', shardSize: 8192 })).outputBytes,
    );
  });

  test.each(CONVERTIBLE)('%s gives its outputs there, and here', async (id) => {
    const { files, calls } = models[id];
    const [{ signature, inputs, want }] = calls;
    const converted = await tf.convertModel(files, { action: 'convert', signature });
    const names = Object.keys(want).map((name) => name.replace(/:0$/, ''));
    const theirs = await (await openInTensorFlowJs(converted.files)).run(decodeAll(inputs), names);
    const ours = (await tf.loadModel(converted.files)).run(decodeAll(inputs));
    for (const [i, expected] of Object.values(decodeAll(want)).entries()) {
      for (const got of [theirs[names[i]], ours[names[i]]])
        expect(tf.compare(expected, got).snrDb, names[i]).toBeGreaterThan(90);
    }
  });

  test('says what TensorFlow.js lacks', async () => {
    const convert = (id, signature) => tf.convertModel(models[id].files, { action: 'convert', signature });
    await expectRejection(
      convert('keras/text'),
      'UNSUPPORTED_OP',
      'TensorFlow.js lacks',
      'StringLower',
      'StringSplitV2',
    );
    await expectRejection(convert('session/regression'), 'UNSUPPORTED_OP', 'cannot keep state');
    await expectRejection(
      tf.convertModel(SAMPLE, { action: 'convert', to: 'int8' }),
      'INVALID_DTYPE',
      'float16 or uint8',
    );
  });
});

const bare = (values) =>
  Object.fromEntries(Object.entries(decodeAll(values)).map(([name, x]) => [name.replace(/:0$/, ''), x]));

function expectClose(got, want, message) {
  expect(got.shape, message).toEqual(want.shape);
  if (want.dtype === 'string') return expect(got.data(), message).toEqual(want.data());
  const [values, wanted] = [got, want].map((x) => Array.from(x.data(), Number));
  const allowed = /float|complex/.test(want.dtype)
    ? 1e-4 * Math.max(1e-3, ...wanted.filter(Number.isFinite).map(Math.abs))
    : 0;
  const isWrong = (x, i) => !Object.is(x, wanted[i]) && !(Math.abs(x - wanted[i]) <= allowed);
  expect(values.findIndex(isWrong), message).toBe(-1);
}

test('each generated graph is refused, or gives what TensorFlow does, there and here', {
  timeout: 120_000,
}, async () => {
  const cases = readCases('graphs').filter(({ want, ops }) => want && !/Random|Normal|Multinomial/.test(ops));
  let checked = 0;
  for (const { id, graph, feeds, want } of cases) {
    const { files, code } = await tf.convertModel(bytesOf(graph), { action: 'convert' }).catch((error) => error);
    if (!files) {
      expect(code, id).toBe('UNSUPPORTED_OP');
      continue;
    }
    const [theirs, ours] = [await openInTensorFlowJs(files), await tf.loadModel(files)];
    const [inputs, wanted] = [bare(feeds), bare(want)];
    const outputs = theirs.outputs.filter((name) => name in wanted);
    if (outputs.length === 0 || Object.keys(inputs).some((name) => !theirs.inputs.includes(name))) continue;
    for (const results of [await theirs.run(inputs, outputs), ours.run(inputs, { outputs })]) {
      for (const name of outputs) expectClose(results[name], wanted[name], `${id}: ${name}`);
    }
    ours.dispose();
    checked++;
  }
  expect(checked).toBeGreaterThan(cases.length / 2);
});

const applying = (op, attributes = {}, type = 1) =>
  graphDef([node('x', 'Placeholder', [], { dtype: attr.type(type) }), node('y', op, ['x'], attributes)]);

test('erfc keeps its tail, there and here', async () => {
  const { files } = await tf.convertModel(applying('Erfc'), { action: 'convert' });
  const x = tf.concat([tf.linspace(-5, 9, 141).cast('float32'), [-Infinity, Infinity, 1e30, NaN]], 0);
  const want = tf.math.erfc(x).data();
  for (const { y } of [await (await openInTensorFlowJs(files)).run({ x }), (await tf.loadModel(files)).run({ x })]) {
    const isClose = (value, i) => Object.is(value, want[i]) || Math.abs(value / want[i] - 1) < 2e-5;
    expect([...y.data()].filter((value, i) => !isClose(value, i))).toEqual([]);
  }
});

test('an op that is written in TypeScript is refused by its own name', async () => {
  const converting = tf.convertModel(applying('DecodePng', {}, 7), { action: 'convert' });
  await expectRejection(converting, 'UNSUPPORTED_OP', 'needs: decode');
});
