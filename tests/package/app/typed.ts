import * as tf from 'tensorcast';

const a: tf.Tensor = tf.constant([1, 2, 3]);
const dtype: tf.DType = tf.divide(a, tf.size(a)).dtype;
const rounded: tf.Tensor = tf.tidy(() => tf.stochasticCast(tf.divide(a, 2), 'int8', { seed: [1, 2] }));
const file: Uint8Array = tf.writeNpy(rounded);

const graph = new tf.Graph();
const input = graph.asDefault(() => tf.placeholder('float32', [null], 'input'));
const node: tf.GraphNode = tf.divide(input, 2);
const fetched: tf.Tensor = new tf.Session(graph).run(node, { input: [1, 2] });

console.log(dtype, tf.readNpy(file).dtype, fetched.shape[0]);

export function mistakes(): void {
  // @ts-expect-error: there is no such dtype
  tf.cast(a, 'float33');
  // @ts-expect-error: there is no such option
  tf.stochasticCast(a, 'int8', { sead: 1 });
  // @ts-expect-error: a shape is read-only
  a.shape[0] = 2;
  // @ts-expect-error: a node has no values
  node.toArray();
}
