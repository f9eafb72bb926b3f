// Loads a SavedModel that Keras exported, and classifies handwritten digits with it.
// Run it with: node examples/classify-digits.mjs
import { readFileSync } from 'node:fs';
import * as tf from 'tensorcast';

const samples = new URL('../samples/', import.meta.url);
const model = await tf.loadModel(new URL('digits-cnn', samples));
console.log(model.inputs, model.outputs);

const { pixels, labels } = Object.fromEntries(tf.readNpz(readFileSync(new URL('digits-test.npz', samples))));
const right = tf.tidy(() => {
  const image = tf.reshape(tf.cast(pixels, 'float32'), [-1, 8, 8, 1]);
  const { scores } = model.run({ image });
  return tf.reduceSum(tf.cast(tf.equal(tf.argMax(scores, 1), labels), 'int32')).item();
});
console.log(`${right} of ${labels.size} digits are classified correctly`);
model.dispose();
