import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { expectRefusal, plain } from './support.mjs';

const w = tf.random.statelessNormal([3, 7], 1);
const fields = ({ axis, blockSize, ...parts }) => ({ axis, blockSize, parts: plain(parts) });

test.each([
  ['int8', {}],
  ['uint16', { axis: 0 }],
  ['uint4', { blockSize: 3 }],
  ['int4', { axis: -1, symmetric: false }],
  ['float4_e2m1fn', { axis: 0, blockSize: 2 }],
  ['float8_e4m3b11fnuz', {}],
])('%s %j goes through a file, which is the one that convertWeights writes', async (dtype, options) => {
  const quantized = tf.quantize(w, dtype, options);
  const bytes = tf.writeSafetensors({ w: quantized, 'w.scale': [0.5] }, { format: 'pt' });
  const { tensors, metadata } = tf.readQuantized(bytes);
  expect(metadata).toEqual({ format: 'pt' });
  expect(fields(tensors.get('w'))).toEqual(fields(quantized));
  expect([tensors.size, tensors.get('w.scale').toArray()]).toEqual([2, [0.5]]);

  const { symmetric = true, ...grouping } = options;
  const original = tf.writeSafetensors({ w, 'w.scale': [0.5] }, { format: 'pt' });
  const settings = { action: 'quantize', to: dtype, ...grouping, zeroPoint: !symmetric, pieceSize: 5 };
  const { files } = await tf.convertWeights(original, settings);
  expect(new Uint8Array(await files[0].arrayBuffer())).toEqual(bytes);
});

test('refuses parts that do not fit together', () => {
  const quantized = tf.quantize(w, 'int8', { axis: 0 });
  const zeroPoint = tf.zeros([3], 'uint8');
  const write = (changes, metadata) => () => tf.writeSafetensors({ w: { ...quantized, ...changes } }, metadata);
  expectRefusal(write({ axis: 1 }), /"w".*scale must have the shape \[7\]/, 'INVALID_SHAPE');
  expectRefusal(write({ axis: 2 }), /no axis 2/, 'INVALID_ARGUMENT');
  expectRefusal(write({ values: w }), /not float32/, 'INVALID_DTYPE');
  expectRefusal(write({ zeroPoint }), /uint8/, 'INVALID_DTYPE');
  expectRefusal(write({}, { 'tensorcast.quantization': '{}' }), /readQuantized/, 'INVALID_ARGUMENT');
});

test.each(['float32', 'bfloat16', 'float16'])('the ends of the range of %s come back finite', async (dtype) => {
  const { max } = tf.dtypeInfo(dtype);
  for (const to of ['int8', 'uint8', 'int4', 'uint4', 'int16', 'float8_e4m3fn']) {
    for (const values of [
      [-max, 1],
      [max, -max / 50],
      [-max, max],
    ]) {
      const x = tf.constant(values, dtype);
      expect(tf.compare(x, tf.dequantize(tf.quantize(x, to), dtype)).nonFinite, `${to} ${values}`).toBe(0);
      const { files } = await tf.convertWeights(tf.writeNpy(x), { action: 'quantize', to, inputDtype: dtype });
      expect((await tf.convertWeights(files, { action: 'dequantize' })).error.nonFinite).toBe(0);
    }
  }
});

test('a value far beyond the dtype asked for is still infinite', () => {
  expect(tf.dequantize(tf.quantize([-1e6, 0], 'int8'), 'float16').toArray()).toEqual([-Infinity, 0]);
});
