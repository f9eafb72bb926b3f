// Teaches the sample convolutional model a new task, odd or even, by training a new head on its features.
// Run it with: node examples/train-new-head.mjs
import { readFileSync } from 'node:fs';
import * as tf from 'tensorcast';

const FEATURES = 'functional_1_1/flatten_1/Reshape';
const TRAINING = 300;

const digits = tf.readNpz(readFileSync(new URL('../samples/digits-test.npz', import.meta.url)));
const { pixels, labels } = Object.fromEntries(digits);

// The model does not change, so it runs once. `model.profile` lists the names of its layers.
const model = await tf.loadModel(new URL('../samples/digits-cnn', import.meta.url));
const images = tf.reshape(tf.cast(pixels, 'float32'), [-1, 8, 8, 1]);
const features = model.run(images, { outputs: [FEATURES] })[FEATURES];
model.dispose();

const isOdd = tf.cast(tf.reshape(tf.floorMod(labels, 2), [-1, 1]), 'float32');
const [trainingFeatures, testFeatures] = tf.split(features, [TRAINING, -1]);
const [trainingTargets, testTargets] = tf.split(isOdd, [TRAINING, -1]);

const newHead = () => ({ w: new tf.Variable(tf.zeros([features.shape[1], 1])), b: new tf.Variable(tf.zeros([1])) });
/** @param {ReturnType<typeof newHead>} head @param {tf.Tensor} x */
const logitsOf = ({ w, b }, x) => tf.matmul(x, w).add(b);
/** @param {ReturnType<typeof newHead>} head */
function accuracyOf(head) {
  const guesses = tf.cast(tf.greater(logitsOf(head, testFeatures), 0), 'float32');
  return Number(tf.reduceMean(tf.cast(tf.equal(guesses, testTargets), 'float32')).item()).toFixed(3);
}

const head = newHead();
const optimizer = new tf.optimizers.AdamW({ learningRate: (step) => 0.02 / (1 + step / 100), globalClipnorm: 1 });
console.log(`before training: held-out accuracy ${accuracyOf(head)}`);
for (let step = 0; step < 200; step++) {
  tf.tidy(() => {
    const tape = new tf.GradientTape();
    const loss = tape.record(() =>
      tf.reduceMean(tf.nn.sigmoidCrossEntropyWithLogits(trainingTargets, logitsOf(head, trainingFeatures))),
    );
    optimizer.apply(tape.gradient(loss, head), head);
  });
}
console.log(`after training: held-out accuracy ${accuracyOf(head)}`);

// These bytes are a safetensors file, to write to disk or to IndexedDB.
const checkpoint = tf.saveCheckpoint({ head, optimizer });
const restored = newHead();
tf.restoreCheckpoint(checkpoint, { head: restored });
console.log(`from a checkpoint of ${checkpoint.length} bytes: held-out accuracy ${accuracyOf(restored)}`);
