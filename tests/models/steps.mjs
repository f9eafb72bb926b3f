// Shows how a recurrent model's time and memory grow with its steps: node tests/models/steps.mjs
import * as tf from 'tensorcast';
import { models } from './cases.mjs';

const INPUTS = {
  'keras/recurrent': (steps) => tf.ones([1, steps], 'int32'),
  'frozen/recurrence': (steps) => tf.ones([steps, 3]),
};

/** The processor's time, which other programs disturb less than they do the clock's. */
function millisecondsOf(work) {
  const start = process.cpuUsage();
  tf.tidy(() => void work());
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

for (const [id, inputOf] of Object.entries(INPUTS)) {
  const model = await tf.loadModel(models[id].files);
  millisecondsOf(() => model.run(inputOf(10_000)));
  for (const steps of [1000, 10_000]) {
    const input = inputOf(steps);
    const before = tf.memory().numBytes;
    tf.resetPeakMemory();
    const best = Math.min(...Array.from({ length: 5 }, () => millisecondsOf(() => model.run(input))));
    console.log(`${id}, ${steps} steps: ${best.toFixed(1)} ms, ${tf.memory().peakBytes - before} bytes of tensors`);
  }
}
