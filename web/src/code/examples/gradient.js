import * as tf from 'tensorcast';

const x = new tf.Variable(tf.constant([1, 2, 3], 'float32'));
const loss = () => tf.reduceSum(tf.square(x));

const tape = new tf.GradientTape();
const y = tape.record(loss);
console.log('The gradient is 2x:', tape.gradient(y, x));

// An optimizer records, differentiates and updates in one call.
const optimizer = new tf.optimizers.SGD({ learningRate: 0.25 });
for (let step = 0; step < 3; step++) console.log('loss', optimizer.minimize(loss, [x]).item());
