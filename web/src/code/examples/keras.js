import * as tf from 'tensorcast';

// Points in a square, and whether each lies in the circle in its middle.
tf.random.setSeed(1);
const points = tf.random.uniform([512, 2], -1, 1);
const inside = points.square().reduceSum(1, true).less(0.6).cast('float32');

const { layers, callbacks } = tf.keras;
const model = new tf.keras.Sequential([
  tf.keras.Input({ shape: [2] }),
  new layers.Dense(32, { activation: 'relu' }),
  new layers.Dense(1, { activation: 'sigmoid' }),
]);
model.compile({ optimizer: 'adam', loss: 'binary_crossentropy', metrics: ['accuracy'] });

// plot(name, value) is this page's own: it adds a point to a line.
const onEpochEnd = (_epoch, logs) => plot('loss', logs.loss);
await model.fit(points, inside, { epochs: 200, verbose: 0, callbacks: [new callbacks.LambdaCallback({ onEpochEnd })] });
console.log('accuracy', model.evaluate(points, inside).accuracy.toFixed(2));
