import * as tf from 'tensorcast';

const x = tf.constant([0.5, 1.5, 2.5]);

// A dtype is a name, an enum name or an enum number.
for (const dtype of ['bfloat16', 'DT_BOOL', 5]) {
  console.log(tf.onesLike(x, dtype));
}
console.log(tf.explain('onesLike', 'float32', 7).error);
