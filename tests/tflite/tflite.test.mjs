import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import * as tf from 'tensorcast';
import * as threads from 'tensorcast/threads';
import { describe, expect, onTestFinished, test } from 'vitest';
import { CLI } from '../cli/support.mjs';
import { bytesOf, expectRejection, folderOf, readSample } from '../models/support.mjs';
import { checkCalls, decode, readLiteCases } from './cases.mjs';

const pathOf = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const cases = await readLiteCases(async (path) => new Blob([readFileSync(pathOf(path))]));
const caseNamed = (name) => cases.find(({ id }) => id === name || id.startsWith(`${name} `));
const fileOf = (name) => bytesOf(caseNamed(name).bytes);
const SAMPLE = pathOf('samples/digits-int8.tflite');
const command = (...args) => execFileSync(process.execPath, [CLI, ...args], { encoding: 'utf8', stdio: 'pipe' });

async function load(source, options) {
  const model = await tf.loadModel(source, options);
  onTestFinished(() => model.dispose());
  return model;
}

const shrunk = async (source, options) => (await tf.convertModel(source, options)).files;

test.for(cases.filter(({ calls }) => calls.length > 0))(
  "$id gives the interpreter's answers",
  async ({ bytes, calls }) => {
    const before = tf.memory().numBytes;
    const model = await tf.loadModel(bytesOf(bytes));
    expect(checkCalls(tf, model, calls)).toBeUndefined();
    model.dispose();
    expect(tf.memory().numBytes).toBe(before);
  },
);

describe('the int8 sample', () => {
  test('has quantized ports and labels, takes any batch, and reads the digits', async () => {
    const model = await load(SAMPLE);
    const [{ quantization, ...image }] = model.inputs;
    expect(image).toEqual({ name: 'image', dtype: 'int8', shape: [null, 8, 8, 1] });
    expect(quantization).toEqual({ scale: Math.fround(16 / 255), zeroPoint: -128 });
    expect(model.outputs[0].quantization).toEqual({ scale: 1 / 256, zeroPoint: -128 });
    expect(model.metadata.name).toBe('Digits');
    expect(model.metadata.labels.join(' ')).toBe('zero one two three four five six seven eight nine');
    const data = tf.readNpz(readSample('digits-test.npz'));
    const pixels = tf.reshape(tf.cast(data.get('pixels'), 'float32'), [-1, 8, 8, 1]);
    const { scores } = model.run(tf.quantize(pixels, 'int8', quantization).values);
    expect(tf.math.countNonzero(tf.equal(tf.argmax(scores, 1), data.get('labels'))).item()).toBeGreaterThanOrEqual(492);
  });

  test('gives the same bits on three threads', async () => {
    await threads.startThreads(3);
    const [one, three] = await Promise.all(
      [tf, threads].map(async (library) => {
        const images = library.cast(library.random.statelessUniform([301, 8, 8, 1], [1, 2], -128, 128), 'int8');
        return (await library.loadModel(SAMPLE)).run(images).scores.data();
      }),
    );
    expect(three).toEqual(one);
  });

  test('inspect lists every tensor, and each can be fetched', async () => {
    expect(command('inspect', SAMPLE)).toMatch(
      /constant +int8 +\[24, 3, 3, 16\] +24 scales on axis 0, \S+ to \S+, zero point 0/,
    );
    const { tensors, metadata } = JSON.parse(command('inspect', SAMPLE, '--json'));
    expect(metadata.labels).toHaveLength(10);
    const outputs = (await load(SAMPLE)).run(tf.zeros([1, 8, 8, 1], 'int8'), {
      outputs: tensors.map(({ name }) => name),
    });
    for (const { name, dtype, shape } of tensors) {
      expect([outputs[name].dtype, outputs[name].shape], name).toEqual([dtype, shape.map((size) => size ?? 1)]);
    }
  });

  test('is found in a folder, and told by its content', async () => {
    const bytes = readFileSync(SAMPLE);
    for (const files of [{ 'a.tflite': bytes, 'notes.txt': 'notes' }, { 'model.bin': bytes }]) {
      expect((await load(folderOf(Object.entries(files)))).inputs[0].name).toBe('image');
    }
  });

  test('floats are refused with the call that quantizes them, which the command makes itself', async () => {
    const model = await load(SAMPLE);
    const pixels = tf.readNpy(readSample('digit.npy'));
    for (const floats of [pixels, pixels.data()]) {
      expect(() => model.run(floats)).toThrow(
        /pass quantize\(x, 'int8', \{"scale":0\.06\d+,"zeroPoint":-128\}\)\.values/,
      );
    }
    const { scores } = model.run(tf.quantize(pixels, 'int8', model.inputs[0].quantization).values);
    const { outputs } = JSON.parse(command('run', SAMPLE, '--input', pathOf('samples/digit.npy'), '--json'));
    expect(outputs.scores.values).toEqual(scores.toArray());
  });

  test.for([false, true])('compare takes real numbers for its ports, and as the reference too: %s', (isReference) => {
    const models = isReference ? [SAMPLE, pathOf('samples/digits-cnn')] : [pathOf('samples/digits-cnn'), SAMPLE];
    const { outputs } = JSON.parse(command('compare', ...models, '--input', pathOf('samples/digit.npy'), '--json'));
    expect(outputs[0].error.maxAbsError).toBeLessThan(2 / 256);
  });

  test('is refused by quantize and convert, which say why', async () => {
    await expectRejection(shrunk(SAMPLE, { action: 'quantize', to: 'int8' }), 'INVALID_ARGUMENT', 'quantized already');
    await expectRejection(shrunk(SAMPLE, { action: 'convert' }), 'UNSUPPORTED_OP', 'quantized.conv2d');
  });
});

