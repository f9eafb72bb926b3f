import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { runWithTensorFlow } from '../../scripts/lib/oracle.mjs';
import { expectRejection, folderOf } from '../models/support.mjs';
import { cases, decode, readFixture } from './support.mjs';
import { noisyReader, reader, train, x, y } from './trained.mjs';

const { models, optimizers } = tf.keras;
const bitsOf = (model) => model.getWeights().map((weights) => [...weights.bytes()]);
const near = (values, digits) => Array.from(values, (value) => expect.closeTo(Number(value), digits));

const OPTIMIZERS = {
  sgd: () => new optimizers.SGD({ momentum: 0.9 }),
  amsgrad: () => new optimizers.Adam({ amsgrad: true, learningRate: 0.01, epsilon: 1e-3 }),
  rmsprop: () => new optimizers.RMSprop({ centered: true, momentum: 0.5, epsilon: 1e-3 }),
  nadam: () =>
    new optimizers.Nadam({ learningRate: new optimizers.schedules.ExponentialDecay(0.01, 2, 0.5), epsilon: 1e-3 }),
  adagrad: () => new optimizers.Adagrad({ learningRate: 0.1, gradientAccumulationSteps: 2 }),
};

test.each([
  ['noise and stochastic rounding', noisyReader],
  ...Object.entries(OPTIMIZERS).map(([name, make]) => [name, () => reader(make())]),
])('training with %s goes on from a file bit for bit', async (_, make) => {
  const model = make();
  await train(model, 1);
  const file = await model.save();
  const wanted = await train(model, 2);
  tf.random.setSeed(99);
  const resumed = await models.loadModel(file);
  expect(await train(resumed, 2)).toEqual(wanted);
  expect(bitsOf(resumed)).toEqual(bitsOf(model));
});

test('a file of version 1 opens whole', async () => {
  const { predictions, nextLosses } = JSON.parse(Buffer.from(readFixture('version-1.json')));
  const model = await models.loadModel(readFixture('version-1.keras'));
  expect([model.optimizer.iterations, model.optimizer.learningRate]).toEqual([6, expect.closeTo(0.0397, 4)]);
  expect([...model.predict(x).data()]).toEqual(near(predictions, 2));
  expect((await train(model, 2)).history.loss).toEqual(near(nextLosses, 2));
});

test('a path is written whole or not at all', async () => {
  const [model, folder] = [
    reader('sgd'),
    folderOf([
      ['taken.keras/inside', 'a folder'],
      ['old.keras', 'old'],
    ]),
  ];
  expect(await model.save(join(folder, 'old.keras'))).toEqual(new Uint8Array(readFileSync(join(folder, 'old.keras'))));
  await expectRejection(model.save(join(folder, 'taken.keras')), 'INVALID_FILE', 'could not be written');
  await expectRejection(model.save(join(folder, 'model.h5')), 'INVALID_ARGUMENT', '.keras');
  expect(readdirSync(folder)).toEqual(['old.keras', 'taken.keras']);
});

test('a learning rate that is a function is not dropped in silence', async () => {
  const model = reader(new optimizers.SGD({ learningRate: () => 0.1 }));
  await expectRejection(model.save(), 'INVALID_ARGUMENT', 'includeOptimizer');
  await models.loadModel(await model.save(undefined, { includeOptimizer: false }));
});

// It installs TensorFlow at first use.
describe.runIf(process.env.TENSORCAST_SLOW_TESTS)("Python's Keras", () => {
  /** Saves each model with its arrays, and gives what Python makes of them. */
  async function openInPython(entries) {
    const folder = folderOf([]);
    for (const [i, [model, arrays]] of entries.entries()) {
      await model.save(join(folder, `${i}.keras`));
      writeFileSync(join(folder, `${i}.npz`), tf.writeNpz(arrays));
    }
    runWithTensorFlow('tests/keras/generator/open_saved.py', [folder]);
    return entries.map((_, i) => JSON.parse(readFileSync(join(folder, `${i}.json`))));
  }

  test('predicts the same from what was trained here, and takes the same next step', { timeout: 900_000 }, async () => {
    const trained = Object.values(OPTIMIZERS).map((make) => reader(make()));
    // On TensorFlow, Keras squares the gradient of each use of an embedding apart, and not their sum.
    for (const model of trained) model.layers[1].trainable = false;
    const noisy = noisyReader();
    for (const model of [...trained, noisy]) await train(model, 1);
    const converted = cases.filter(({ id }) =>
      /^keras2\/(GRU-reset|operators|nested)|^keras3\/(Text|keras-ops|Spatial|Discret)/.test(id),
    );
    const others = await Promise.all(
      converted.map(async ({ file, inputs }) => [await models.loadModel(file), { x: decode(inputs[0]) }]),
    );
    const found = await openInPython([...trained.map((model) => [model, { x, y }]), [noisy, { x }], ...others]);
    expect(found.flatMap(({ error }) => error ?? [])).toEqual([]);
    for (const model of trained) {
      const { outputs, iterations, logs, weights } = found.shift();
      expect([outputs[0], iterations]).toEqual([near(model.predict(x).data(), 4), model.optimizer.iterations]);
      expect(Object.values(logs)).toEqual(near(Object.values(model.trainOnBatch(x, y)), 4));
      expect(weights).toEqual(model.weights.map((weight) => near(weight.data(), 4)));
    }
    expect(found.shift().outputs[0]).toEqual(near(noisy.predict(x).data(), 1.5));
    for (const [i, { calls }] of converted.entries())
      expect(found[i].outputs[0]).toEqual(near(decode(calls[0][0]).data(), 4));
  });
});
