// Scales real weights into int8's range, and compares the error and bias of three ways to round them.
// Run it with: node examples/weights-to-int8.mjs [weights.npy]
import { readFileSync } from 'node:fs';
import * as tf from 'tensorcast';

const file = process.argv[2] ?? new URL('../samples/hidden-kernel.npy', import.meta.url);
const weights = tf.cast(tf.readNpy(readFileSync(file)), 'float32');
const scale = tf.divide(tf.reduceMax(tf.abs(weights)), 127);
const scaled = tf.divide(weights, scale);

const roundings = {
  'cast, which truncates': tf.cast(scaled, 'int8'),
  'round, then cast': tf.cast(tf.round(scaled), 'int8'),
  stochasticCast: tf.stochasticCast(scaled, 'int8', { seed: [1, 2] }),
};

console.log(`${weights.size} weights, with errors in steps of ${Number(scale.item()).toPrecision(3)}`);
console.log(`${''.padEnd(22)}${['rmse', 'bias', 'bias in |w|'].map((title) => title.padStart(13)).join('')}`);
for (const [name, rounded] of Object.entries(roundings)) {
  const restored = tf.cast(rounded, 'float32');
  const { rmse, meanError } = tf.compare(scaled, restored);
  // Truncation pulls both signs toward zero, so its bias shows in the magnitudes and cancels in the plain mean.
  const magnitudeBias = tf.compare(tf.abs(scaled), tf.abs(restored)).meanError;
  console.log(name.padEnd(22) + [rmse, meanError, magnitudeBias].map((x) => x.toFixed(4).padStart(13)).join(''));
}
