import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { cases, decodeOneOrAll, expectAnswers, runCase } from './support.mjs';

describe.each(cases.map((testCase) => [testCase.id, testCase]))('%s', (_, testCase) => {
  test("gives Keras's answers, and leaves nothing behind", async () => {
    const before = tf.memory().numTensors;
    const model = await tf.loadModel(testCase.file);
    for (const want of testCase.calls) tf.tidy(() => expectAnswers(runCase(model, testCase), want));
    model.dispose();
    expect(tf.memory().numTensors).toBeLessThanOrEqual(before);
  });

  test('gives them again once it is saved here, in a trace and op by op', async () => {
    const before = tf.memory().numTensors;
    const original = await tf.keras.models.loadModel(testCase.file);
    const model = await tf.keras.models.loadModel(await original.save());
    tf.tidy(() => {
      expectAnswers(model.predict(decodeOneOrAll(testCase.inputs)), testCase.calls[0]);
      expectAnswers(original.apply(decodeOneOrAll(testCase.inputs)), testCase.calls[0]);
    });
    tf.dispose([original, model]);
    expect(tf.memory().numTensors).toBeLessThanOrEqual(before);
  });

  if (!testCase.fit) return;
  test('trains as in Keras', async () => {
    const { labels, history: wanted, after } = testCase.fit;
    const model = await tf.keras.models.loadModel(testCase.file);
    const [x, y] = [testCase.inputs, labels].map(decodeOneOrAll);
    const { history } = await model.fit(x, y, { batchSize: 3, epochs: 3, shuffle: false });
    for (const [key, values] of Object.entries(wanted)) {
      values.forEach((value, epoch) => {
        expect(Math.abs(history[key][epoch] - value), key).toBeLessThanOrEqual(2e-4 * Math.max(Math.abs(value), 0.1));
      });
    }
    tf.tidy(() => expectAnswers(model.predict(x), after));
    tf.dispose([model, x, y]);
  });
});
