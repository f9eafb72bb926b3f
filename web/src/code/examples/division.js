import * as tf from 'tensorcast';

const x = tf.constant([1, 2, 3]); // whole numbers give int32
console.log(tf.divide(x, tf.size(x)));
console.log(tf.explain('divide', 'int32', 'int32').reason);

// To stay in float32, cast first. To stay in int32, use floorDiv.
console.log(tf.divide(tf.cast(x, 'float32'), 3));
console.log(tf.floorDiv(x, 3));
