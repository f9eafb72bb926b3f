import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as tf from 'tensorcast';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { expectRefusal } from '../js/support.mjs';
import { expectRejection, folderOf } from '../models/support.mjs';

const { Input, Model, Sequential, callbacks, layers, losses, metrics, optimizers } = tf.keras;
const x = tf.random.statelessNormal([60, 4], [1, 2]);
const labels = tf.argmax(tf.index(x, ':, :3'), 1);
const bitsOf = (model) => model.weights.map((weight) => [...weight.read().bytes()]);

function classifier(options, middle = []) {
  tf.random.setSeed(1);
  const model = new Sequential([
    Input({ shape: [4] }),
    new layers.Dense(16, { activation: 'relu' }),
    ...middle,
    new layers.Dense(3, { activation: 'softmax' }),
  ]);
  model.compile({
    optimizer: new optimizers.Adam({ learningRate: 0.05 }),
    loss: 'sparse_categorical_crossentropy',
    metrics: ['accuracy'],
    ...options,
  });
  onTestFinished(() => model.dispose());
  return model;
}

function* batches(size = 20) {
  for (let start = 0; start < 60; start += size)
    yield [x, labels].map((all) => tf.index(all, `${start}:${start + size}`));
}

describe('fit', () => {
  test("learns, and logs under Keras's keys what evaluate gives", async () => {
    const model = classifier();
    const { history, epoch } = await model.fit(x, labels, { epochs: 30, validationSplit: 0.2 });
    expect(Object.keys(history)).toEqual(['accuracy', 'loss', 'val_accuracy', 'val_loss']);
    expect([epoch.length, history.accuracy.at(-1)]).toEqual([30, 1]);
    expect(model.evaluate(tf.index(x, '48:'), tf.index(labels, '48:'))).toEqual({
      accuracy: history.val_accuracy.at(-1),
      loss: history.val_loss.at(-1),
    });
  });

  test('takes plain arrays, and builds a model that has no input', async () => {
    const model = new Sequential([new layers.Dense(1)]);
    model.compile({ optimizer: new optimizers.SGD({ learningRate: 0.1 }), loss: 'mse' });
    await model.fit([[0], [1], [2]], [1, 3, 5], { epochs: 200 });
    expect(model.predict([[2.5]]).item()).toBeCloseTo(6, 2);
    expect((await tf.loadModel(await model.save())).inputs[0]).toMatchObject({ dtype: 'float32', shape: [null, 1] });
  });

  test('gives the same bits from samples, from batches of any kind, and op by op', async () => {
    const trained = async (train, options) => {
      const model = classifier(options);
      await train(model);
      return bitsOf(model);
    };
    const fromSamples = (model) => model.fit(x, labels, { epochs: 2, batchSize: 20, shuffle: false });
    const wanted = await trained(fromSamples);
    async function* later() {
      for (const [x, y] of batches()) yield await { x, y };
    }
    for (const source of [[...batches()], batches, later])
      expect(await trained((model) => model.fit(source, { epochs: 2 }))).toEqual(wanted);
    expect(await trained((model) => model.fit(batches, { epochs: 3, stepsPerEpoch: 2 }))).toEqual(wanted);
    expect(await trained((model) => [...batches(), ...batches()].map((batch) => model.trainOnBatch(...batch)))).toEqual(
      wanted,
    );
    expect(await trained(fromSamples, { runEagerly: true })).toEqual(wanted);
    await expectRejection(classifier().fit(batches(), { epochs: 2 }), 'INVALID_ARGUMENT', 'read only once');
  });

  test('keeps memory flat, also for the batches that a generator makes', async () => {
    const model = classifier({}, [new layers.BatchNormalization(), new layers.Dropout(0.1)]);
    for (const [data, validationData] of [
      [
        [x, labels],
        [x, labels],
      ],
      [[batches, undefined], batches],
    ]) {
      const seen = [];
      await model.fit(...data, {
        epochs: 5,
        validationData,
        callbacks: [{ onEpochEnd: () => seen.push(tf.memory()) }],
      });
      expect(seen[4].numTensors).toBeLessThanOrEqual(seen[1].numTensors);
      expect(seen[4].numBytes).toBeLessThanOrEqual(seen[1].numBytes);
    }
  });

  test('lets timers fire, and stops when its signal aborts', async () => {
    const model = classifier();
    await expect(model.fit(x, labels, { epochs: 1e6, signal: AbortSignal.timeout(100) })).rejects.toThrow(/timeout/);
    expect(model.optimizer.iterations).toBeGreaterThan(0);
    await model.fit(x, labels);
  });

  test('weighs classes as it weighs their samples, and only weighted metrics follow', async () => {
    const sampleWeight = labels.toArray().map((label) => (label === 1n ? 3 : 1));
    const [byClass, bySample] = [classifier(), classifier({ weightedMetrics: ['accuracy'] })];
    const plain = bySample.evaluate(x, labels);
    const weighted = bySample.evaluate(x, labels, { sampleWeight });
    expect(weighted.accuracy).toBe(plain.accuracy);
    expect(weighted.weighted_accuracy).not.toBe(plain.accuracy);
    await byClass.fit(x, labels, { classWeight: { 1: 3 }, shuffle: false });
    await bySample.fit(x, labels, { sampleWeight, shuffle: false });
    expect(bitsOf(byClass)).toEqual(bitsOf(bySample));
  });

  test('takes inputs, targets and losses by name', async () => {
    const inputs = { b: Input({ shape: [4] }), a: Input({ shape: [4] }) };
    const sum = new layers.Add().apply([inputs.a, inputs.b]);
    const model = new Model(inputs, {
      kind: new layers.Dense(3).apply(sum),
      copy: new layers.Dense(4).apply(inputs.b),
    });
    model.compile({
      loss: { kind: new losses.SparseCategoricalCrossentropy({ fromLogits: true }), copy: 'mse' },
      lossWeights: { copy: 2 },
      metrics: { kind: 'accuracy' },
    });
    const data = [
      { a: x, b: x },
      { kind: labels, copy: x },
    ];
    const { history } = await model.fit(...data, { validationData: data });
    expect(history.val_loss[0]).toBeCloseTo(history.val_kind_loss[0] + 2 * history.val_copy_loss[0], 5);
    expect(history.kind_accuracy).toHaveLength(1);
    expect(model.predict(data[0]).kind.shape).toEqual([60, 3]);
  });

  test('shows a line for each epoch when asked, and nothing by default outside a terminal', async () => {
    const log = vi.spyOn(console, 'log').mockImplementation(() => {});
    onTestFinished(() => log.mockRestore());
    await classifier().fit(x, labels);
    await classifier().fit(x, labels, { verbose: 2 });
    expect(log.mock.calls).toEqual([[expect.stringMatching(/^Epoch 1\/1 .*accuracy 0\.\d+ +loss \d/)]]);
  });

  test.each([
    [[x, tf.oneHot(labels, 3)], 'INVALID_SHAPE', "use 'categorical_crossentropy'"],
    [[x, tf.index(labels, ':9')], 'INVALID_SHAPE', 'as many samples'],
    [[tf.zeros([60, 5]), labels], 'INVALID_SHAPE', 'must have shape [null, 4]'],
    [[x, labels, { epoch: 3 }], 'INVALID_ARGUMENT', "unknown option 'epoch'"],
    [[x, labels, { callbacks: [{ onEpochsEnd() {} }] }], 'INVALID_ARGUMENT', 'onEpochsEnd'],
    [[x, labels, { callbacks: [new callbacks.EarlyStopping()] }], 'INVALID_ARGUMENT', "no 'val_loss'"],
    [[x], 'INVALID_ARGUMENT', 'none for the output'],
  ])('refuses mistake %#', (args, code, text) => expectRejection(classifier().fit(...args), code, text));

  test('refuses targets that would only broadcast, and unknown names', () => {
    expectRefusal(() => classifier({ loss: 'mse' }).evaluate(x, labels), 'INVALID_SHAPE', 'targets have shape [32]');
    expectRefusal(() => classifier({ loss: 'msee' }), 'INVALID_ARGUMENT', 'mean_squared_error');
    expectRefusal(() => new Sequential().evaluate(x, labels), 'INVALID_ARGUMENT', 'compile');
  });
});

