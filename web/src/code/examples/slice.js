import * as tf from 'tensorcast';

const x = tf.reshape(tf.range(12), [3, 4]);
console.log(x);

// The text is what Python has between the brackets.
console.log(tf.index(x, '1:, ::2'));
console.log(tf.index(x, '::-1, None, -1'));

// Or give a part for each axis.
const row = 2;
console.log(x.index(row, '1:'));
