// Compares the networks that `node scripts/models.mjs networks` wrote with TensorFlow: node tests/models/networks.mjs [FOLDER]
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as tf from 'tensorcast';

const [folder = 'build/networks'] = process.argv.slice(2);
const TOLERANCE = 1e-4;

for (const file of readdirSync(folder).filter((name) => name.endsWith('.npz'))) {
  const recorded = tf.readNpz(readFileSync(join(folder, file)));
  for (const name of ['', '.keras', '.h5'].map((suffix) => file.replace(/\.npz$/, suffix))) {
    const model = await tf.loadModel(join(folder, name));
    const [got] = Object.values(model.run(recorded.get('input')));
    const largest = (x) => tf.reduceMax(tf.abs(x)).item();
    const error = largest(tf.subtract(got, recorded.get('output'))) / largest(recorded.get('output'));
    console.log(`${name}: off by ${error.toExponential(1)} of the largest value`);
    if (!(error <= TOLERANCE)) process.exitCode = 1;
    model.dispose();
  }
}
