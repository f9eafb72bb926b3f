import * as tf from 'tensorcast';

// [0] is a vector with no elements, not a scalar.
// Mend it by writing [] in place of [0].
const graph = new tf.Graph();
graph.asDefault(() => {
  const init = tf.placeholder('float32', [0], 'init');
  const start = tf.random.uniform([100, 300], tf.negative(init), init);
  console.log(new tf.Variable(start, { name: 'weights' }));
});
