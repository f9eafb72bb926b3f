/** Runs the sample model on its test set. Gives, as JSON, how far it is from TensorFlow, and a digest of its bits. */
export async function classify(tf, source, read) {
  const model = await tf.loadModel(source, { reproducible: true });
  const pixels = tf.readNpz(await read('samples/digits-test.npz')).get('pixels');
  const { scores } = model.run({ image: tf.reshape(tf.cast(pixels, 'float32'), [-1, 8, 8, 1]) });
  const expected = tf.readNpy(await read('samples/digits-cnn-scores.npy'));
  const error = tf.reduceMax(tf.abs(tf.subtract(scores, expected))).item();
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', scores.bytes())).join();
  return JSON.stringify({ shape: scores.shape, error, digest });
}
