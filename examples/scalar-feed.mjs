// A variable whose initial range is fed when training starts, and two ways to get its placeholder wrong.
// Run it with: node examples/scalar-feed.mjs
import * as tf from 'tensorcast';

/** The first three weights. @param {number[] | undefined} shape the shape declared for the range */
function initialWeights(shape) {
  const graph = new tf.Graph();
  const { weights, initialize } = graph.asDefault(() => {
    tf.random.setSeed(1);
    const init = tf.placeholder('float32', shape, 'init');
    const weights = new tf.Variable(tf.random.uniform([100, 300], tf.negative(init), init, 'float32', 2));
    return { weights, initialize: tf.globalVariablesInitializer() };
  });
  const session = new tf.Session(graph);
  session.run(initialize, { init: 0.5 });
  return session.run(weights).data().slice(0, 3).join(', ');
}

for (const shape of [[], undefined, [0]]) {
  console.log(`With the shape ${JSON.stringify(shape)}:`);
  try {
    console.log(`  ${initialWeights(shape)}`);
  } catch (error) {
    if (!(error instanceof tf.TensorcastError)) throw error;
    console.log(`  ${error.message}`);
  }
}