describe('freezing', () => {
  test('keeps the weights and the statistics of a base, until it is thawed', async () => {
    const base = new Sequential([new layers.Dense(5), new layers.BatchNormalization()]);
    const model = classifier({}, [base]);
    base.trainable = false;
    const before = bitsOf(base);
    await model.fit(x, labels);
    expect([bitsOf(base), model.trainableWeights.length]).toEqual([before, 4]);
    base.trainable = true;
    await model.fit(x, labels);
    for (const [i, bits] of bitsOf(base).entries()) expect(bits).not.toEqual(before[i]);
  });

  test('never leaves a stale weight in a trace', async () => {
    const model = classifier();
    model.layers[0].trainable = false;
    const fresh = () => [model.predict(x).toArray(), model.evaluate(x, labels, { batchSize: 60 }).loss];
    fresh();
    model.setWeights(model.getWeights().map((weights) => tf.multiply(weights, 2)));
    const direct = model.apply(x);
    expect(fresh()).toEqual([
      direct.toArray().map((row) => row.map((value) => expect.closeTo(value, 5))),
      expect.closeTo(new losses.SparseCategoricalCrossentropy().apply(labels, direct).item(), 4),
    ]);
  });
});

test('bfloat16 weights take small steps only with stochastic rounding', async () => {
  const moved = async (rounding) => {
    const layer = new layers.Dense(200, { dtype: 'bfloat16', useBias: false, kernelInitializer: 'ones' });
    const model = new Sequential([Input({ shape: [1] }), layer]);
    model.compile({ optimizer: new optimizers.SGD({ learningRate: 0.01, rounding, seed: 1 }), loss: 'mse' });
    await model.fit(tf.ones([100, 1]), tf.zeros([100, 200]), { batchSize: 1 });
    return [layer.kernel.dtype, 1 - tf.reduceMean(tf.cast(layer.kernel, 'float32')).item()];
  };
  expect(await moved('nearest')).toEqual(['bfloat16', 0]);
  expect(await moved('stochastic')).toEqual(['bfloat16', expect.closeTo(0.01, 2.5)]);
});

