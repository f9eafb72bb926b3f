import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { entry, plain, safetensorsFile } from '../files/support.mjs';
import { normal, seedOf, workspace } from './support.mjs';

const SCHEME = 'tensorcast.quantization';
const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([name, x]) => [name, change(x, name)]));

// Against pieces of 11 values, these shapes put every kind of cut through every kind of group.
const weights = {
  small: normal([2, 3], 1),
  wide: normal([5, 27], 2),
  tall: normal([29, 3], 3),
  deep: tf.cast(normal([3, 7, 5], 4), 'bfloat16'),
  many: tf.cast(normal([9, 2, 2], 5), 'float64'),
  zeros: tf.zeros([3, 13], 'float16'),
};

test.each([
  ['int8', '', {}],
  ['uint4', '', {}],
  ['int16', ' --axis 0', { axis: 0 }],
  ['int4', ' --axis 1 --zero-point', { axis: 1, symmetric: false }],
  ['float8_e4m3b11fnuz', ' --axis -1', { axis: -1 }],
  ['float4_e2m1fn', ' --block-size 4', { blockSize: 4 }],
  ['uint8', ' --block-size 16', { blockSize: 16 }],
  ['uint4', ' --axis 0 --block-size 3', { axis: 0, blockSize: 3 }],
  ['float8_e4m3fn', ' --axis 1 --block-size 100', { axis: 1, blockSize: 100 }],
])('%s%s equals the library, whatever the piece size', (dtype, flags, options) => {
  const { run, json, read, tensors } = workspace({ 'in.safetensors': tf.writeSafetensors(weights) });
  for (const [rounding, random] of [
    ['nearest', () => ({})],
    ['stochastic', (name) => ({ rounding: 'stochastic', seed: seedOf(0, name) })],
  ]) {
    const how = `--to ${dtype}${flags} --rounding ${rounding} --force`;
    run(`quantize in.safetensors whole.safetensors ${how}`);
    const report = json(`quantize in.safetensors pieces.safetensors ${how} --piece-size 11`);
    expect(read('pieces.safetensors')).toEqual(read('whole.safetensors'));

    run('dequantize whole.safetensors out.safetensors --piece-size 11 --force');
    const quantized = mapValues(weights, (x, name) => tf.quantize(x, dtype, { ...options, ...random(name) }));
    expect(plain(tensors('out.safetensors'))).toEqual(
      plain(mapValues(weights, (x, name) => tf.dequantize(quantized[name], x.dtype))),
    );
    const compared = json('compare in.safetensors whole.safetensors --piece-size 8');
    for (const { name, error } of [...report.tensors, ...compared.tensors]) {
      const want = tf.compare(weights[name], tf.dequantize(quantized[name], 'float32'));
      expect(error).toMatchObject({ maxAbsError: want.maxAbsError, rmse: expect.closeTo(want.rmse, 7) });
    }
  }
});

const VERSION_1 =
  '{"version":1,"tensors":{"w":{"dtype":"uint4","shape":[1,5],"originalDtype":"float32","axis":1,"blockSize":3,' +
  '"scale":"w.scale","zeroPoint":"w.zero_point"}}}';

function versionOneFile(scheme = VERSION_1) {
  const header = {
    __metadata__: { format: 'pt', [SCHEME]: scheme },
    'w.scale': entry('F32', [1, 2], 0, 8),
    w: entry('U8', [3], 8, 11),
    'w.zero_point': entry('U8', [1], 11, 12),
  };
  const json = JSON.stringify(header);
  return safetensorsFile(json.padEnd(8 * Math.ceil(json.length / 8)), Buffer.from('0000003f00000040700f0ff3', 'hex'));
}

