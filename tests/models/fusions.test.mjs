// What real layers come to in a loaded model's plan. tests/cpp/fusion_test.cpp has the values at every tail.
import * as tf from 'tensorcast';
import { expect, onTestFinished, test } from 'vitest';
import { bytesOf, decodeAll, models, readCases } from './support.mjs';

const { Input, Model, layers } = tf.keras;

/** The ops of each step of a Keras model that has been saved and loaded. */
async function stepsOf(apply) {
  const input = Input({ shape: [20, 16] });
  const built = new Model(input, apply(input));
  const model = await tf.loadModel(await built.save());
  onTestFinished(() => model.dispose());
  const x = tf.random.statelessNormal([2, 20, 16], [1, 2]);
  const [got] = Object.values(model.run(x));
  expect(tf.reduceMax(tf.abs(tf.subtract(got, built.predict(x)))).item()).toBeLessThan(1e-5);
  return model.profile(x).map(({ ops }) => ops.join(' '));
}

test.each([
  ['an LSTM', (x) => new layers.LSTM(8).apply(x), /sigmoid|tanh/, /split.*tanh.*tanh/],
  ['a GRU', (x) => new layers.GRU(8).apply(x), /sigmoid|tanh/, /split split.*tanh/],
  ['attention', (x) => new layers.MultiHeadAttention(2, 4).apply([x, x]), /softmax/, /einsum softmax einsum/],
  ['a layer norm', (x) => new layers.LayerNormalization().apply(x), /reduceMean|rsqrt/, /reduceMean.*rsqrt.*add$/],
  ['a GELU', (x) => new layers.Dense(8, { activation: 'gelu' }).apply(x), /erfc/, /^matmul add.*erfc/],
])('%s is one step', async (_, apply, part, whole) => {
  expect((await stepsOf(apply)).filter((ops) => part.test(ops))).toEqual([expect.stringMatching(whole)]);
});

test("the gates are one step in a SavedModel's loop, and in TensorFlow Lite's fused LSTM", async () => {
  const lite = readCases('../../tflite/cases/more-ops').find(({ id }) => id === 'sequence LSTM plain');
  const saved = models['keras/recurrent'];
  for (const [source, { calls }] of [
    [bytesOf(lite.bytes), lite],
    [saved.files, saved],
  ]) {
    const model = await tf.loadModel(source);
    onTestFinished(() => model.dispose());
    const steps = model.profile(decodeAll(calls[0].inputs)).map(({ ops }) => ops.join(' '));
    expect(steps.filter((ops) => /tanh/.test(ops))).toContainEqual(expect.stringMatching(/tanh.*tanh/));
  }
});
