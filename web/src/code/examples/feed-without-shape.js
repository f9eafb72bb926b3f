import * as tf from 'tensorcast';

// With no shape, init could broadcast the result to any shape.
// Mend it by writing [] in place of undefined.
const graph = new tf.Graph();
graph.asDefault(() => {
  const init = tf.placeholder('float32', undefined, 'init');
  const start = tf.random.uniform([100, 300], tf.negative(init), init);
  console.log(graph);
  console.log(new tf.Variable(start, { name: 'weights' }));
});