test('a version 1 file is read, and written, exactly', () => {
  const { run, read } = workspace({ 'v1.safetensors': versionOneFile() });
  run('dequantize v1.safetensors floats.safetensors');
  expect(read('floats.safetensors')).toEqual(
    Buffer.from(tf.writeSafetensors({ w: [[-1.5, 2, 6, -30, 0]] }, { format: 'pt' })),
  );
  run('quantize floats.safetensors again.safetensors --to uint4 --block-size 3');
  expect(read('again.safetensors')).toEqual(versionOneFile());
});

test.each([
  [/version 2.*upgrade/, '"version":1', '"version":2'],
  [/metadata is damaged/, '{', ''],
  [/"w".*axis is 2/, '"axis":1', '"axis":2'],
  [/"w".*blockSize is 0/, '"blockSize":3', '"blockSize":0'],
  [/"w".*dtype is 'int3'/, 'uint4', 'int3'],
  [/"w.scale" should be F32 \[1, 3\]/, '"blockSize":3', '"blockSize":2'],
  [/"gone" is missing/, 'w.scale', 'gone'],
  [/"w".*scale is an object/, '"w.scale"', '{"toString":0}'],
])('refuses a damaged scheme: %s', (message, before, after) => {
  workspace({ 'in.safetensors': versionOneFile(VERSION_1.replace(before, after)) }).refuses(
    'dequantize in.safetensors out.npz',
    message,
  );
});

test('keeps vectors unless asked, or unless there is nothing else', () => {
  const tensors = { matrix: weights.wide, bias: normal([9]), scalar: 0.5, empty: tf.zeros([0, 2]), steps: [[1]] };
  const { json } = workspace({ 'in.safetensors': tf.writeSafetensors(tensors) });
  const converted = (flags) =>
    json(`quantize in.safetensors out.safetensors -f --to int8 ${flags}`).tensors.flatMap(({ name, kept }) =>
      kept ? [] : name,
    );
  expect(converted('--axis 1')).toEqual(['matrix']);
  expect(converted('--block-size 4 --min-rank 0')).toEqual(['bias', 'matrix', 'scalar']);
  expect(converted('--include bias')).toEqual(['bias']);
});

test('later commands leave quantized tensors and their scales alone', () => {
  const { wide, tall } = weights;
  const { run, json, refuses, tensors } = workspace({
    '0.safetensors': tf.writeSafetensors({ a: wide, 'a.scale': tall, c: [0.1] }),
  });
  run('quantize 0.safetensors 1.safetensors --to int4 --include a');
  run('quantize 1.safetensors 2.safetensors --to int8 --piece-size 5');
  run('cast 2.safetensors 3.safetensors --to float16');
  expect(json('inspect 3.safetensors --include a').tensors[0].quantization.scale).toBe('a.scale_');
  refuses('cast 3.safetensors 3.npz --to float16', /is quantized/);
  run('dequantize 3.safetensors 4.safetensors --include a');
  run('dequantize 4.safetensors 5.safetensors --to float64');
  const want = {
    a: tf.dequantize(tf.quantize(wide, 'int4')),
    'a.scale': tf.dequantize(tf.quantize(tall, 'int8'), 'float64'),
    c: tf.constant([0.1], 'float16'),
  };
  expect(plain(tensors('5.safetensors'))).toEqual(plain(want));
  refuses('dequantize 5.safetensors 6.safetensors', /not from "tensorcast quantize"/);
});

test.each(['', ' --piece-size 2', ' --piece-size 3 --axis 0'])(
  'names the position of a value that is not finite%s',
  (flags) => {
    const matrix = (value, dtype) => tf.writeNpy(tf.constant([1, 2, 3, 4, 5, value], dtype, [2, 3]));
    const { refuses } = workspace({ 'nan.npy': matrix(NaN, 'float16'), 'huge.npy': matrix(1e300, 'float64') });
    refuses(`quantize nan.npy out.safetensors --to int8${flags}`, /"nan": the value at \[1, 2\] is NaN/);
    refuses(`quantize huge.npy out.safetensors --to int8${flags}`, /\[1, 2\] is 1e\+300/);
  },
);
