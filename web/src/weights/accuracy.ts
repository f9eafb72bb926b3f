// The sample classifier, as samples/README.md describes it.
import * as tf from 'tensorcast';
import type { Result } from './protocol.js';

type Weights = tf.QuantizedFile['tensors'];

const BRIGHTEST_PIXEL = 16;

function float(tensors: Weights, name: string): tf.Tensor {
  const stored = tensors.get(name);
  return stored instanceof tf.Tensor ? tf.cast(stored, 'float32') : tf.dequantize(stored as tf.Quantized);
}

function countCorrect(weights: Weights, testSet: Weights): number {
  const layer = (x: tf.Tensor, name: string) =>
    tf.add(tf.matmul(x, float(weights, `${name}.kernel`)), float(weights, `${name}.bias`));
  const logits = layer(tf.relu(layer(tf.divide(float(testSet, 'pixels'), BRIGHTEST_PIXEL), 'hidden')), 'output');
  const hits = tf.equal(tf.cast(tf.argMax(logits, 1), 'float32'), float(testSet, 'labels'));
  return Number(tf.reduceSum(tf.cast(hits, 'int32')).item());
}

export async function measureAccuracy(original: Blob, converted: Blob, test: Blob): Promise<Result['accuracy']> {
  const [testFile, ...files] = await Promise.all([test, original, converted].map((blob) => blob.arrayBuffer()));
  return tf.tidy(() => {
    const testSet = tf.readNpz(testFile);
    const [before, after] = files.map((file) => countCorrect(tf.readQuantized(file).tensors, testSet));
    return { before, after, images: (testSet.get('labels') as tf.Tensor).size };
  });
}
