import * as tf from 'tensorcast';

const weights = tf.random.statelessNormal([256, 256], [1, 2]);

for (const dtype of ['int8', 'float8_e4m3fn', 'int4', 'float4_e2m1fn']) {
  const quantized = tf.quantize(weights, dtype, { blockSize: 32 });
  const { snrDb } = tf.compare(weights, tf.dequantize(quantized));
  console.log(dtype.padEnd(14), snrDb.toFixed(1), 'dB');
}
