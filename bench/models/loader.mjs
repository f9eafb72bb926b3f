/**
 * @param {Pick<typeof import('tensorcast'), 'loadModel' | 'tidy' | 'constant'>} tf either entry point
 * @returns {import('../race/contender.js').ModelLoader}
 */
export const loaderFor =
  (tf) =>
  async (folder, { model: file, shape }) => {
    const model = await tf.loadModel(folder + file);
    return (values) =>
      tf.tidy(() => {
        const outputs = Object.values(model.run(tf.constant(values, undefined, shape)));
        return outputs.map((output) => /** @type {ArrayLike<number>} */ (output.data()));
      });
  };
