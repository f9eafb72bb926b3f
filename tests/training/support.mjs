import { readFileSync } from 'node:fs';
import * as tf from 'tensorcast';

export const casesFolder = new URL('cases/', import.meta.url);

export const readCases = (name) =>
  readFileSync(new URL(name, casesFolder), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

export const floats = (values) => tf.constant(values, 'float32');

/** The gradients of `f` at plain values, as arrays or null. */
export function gradientsAt(f, ...values) {
  return tf.tidy(() => {
    const inputs = values.map(floats);
    const tape = new tf.GradientTape();
    tape.watch(inputs);
    const found = tape.gradient(
      tape.record(() => f(...inputs)),
      inputs,
    );
    return found.map((gradient) => gradient?.toArray() ?? null);
  });
}

export function heapUse() {
  const { numTensors, numBytes } = tf.memory();
  return { numTensors, numBytes };
}

/** A small regression, whose weights are variables of the kind that the place of the call makes. */
export function regression(dtype = 'float32') {
  const w = new tf.Variable(tf.cast(tf.random.statelessNormal([7, 3], 1), dtype), { name: 'w' });
  const b = new tf.Variable(tf.zeros([3], dtype), { name: 'b' });
  const loss = (x) => {
    const [kernel, bias] = [w, b].map((variable) => tf.cast(variable, 'float32'));
    return tf.reduceMean(tf.square(tf.subtract(tf.add(tf.matmul(x, kernel), bias), 1)));
  };
  return { w, b, loss };
}

export const batch = (step) => tf.random.statelessNormal([8, 7], [step, 5]);
