// Shrinks the sample digit classifier's two kernels in every way, and prints what each costs.
// Run it with: node examples/quantize-classifier.mjs
import { readFileSync } from 'node:fs';
import * as tf from 'tensorcast';

/** @typedef {'nearest' | 'stochastic'} Rounding */
/** @typedef {(kernel: tf.Tensor, seed: number) => { restored: tf.Tensor, stored: (tf.Tensor | undefined)[] }} Shrink */

/** @param {string} name */
const sample = (name) => readFileSync(new URL(`../samples/${name}`, import.meta.url));
const model = Object.fromEntries(tf.readSafetensors(sample('digits-mlp.safetensors')).tensors);
const { pixels, labels } = Object.fromEntries(tf.readNpz(sample('digits-test.npz')));
const inputs = tf.divide(pixels, 16);
const kernels = [model['hidden.kernel'], model['output.kernel']];

/** @param {tf.Tensor[]} kernels */
function countCorrect([hiddenKernel, outputKernel]) {
  const hidden = tf.relu(tf.add(tf.matmul(inputs, hiddenKernel), model['hidden.bias']));
  const logits = tf.add(tf.matmul(hidden, outputKernel), model['output.bias']);
  return tf.reduceSum(tf.cast(tf.equal(tf.argMax(logits, 1), labels), 'int32')).item();
}

/** @param {tf.DType} dtype @param {Rounding} rounding @returns {Shrink} */
const byCasting = (dtype, rounding) => (kernel, seed) => {
  const values = rounding === 'nearest' ? tf.cast(kernel, dtype) : tf.stochasticCast(kernel, dtype, { seed });
  return { restored: tf.cast(values, 'float32'), stored: [values] };
};

/** One scale for each column, that is, for each output unit. @param {tf.DType} dtype @param {Rounding} rounding @returns {Shrink} */
const byQuantizing = (dtype, rounding) => (kernel, seed) => {
  const quantized = tf.quantize(kernel, dtype, rounding === 'nearest' ? { axis: 1 } : { axis: 1, rounding, seed });
  return { restored: tf.dequantize(quantized), stored: [quantized.values, quantized.scale, quantized.zeroPoint] };
};

/** @param {string[]} text @param {unknown[]} figures */
function printRow(text, figures) {
  const widths = [20, 12, 10];
  console.log(
    text.map((cell, i) => cell.padEnd(widths[i])).join('') + figures.map((cell) => String(cell).padStart(11)).join(''),
  );
}

/** @param {string[]} text @param {Shrink} shrink */
function report(text, shrink) {
  tf.tidy(() => {
    const results = kernels.map((kernel, i) => shrink(kernel, i));
    const restored = results.map((result) => result.restored);
    const bits = results
      .flatMap(({ stored }) => stored)
      .reduce((sum, t) => sum + (t ? t.size * Number(tf.dtypeInfo(t.dtype).bits) : 0), 0);
    const [before, after] = [kernels, restored].map((pair) =>
      tf.concat(
        pair.map((kernel) => tf.reshape(kernel, [-1])),
        0,
      ),
    );
    const { meanError, rmse } = tf.compare(before, after);
    printRow(text, [
      `${countCorrect(restored)}/${labels.size}`,
      Math.ceil(bits / 8),
      meanError.toExponential(1),
      rmse.toExponential(1),
    ]);
  });
}

/** @type {Rounding[]} */
const roundings = ['nearest', 'stochastic'];
/** @type {tf.DType[]} */
const castTargets = ['float16', 'bfloat16', 'float8_e4m3fn', 'float8_e5m2'];
/** @type {tf.DType[]} */
const quantizedTargets = ['int16', 'int8', 'uint8', 'float8_e4m3fn', 'float8_e5m2', 'int4', 'uint4', 'float4_e2m1fn'];

printRow(['dtype', 'scales', 'rounding'], ['correct', 'bytes', 'bias', 'rmse']);
report(['float32', 'none', ''], byCasting('float32', 'nearest'));
for (const dtype of castTargets) {
  for (const rounding of roundings) report([dtype, 'none', rounding], byCasting(dtype, rounding));
}
for (const dtype of quantizedTargets) {
  for (const rounding of roundings) report([dtype, 'per column', rounding], byQuantizing(dtype, rounding));
}
