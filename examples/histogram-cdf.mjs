// A histogram's cumulative distribution. As in TensorFlow, int32 over int32 is float64.
// Run it with: node examples/histogram-cdf.mjs
import * as tf from 'tensorcast';

const counts = tf.constant([1, 4, 9, 5, 2]);
console.log(tf.divide(tf.cumsum(counts), tf.reduceSum(counts)));
console.log(tf.explain('divide', 'int32', 'int32').reason);

const floats = tf.cast(counts, 'float32');
console.log(tf.divide(tf.cumsum(floats), tf.reduceSum(floats)));
