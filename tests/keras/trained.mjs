// Models that use all that a saved file must keep, and their data.
import * as tf from 'tensorcast';

const { Input, Model, Sequential, layers, losses, metrics, optimizers } = tf.keras;

export const x = tf.random.statelessUniform([12, 5], [1, 2], 0, 9, 'int32');
export const y = tf.random.statelessUniform([12], [3, 4], 0, 3, 'int32');

/** Its layers are made in another order than Python lists them. `noise` is the rate of every dropout. */
export function reader(optimizer, { noise = 0, dtype = 'float32' } = {}) {
  tf.random.setSeed(7);
  const input = Input({ shape: [5], dtype: 'int32' });
  const head = new layers.Dense(3, { dtype, kernelRegularizer: 'l2' });
  const steps = new layers.Embedding(9, 4, { maskZero: true }).apply(input);
  const attended = new layers.MultiHeadAttention(2, 2).apply([steps, steps], { useCausalMask: true });
  const read = new layers.Bidirectional(new layers.LSTM(2, { dropout: noise })).apply(attended);
  const shared = new Sequential([new layers.Dense(4), new layers.BatchNormalization(), new layers.Dropout(noise)]);
  const hidden = Input({ shape: [4] });
  const frozen = new Model(hidden, new layers.Dense(4, { activation: 'tanh' }).apply(hidden));
  frozen.trainable = false;
  const branches = [new layers.Dense(2).apply(read), frozen.apply(shared.apply(shared.apply(read)))];
  const model = new Model(input, head.apply(new layers.Concatenate().apply(branches)));
  const loss = new losses.SparseCategoricalCrossentropy({ fromLogits: true });
  model.compile({
    optimizer,
    loss,
    metrics: ['accuracy', new metrics.SparseTopKCategoricalAccuracy({ k: 2, name: 'top' })],
  });
  return model;
}

/** What cases/version-1.keras holds, after two epochs. */
export function noisyReader() {
  const learningRate = new optimizers.schedules.CosineDecay(0.05, 20);
  return reader(new optimizers.AdamW({ learningRate, rounding: 'stochastic' }), { noise: 0.2, dtype: 'bfloat16' });
}

export const train = (model, epochs) => model.fit(x, y, { epochs, batchSize: 5 });
