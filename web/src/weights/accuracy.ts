// The sample classifier, as samples/README.md describes it.
import * as tf from 'tensorcast';
import type { Result } from './protocol.js';

type Weights = ReadonlyMap<string, tf.Tensor>;

const BRIGHTEST_PIXEL = 16;

function countCorrect(weights: Weights, testSet: Weights): number {
  const float = (tensors: Weights, name: string) => tf.cast(tensors.get(name) as tf.Tensor, 'float32');
  const layer = (x: tf.Tensor, name: string) =>
    tf.add(tf.matmul(x, float(weights, `${name}.kernel`)), float(weights, `${name}.bias`));
  const logits = layer(tf.relu(layer(tf.divide(float(testSet, 'pixels'), BRIGHTEST_PIXEL), 'hidden')), 'output');
  const hits = tf.equal(tf.cast(tf.argMax(logits, 1), 'float32'), float(testSet, 'labels'));
  return Number(tf.reduceSum(tf.cast(hits, 'int32')).item());
}

export function measureAccuracy(before: Weights, after: Weights, testFile: ArrayBuffer): Result['accuracy'] {
  return tf.tidy(() => {
    const testSet = tf.readNpz(testFile);
    const images = (testSet.get('labels') as tf.Tensor).size;
    return { before: countCorrect(before, testSet), after: countCorrect(after, testSet), images };
  });
}
