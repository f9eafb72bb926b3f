import * as tf from 'tensorcast';

const x = tf.fill([100_000], 0.3, 'float32');
const mean = (t) => tf.reduceMean(tf.cast(t, 'float64')).item();

const nearest = tf.cast(tf.round(x), 'int8');
const stochastic = tf.stochasticCast(x, 'int8', { seed: [1, 2] });

console.log(stochastic);
console.log('mean, nearest:', mean(nearest));
console.log('mean, stochastic:', mean(stochastic));
