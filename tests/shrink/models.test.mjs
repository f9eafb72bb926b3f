import { readFileSync } from 'node:fs';
import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { root } from '../../scripts/lib/shell.mjs';
import { workspace } from '../cli/support.mjs';
import { edited, expectCalls, expectRejection, models, readSample } from '../models/support.mjs';

const SAMPLE = `${root}samples/digits-cnn`;
const images = tf.readNpz(readSample('digits-test.npz')).get('pixels').cast('float32').reshape([-1, 8, 8, 1]);
const scores = tf.readNpy(readSample('digits-cnn-scores.npy'));
const snrOf = async (source) => tf.compare(scores, (await tf.loadModel(source)).run(images).scores).snrDb;
const asMap = async (files) =>
  new Map(await Promise.all(files.map(async (file) => [file.name, new Uint8Array(await file.arrayBuffer())])));

describe('quantize and cast', () => {
  test.each([
    [{ action: 'quantize', to: 'int8' }, 35],
    [{ action: 'quantize', to: 'uint8', rounding: 'stochastic', seed: 1 }, 30],
    [{ action: 'quantize', to: 'float8_e4m3fn' }, 22],
    [{ action: 'quantize', to: 'int4', blockSize: 16, zeroPoint: true }, 14],
    [{ action: 'quantize', to: 'float4_e2m1fn' }, 10],
    [{ action: 'cast', to: 'float16' }, 80],
    [{ action: 'cast', to: 'bfloat16', rounding: 'stochastic' }, 35],
  ])('%o gives a smaller sample that runs', async (options, leastSnr) => {
    const { files, inputBytes, outputBytes } = await tf.convertModel(SAMPLE, { ...options, minSnr: 'none' });
    const snr = await snrOf(files);
    expect(snr).toBeGreaterThan(leastSnr);
    // In float32 it is over 120.
    expect(snr).toBeLessThan(100);
    expect(outputBytes).toBeLessThan(inputBytes / 2);
  });

  test('each weight is scaled along the outputs of its layer, and nothing else is touched', async () => {
    const { files } = await tf.convertModel(models['keras/convolutional'].files, {
      action: 'quantize',
      to: 'int8',
      minSnr: 'none',
    });
    const { weights } = JSON.parse(await files.at(-1).text()).weightsManifest[0];
    const narrowed = weights.filter(({ quantization }) => quantization);
    const isDepthwise = ({ name }) => name.includes('depthwise');
    expect(narrowed.some(isDepthwise)).toBe(true);
    for (const weight of narrowed) {
      expect(weight.name).toContain('kernel');
      const fromLast = isDepthwise(weight) || weight.name.includes('transpose') ? 2 : 1;
      expect(weight.quantization.groups.axis, weight.name).toBe(weight.shape.length - fromLast);
    }
  });

  test.each(Object.keys(models))('%s keeps its signatures, state, tables and assets', async (id) => {
    const { files } = await tf.convertModel(models[id].files, { action: 'dequantize' });
    expectCalls(await tf.loadModel(files), models[id]);
  });

  test('a stored model of version 1 opens, and a later version is refused', async () => {
    const folder = `${root}tests/shrink/version-1`;
    expect(await snrOf(folder)).toBeGreaterThan(14);
    const files = new Map(
      ['model.json', 'group1-shard1of1.bin'].map((name) => [name, readFileSync(`${folder}/${name}`)]),
    );
    await expectRejection(
      tf.loadModel(edited(files, (json) => Object.assign(json, { version: 2 }))),
      'INVALID_FILE',
      'update tensorcast',
    );
  });

  test('damaged scales are refused', async () => {
    const files = await asMap((await tf.convertModel(SAMPLE, { action: 'quantize', to: 'int8' })).files);
    const withGroups = (change) =>
      tf.loadModel(
        edited(files, (json) =>
          Object.assign(json.weightsManifest[0].weights.findLast((w) => w.quantization).quantization.groups, change),
        ),
      );
    await expectRejection(withGroups({ scale: 'missing' }), 'INVALID_FILE', 'lacks the scales');
    await expectRejection(withGroups({ blockSize: -1 }), 'INVALID_FILE', 'block size');
    await expect(withGroups({ axis: 7 })).rejects.toThrow('axis 7');
  });
});

test('compareModels blames the one layer that was changed', async () => {
  const { tensors } = await tf.convertModel(SAMPLE, { action: 'quantize', to: 'int4' });
  const { name } = tensors[1];
  const { files } = await tf.convertModel(SAMPLE, { action: 'quantize', to: 'int4', minSnr: 'none', include: [name] });
  const { outputs, layers } = await tf.compareModels(SAMPLE, files, images);
  expect(layers).toMatchObject([{ weight: name, share: 1 }]);
  expect(outputs[0].error.snrDb).toBeCloseTo(await snrOf(files), 2);
  expect(layers[0].snrDb).toBeCloseTo(outputs[0].error.snrDb, 6);
});

test('the commands convert, shrink, compare and refuse', () => {
  const text = [...models['keras/text'].files].map(([path, bytes]) => [`text/${path}`, bytes]);
  const { run, json, refuses } = workspace({ 'digit.npy': readSample('digit.npy'), ...Object.fromEntries(text) });
  expect(run(`convert ${SAMPLE} web`).stdout).toContain('TensorFlow.js graph model');
  expect(run(`quantize ${SAMPLE} small --to int8`).stdout).toMatch(/kernel.*float32 → int8/);
  expect(run(`compare ${SAMPLE} small --input image=digit.npy`).stdout).toMatch(/scores.*cause most of the error.*%/s);
  expect(json(`compare ${SAMPLE} web --input digit.npy`)).toMatchObject({ outputs: [{ different: 0 }], layers: [] });
  refuses(`cast ${SAMPLE} small --to float16`, '--force');
  refuses('quantize small small --to int4 --force', 'never overwritten');
  refuses('quantize small/model.json small --to int4 --force', 'never overwritten');
  refuses('convert text web-text', 'TensorFlow.js lacks');
});

test('a signature that names only its outputs takes the placeholders as its inputs', async () => {
  const { files } = await tf.convertModel(SAMPLE, { action: 'convert' });
  const model = await tf.loadModel(edited(await asMap(files), (json) => delete json.signature.inputs));
  expect(model.inputs).toEqual([{ name: 'serving_default_image', dtype: 'float32', shape: [null, 8, 8, 1] }]);
});
