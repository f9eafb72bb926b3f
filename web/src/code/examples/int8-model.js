import * as tf from 'tensorcast';

// The sample's weights become int8, and the outputs are measured before and after.
const { files, outputs, inputBytes, outputBytes } = await tf.convertModel(sampleModel, {
  action: 'quantize',
  to: 'int8',
});
console.log(`${inputBytes} bytes became ${outputBytes}, with the scores at ${outputs[0].error.snrDb.toFixed(0)} dB`);

const model = await tf.loadModel(files);
const row = tf.constant([0, 0, 0, 16, 16, 2, 0, 0], 'float32');
const { scores } = model.run({ image: tf.reshape(tf.tile(row, [8]), [1, 8, 8, 1]) });
console.log('It reads', Number(tf.argMax(scores, 1).item()));