describe('callbacks', () => {
  /** Replaces the monitored figure with a script of them. */
  const scripted = (values) => ({ onEpochEnd: (epoch, logs) => Object.assign(logs, { val_loss: values[epoch] }) });

  test('EarlyStopping waits, and ends with the best weights', async () => {
    const [model, seen] = [classifier(), []];
    const stopping = new callbacks.EarlyStopping({ patience: 2, restoreBestWeights: true });
    const watching = new callbacks.LambdaCallback({ onEpochEnd: () => seen.push(bitsOf(model)) });
    const { epoch } = await model.fit(x, labels, {
      epochs: 9,
      callbacks: [scripted([3, 2, 2, 4, 1]), watching, stopping],
    });
    expect([epoch, stopping.bestEpoch, bitsOf(model)]).toEqual([[0, 1, 2, 3], 1, seen[1]]);
  });

  test('the learning rate follows a plateau, or a function of the epoch', async () => {
    const plateau = new callbacks.ReduceLROnPlateau({ patience: 1, factor: 0.5, minLr: 0.02 });
    const rates = async (...all) =>
      (await classifier().fit(x, labels, { epochs: 4, callbacks: all })).history.learning_rate;
    expect(await rates(scripted([1, 1, 1, 1]), plateau)).toEqual([0.05, 0.05, 0.025, 0.02]);
    expect(await rates(new callbacks.LearningRateScheduler((epoch) => 1 / 2 ** epoch))).toEqual([1, 0.5, 0.25, 0.125]);
  });

  test('ModelCheckpoint and CSVLogger write their files', async () => {
    const folder = folderOf([]);
    const saving = new callbacks.ModelCheckpoint(join(folder, '{epoch:02d}-{val_loss:.1f}.keras'), {
      saveBestOnly: true,
    });
    await classifier().fit(x, labels, {
      epochs: 3,
      callbacks: [scripted([2, 3, 1]), saving, new callbacks.CSVLogger(join(folder, 'log.csv'))],
    });
    expect(readdirSync(folder)).toEqual(['01-2.0.keras', '03-1.0.keras', 'log.csv']);
    expect(readFileSync(join(folder, 'log.csv'), 'utf8')).toMatch(
      /^epoch,accuracy,loss,val_loss\n0,.*,2\n1,.*,3\n2,.*,1\n$/,
    );
  });

  test('TerminateOnNaN stops at the first such batch', async () => {
    const model = classifier();
    await model.fit(tf.divide(x, 0), labels, { epochs: 3, callbacks: new callbacks.TerminateOnNaN() });
    expect(model.optimizer.iterations).toBe(1);
  });
});