test.for(['counter', 'sequence LSTM plain', 'SVDF'])('resetState starts %s over', async (name) => {
  const [model, { calls }] = [await load(fileOf(name)), caseNamed(name)];
  expect(checkCalls(tf, model, calls)).toBeUndefined();
  expect(checkCalls(tf, model, calls)).toBeDefined();
  model.resetState();
  expect(checkCalls(tf, model, calls)).toBeUndefined();
});

test('the state moves on whichever tensor is fetched', async () => {
  const [model, { calls }] = [await load(fileOf('RNN')), caseNamed('RNN')];
  model.run(decode(tf, calls[0].inputs.t0), { outputs: 't1' });
  expect(checkCalls(tf, model, calls.slice(1))).toBeUndefined();
});

test('a file is refused with all the ops that it lacks, and inspect still describes it', async () => {
  await expectRejection(tf.loadModel(fileOf('lacking')), 'UNSUPPORTED_OP', '2 ops', 'LSH_PROJECTION, MyOwnOp');
  const folder = folderOf([['model.tflite', fileOf('lacking')]]);
  expect(command('inspect', folder)).toContain('unsupported ops: LSH_PROJECTION, MyOwnOp');
});

test('a gradient through integer layers is refused, and not left out', async () => {
  const model = await load(fileOf('Dense-relu-int8'));
  const [x, tape] = [tf.ones(model.inputs[0].shape.map((size) => size ?? 1)), new tf.GradientTape()];
  tape.watch(x);
  const loss = tape.record(() => Object.values(model.run(x))[0].reduceSum().add(x.square().reduceSum()));
  expect(() => tape.gradient(loss, x)).toThrow('computes on quantized integers');
});

test('a file that is cut short anywhere is refused', async () => {
  const bytes = fileOf('Dense-relu-int8');
  // The last bytes may be padding.
  for (let length = 8; length < bytes.length - 16; length += 7) {
    await expectRejection(tf.loadModel(bytes.subarray(0, length)), 'INVALID_FILE');
  }
});

describe('shrinking', () => {
  /** The worst signal-to-noise ratio of a model's outputs against a case's answers. */
  function worstSnr(model, { calls: [{ inputs, want }] }) {
    const outputs = model.run(
      Object.fromEntries(Object.entries(inputs).map(([name, value]) => [name, decode(tf, value)])),
    );
    return Math.min(...Object.keys(outputs).map((name) => tf.compare(decode(tf, want[name]), outputs[name]).snrDb));
  }

  test.for(['nested-float32', 'LSTM-float32', 'wide-Dense-float16'])(
    'quantize takes the float weights of %s',
    async (name) => {
      const files = await shrunk(fileOf(name), { action: 'quantize', to: 'int8', rounding: 'nearest' });
      const snr = worstSnr(await load(files), caseNamed(name));
      expect(snr).toBeGreaterThan(30);
      expect(snr).toBeLessThan(80);
    },
  );

  test('a float layer is judged by the outputs of the integer layers after it', async () => {
    const file = fileOf('Conv3D-valid-int8');
    const { files, outputs, measured } = await tf.convertModel(file, {
      action: 'quantize',
      to: 'int4',
      minSnr: 'none',
    });
    const compared = await tf.compareModels(file, files);
    expect(measured.heldChoices).toBe(false);
    expect(outputs[0].error.snrDb).toBeLessThan(60);
    expect(outputs[0].error.snrDb).toBeCloseTo(compared.outputs[0].error.snrDb, 0);
  });

  test('what version 2 stored still opens', async () => {
    const model = await load(pathOf('tests/shrink/version-2/tflite'));
    expect(worstSnr(model, caseNamed('nested-float32'))).toBeGreaterThan(30);
  });
});

test.for(['int8', 'int16'])('matmul of %s wraps, or gives exact sums in int32', (dtype) => {
  const [a, b] = [
    [2, 9, 70],
    [70, 13],
  ].map((shape, seed) => tf.cast(tf.random.statelessUniform(shape, [seed, 1], -128, 128), dtype));
  const exact = tf.matmul(tf.cast(a, 'int32'), tf.cast(b, 'int32'));
  expect(tf.matmul(a, b, { outputType: 'int32' }).toArray()).toEqual(exact.toArray());
  expect(tf.matmul(a, b).toArray()).toEqual(tf.cast(exact, dtype).toArray());
});
