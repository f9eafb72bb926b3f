import * as tf from 'tensorcast';

// This sandbox has no network, so the sample's files are in `sampleModel`. Elsewhere, pass a URL or a path.
const model = await tf.loadModel(sampleModel);
console.log(model.inputs, model.outputs);

// A digit is 8 × 8 pixels from 0 to 16. A stroke down the middle is a 1.
const row = tf.constant([0, 0, 0, 16, 16, 2, 0, 0], 'float32');
const image = tf.reshape(tf.tile(row, [8]), [1, 8, 8, 1]);

const { scores } = model.run({ image });
console.log('It reads', Number(tf.argMax(scores, 1).item()));
