// Turns the Keras digit classifier into one that tells odd digits from even ones, and saves it as a .keras file.
// Run it with: node examples/fine-tune-keras.mjs [OUTPUT.keras]
import { readFileSync } from 'node:fs';
import * as tf from 'tensorcast';

const { Model, Sequential, layers, models, optimizers } = tf.keras;
const LEARNED = 400;

const samples = new URL('../samples/', import.meta.url);
const { pixels, labels } = Object.fromEntries(tf.readNpz(readFileSync(new URL('digits-test.npz', samples))));
const sizes = [LEARNED, labels.size - LEARNED];
const [images, unseenImages] = tf.split(tf.reshape(pixels, [-1, 8, 8, 1]), sizes);
const [odd, unseenOdd] = tf.split(tf.floorMod(labels, 2), sizes);

/** @param {string} title @param {tf.keras.Model} model */
const report = (title, model) =>
  console.log(title.padEnd(20) + model.evaluate(unseenImages, unseenOdd).accuracy.toFixed(3));

tf.random.setSeed(1);
const digits = await models.loadModel(new URL('digits.keras', samples));
const base = new Model(digits.inputs, digits.getLayer('flatten').output);
const model = new Sequential([base, new layers.Dropout(0.2), new layers.Dense(1, { activation: 'sigmoid' })]);
const objective = { loss: 'binary_crossentropy', metrics: ['accuracy'] };

console.log('The accuracy on unseen digits');
base.trainable = false;
model.compile({ optimizer: new optimizers.Adam({ learningRate: 0.01 }), ...objective });
report('At first', model);
await model.fit(images, odd, { epochs: 5 });
report('With a new head', model);

base.trainable = true;
model.compile({ optimizer: new optimizers.Adam({ learningRate: 0.001 }), ...objective });
await model.fit(images, odd, { epochs: 5 });
report('Fine-tuned', model);

// Without a path, it only gives the file's bytes.
const file = await model.save(process.argv[2]);
report('From its file', await models.loadModel(file));