test("a user's own model, layer, cell, loss and metric train together", async () => {
  class Leaky extends layers.Layer {
    stateSize = 2;
    mix = new layers.Dense(2);
    call(input, { states }) {
      const next = tf.tanh(tf.add(this.mix.apply(input), tf.multiply(states[0], 0.5)));
      return [next, [next]];
    }
  }
  class Reader extends Model {
    steps = [new layers.Reshape([2, 2]), new layers.RNN(new Leaky()), new layers.Dense(1)];
    call(input) {
      const output = this.steps.reduce((value, layer) => layer.apply(value), input);
      this.addLoss(tf.constant(100, 'float32'));
      return output;
    }
  }
  class Seen extends metrics.Metric {
    count = this.addVariable();
    updateState(yTrue) {
      this.count.assignAdd(tf.cast(tf.size(yTrue), 'float64'));
    }
    result() {
      return this.count.item();
    }
  }
  tf.random.setSeed(1);
  const model = new Reader();
  model.compile({
    optimizer: new optimizers.Adam({ learningRate: 0.05 }),
    loss: (y, p) => tf.reduceMean(tf.square(tf.subtract(y, p)), -1),
    metrics: [new Seen()],
  });
  const { history } = await model.fit(x, tf.index(x, ':, 3:'), { epochs: 40 });
  expect([model.weights.length, history.seen[39]]).toEqual([4, 60]);
  expect(history.loss[39] - 100).toBeLessThan((history.loss[0] - 100) / 2);
  expect(history.loss[39]).toBeGreaterThan(100);
  const loaded = await tf.keras.models.loadModel(await model.save(), {
    customObjects: { Reader, Leaky },
    compile: false,
  });
  expect(loaded.predict(x).toArray()).toEqual(model.predict(x).toArray());
});

test('summary lists the layers, their shapes and their weights', () => {
  const input = Input({ shape: [4], name: 'in' });
  const model = new Model(input, new layers.Dense(300, { name: 'out', trainable: false }).apply(input), {
    name: 'small',
  });
  const lines = [];
  model.summary({ printFn: (line) => lines.push(line) });
  expect(lines.filter((line) => !line.startsWith('─'))).toEqual([
    'Model: "small"',
    'Layer (type)     Output shape  Params  Connected to',
    'in (InputLayer)  [null, 4]          0',
    'out (Dense)      [null, 300]    1,500  in',
    'Total params: 1,500',
    'Trainable params: 0',
    'Non-trainable params: 1,500',
  ]);
});

test('two common slips are named', async () => {
  expect(() => new layers.Dense(2, { inputShape: [4] })).toThrow('keras.Input');
  const model = new Sequential([new layers.Dense(2)]);
  model.compile({ loss: 'sparse_categorical_crossentropy' });
  await expect(model.fit([[1]], [2])).rejects.toThrow(/class_numbers_of_the_targets.*index 2/);
});
