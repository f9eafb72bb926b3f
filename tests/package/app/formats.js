/** Runs a model of each format, so that each frontend must be imported, and gives the digit that each reads. */
export async function readWithEachFormat({ loadModel, readNpy, argMax }, locate, read) {
  const image = readNpy(await read(locate('digit.npy')));
  const digits = [];
  for (const name of ['digits-cnn/saved_model.pb', 'digits.keras', 'digits-int8.tflite']) {
    const model = await loadModel(locate(name));
    const [{ dtype, quantization: { scale = 1, zeroPoint = 0 } = {} }] = model.inputs;
    const [scores] = Object.values(model.run(image.divide(scale).add(zeroPoint).round().cast(dtype)));
    digits.push(argMax(scores, 1).item());
  }
  return digits.join();
}
