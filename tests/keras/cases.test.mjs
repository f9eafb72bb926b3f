import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { cases, expectAnswers, runCase } from './support.mjs';

describe.each(cases.map((testCase) => [testCase.id, testCase]))('%s', (_, testCase) => {
  test("gives Keras's answers, and leaves nothing behind", async () => {
    const before = tf.memory().numTensors;
    const model = await tf.loadModel(testCase.file);
    for (const want of testCase.calls) tf.tidy(() => expectAnswers(runCase(model, testCase), want));
    model.dispose();
    expect(tf.memory().numTensors).toBeLessThanOrEqual(before);
  });
});
