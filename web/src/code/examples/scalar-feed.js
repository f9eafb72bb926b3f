import * as tf from 'tensorcast';

// A variable's initial range is fed when training starts.
const graph = new tf.Graph();
const { weights, initialize } = graph.asDefault(() => {
  tf.random.setSeed(1);
  const init = tf.placeholder('float32', [], 'init'); // a scalar
  const low = tf.negative(init);
  const start = tf.random.uniform([100, 300], low, init, 'float32', 2);
  const weights = new tf.Variable(start, { name: 'weights' });
  return { weights, initialize: tf.globalVariablesInitializer() };
});
console.log(graph);

const session = new tf.Session(graph);
session.run(initialize, { init: 0.5 });
const values = session.run(weights);
console.log(values);
console.log(values.data().slice(0, 3));
