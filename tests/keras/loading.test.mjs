import { join } from 'node:path';
import '@tensorflow/tfjs-backend-cpu';
import * as core from '@tensorflow/tfjs-core';
import * as tfjs from '@tensorflow/tfjs-layers';
import { unzipSync, zipSync } from 'fflate';
import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { serve } from '../models/server.mjs';
import { expectRejection, folderOf, readSample } from '../models/support.mjs';
import { caseNamed, decodeOneOrAll, expectAnswers, runCase } from './support.mjs';

const nested = caseNamed('keras3/nested.keras');
const members = unzipSync(nested.file);
const expectRuns = async (source, testCase = nested, options = undefined) =>
  expectAnswers(runCase(await tf.loadModel(source, options), testCase), testCase.calls[0]);
const largestError = (a, b) => tf.reduceMax(tf.abs(tf.subtract(a, b))).item();

/** A case's file, after `edit` has had its config. */
function edited({ file }, edit) {
  const files = unzipSync(file);
  const config = JSON.parse(Buffer.from(files['config.json']));
  edit(config.config.layers, config);
  return zipSync({ ...files, 'config.json': Buffer.from(JSON.stringify(config)) });
}

test('layers that a file leaves unnamed have the same names at every load', async () => {
  const sequence = (...config) => ({ class_name: 'Sequential', config });
  const modelTopology = sequence(sequence({ class_name: 'ReLU', config: { batch_input_shape: [null, 3] } }));
  const file = Buffer.from(JSON.stringify({ modelTopology, weightsManifest: [] }));
  const names = async () => {
    const { inputs, outputs } = await tf.loadModel(file);
    return [...inputs, ...outputs].map(({ name }) => name);
  };
  expect(await names()).toEqual(await names());
});

describe('sources', () => {
  test('a .keras file opens from a path, a folder, a URL, a zip, and unzipped', async () => {
    const files = new Map([
      ['model.keras', nested.file],
      ['labels.json', Buffer.from('[]')],
    ]);
    const { url } = await serve(files);
    const folder = folderOf(files);
    for (const source of [
      join(folder, 'model.keras'),
      folder,
      `${url}model.keras`,
      zipSync(Object.fromEntries(files)),
      folderOf(Object.entries(members)),
    ]) {
      await expectRuns(source);
      expectAnswers((await tf.keras.models.loadModel(source)).predict(decodeOneOrAll(nested.inputs)), nested.calls[0]);
    }
  });

  test('an architecture finds its weights, and they find it', async () => {
    const [architecture, weights] = [members['config.json'], members['model.weights.h5']];
    await expectRuns(
      new Map([
        ['a.json', architecture],
        ['b.h5', weights],
      ]),
    );
    const folder = folderOf([
      ['net.json', architecture],
      ['net.weights.h5', weights],
    ]);
    for (const name of ['net.json', 'net.weights.h5']) await expectRuns(join(folder, name));
    await expectRejection(tf.loadModel(architecture), 'INVALID_FILE', 'without its weights');
  });

  test('weights alone say so, and loadWeights takes all of them or none', async () => {
    const weights = members['model.weights.h5'];
    await expectRejection(tf.loadModel(weights), 'INVALID_FILE', 'no architecture', 'loadWeights');
    const model = await tf.keras.models.loadModel(nested.file);
    model.setWeights(model.getWeights().map((values) => tf.onesLike(values)));
    await expectRejection(
      model.loadWeights(caseNamed('keras3/Dense-frozen.keras').file),
      'INVALID_FILE',
      'the file holds',
    );
    expect(model.weights.every((weight) => weight.data().every((value) => value === 1))).toBe(true);
    await model.loadWeights(weights);
    await model.loadWeights(await model.saveWeights());
    expectAnswers(model.predict(decodeOneOrAll(nested.inputs)), nested.calls[0]);
  });

  test('a graph has no layers to train', () =>
    expectRejection(tf.keras.models.loadModel('samples/digits-cnn'), 'INVALID_FILE', 'tf.loadModel'));
});

describe('the sample', () => {
  const image = tf.cast(tf.reshape(tf.readNpz(readSample('digits-test.npz')).get('pixels'), [-1, 8, 8, 1]), 'float32');
  const wanted = tf.readNpy(readSample('digits-cnn-scores.npy'));

  test("gives TensorFlow's scores in the steps of its SavedModel, and any layer's output by its name", async () => {
    const [model, saved] = await Promise.all(
      ['samples/digits.keras', 'samples/digits-cnn'].map((path) => tf.loadModel(path)),
    );
    expect([model.inputs, model.outputs]).toEqual([saved.inputs, saved.outputs]);
    expect(largestError(model.run(image).scores, wanted)).toBeLessThan(1e-5);
    expect(model.profile(image).length).toBeLessThanOrEqual(saved.profile(image).length);
    expect(model.run(image, { outputs: 'flatten' }).flatten.shape).toEqual([497, 384]);
  });

  test.each([
    [{ action: 'quantize', to: 'int8' }, 0.1],
    [{ action: 'cast', to: 'float16' }, 0.01],
  ])('is shrunk by %j', async (options, tolerance) => {
    const { files } = await tf.convertModel('samples/digits.keras', options);
    expect(largestError((await tf.loadModel(files)).run(image).scores, wanted)).toBeLessThan(tolerance);
  });

  test('still opens as version 2 stored it', async () => {
    const model = await tf.loadModel(new URL('../shrink/version-2/keras', import.meta.url));
    expect(largestError(model.run(image).scores, wanted)).toBeLessThan(0.1);
  });
});

test('resetState takes a stateful layer back to its start', async () => {
  const testCase = caseNamed('keras3/LSTM-stateful.keras');
  const [run, trainable] = [await tf.loadModel(testCase.file), await tf.keras.models.loadModel(testCase.file)];
  for (const model of [run, trainable, run, trainable]) {
    for (const want of testCase.calls)
      expectAnswers(model === run ? runCase(run, testCase) : model.predict(decodeOneOrAll(testCase.inputs)), want);
    model.resetState();
  }
});

describe('what a file cannot hold', () => {
  const frozen = caseNamed('keras3/Dense-frozen.keras');
  const withCustom = (testCase) =>
    edited(testCase, (all) => {
      Object.assign(all[1], {
        class_name: 'Lambda',
        config: { name: all[1].name, function: { class_name: '__lambda__', config: { code: 'cHJpbnQ=' } } },
      });
      Object.assign(all[2], { class_name: 'Block', registered_name: 'Mine>Block' });
      all[2].config.activation = 'wobble';
    });

  test('is named in full, with how to supply it', () =>
    expectRejection(
      tf.loadModel(withCustom(frozen)),
      'UNSUPPORTED_OP',
      '"dense": (x) =>',
      '"Block": class extends',
      '"wobble"',
      'customObjects',
    ));

  test('comes from customObjects', async () => {
    class Scale extends tf.keras.layers.Layer {
      constructor(options) {
        super(options);
        this.startValue = options.startValue;
      }
      build(shape) {
        this.gain = this.addWeight({
          shape: [shape.at(-1)],
          initializer: new tf.keras.initializers.Constant(this.startValue),
        });
      }
      call(x) {
        return tf.multiply(x, this.gain);
      }
      getConfig() {
        return { ...super.getConfig(), startValue: this.startValue };
      }
    }
    const { Activation, Lambda } = tf.keras.layers;
    const shift = (x) => tf.add(x, 1);
    const twice = (x) => tf.multiply(x, 2);
    const steps = [new Scale({ startValue: 3 }), new Lambda(shift, { name: 'moved' }), new Activation(twice)];
    const file = await new tf.keras.Sequential([tf.keras.Input({ shape: [2] }), ...steps]).save();
    await expectRejection(tf.loadModel(file), 'UNSUPPORTED_OP', '"Scale", "moved", "twice"');
    const model = await tf.loadModel(file, { customObjects: { Scale, moved: shift, twice } });
    expect(Object.values(model.run([[1, 2]]))[0].toArray()).toEqual([[8, 14]]);
  });

  test('an unknown field is refused by name, unless it is off', async () => {
    const withField = (value) => edited(frozen, (all) => Object.assign(all[1].config, { lora_rank: value }));
    await expectRuns(withField(null), frozen);
    await expectRejection(tf.loadModel(withField(4)), 'UNSUPPORTED_OP', '"dense" (Dense)', 'lora_rank');
  });

  test('an unknown loss or optimizer stops training, and not predicting', async () => {
    const model = await tf.keras.models.loadModel(
      edited(frozen, (_, { compile_config }) => Object.assign(compile_config.optimizer, { class_name: 'Lion' })),
    );
    const x = decodeOneOrAll(frozen.inputs);
    expectAnswers(model.predict(x), frozen.calls[0]);
    await expectRejection(model.fit(x, x), 'UNSUPPORTED_OP', 'Lion', 'compile');
  });
});

describe('a hostile file', () => {
  const frozen = caseNamed('keras3/Dense-frozen.keras');

  test('cannot make it allocate weights that the file does not hold', () =>
    expectRejection(
      tf.loadModel(edited(frozen, (all) => Object.assign(all[1].config, { units: 2 ** 24 }))),
      'INVALID_FILE',
      'the file holds float32 [6, 4]',
    ));

  test('cannot make layers wait for each other', () => {
    const circular = edited(frozen, (all) =>
      all[1].inbound_nodes[0].args[0].config.keras_history.fill(all[2].name, 0, 1),
    );
    return expectRejection(tf.loadModel(circular), 'INVALID_FILE', 'no layer gives the input');
  });

  test('cannot double its work at each level of nesting', () => {
    const input = { class_name: 'InputLayer', name: 'in', config: { name: 'in', batch_input_shape: [null, 1] } };
    let inner = { class_name: 'Identity', config: {} };
    for (let level = 0; level < 40; level++) {
      const twice = { ...inner, name: 'inner', inbound_nodes: [[['in', 0, 0]], [['inner', 0, 0]]] };
      inner = {
        class_name: 'Functional',
        config: { layers: [input, twice], input_layers: [['in', 0, 0]], output_layers: [['inner', 1, 0]] },
      };
    }
    return expectRejection(
      tf.loadModel(Buffer.from(JSON.stringify({ modelTopology: inner }))),
      'LIMIT_EXCEEDED',
      'layers',
    );
  });
});

describe('what TensorFlow.js saves', () => {
  const { layers } = tfjs;
  const inputShape = [6, 4];
  // Its orthogonal initializer needs the whole of TensorFlow.js.
  const recurrent = { recurrentInitializer: 'zeros' };
  test.each([
    [
      'convolutions',
      () => [
        layers.conv1d({ inputShape, filters: 4, kernelSize: 2, activation: 'hardSigmoid' }),
        layers.batchNormalization(),
        layers.maxPooling1d({}),
        layers.flatten(),
        layers.dropout({ rate: 0.5 }),
        layers.dense({ units: 2, activation: 'swish' }),
      ],
    ],
    [
      'images',
      () => [
        layers.reshape({ inputShape, targetShape: [3, 4, 2] }),
        layers.zeroPadding2d({}),
        layers.separableConv2d({ filters: 2, kernelSize: 2 }),
        layers.depthwiseConv2d({ kernelSize: 2 }),
        layers.prelu({}),
        layers.upSampling2d({}),
        layers.conv2dTranspose({ filters: 2, kernelSize: 2 }),
        layers.leakyReLU(),
        layers.globalAveragePooling2d({}),
      ],
    ],
    [
      'recurrent layers',
      () => [
        layers.bidirectional({ inputShape, layer: layers.lstm({ ...recurrent, units: 3, returnSequences: true }) }),
        layers.timeDistributed({ layer: layers.dense({ units: 3 }) }),
        layers.gru({ ...recurrent, units: 2, returnSequences: true }),
        layers.layerNormalization({}),
        layers.simpleRNN({ ...recurrent, units: 2 }),
      ],
    ],
    [
      'stacked cells',
      () => [
        layers.rnn({
          inputShape,
          cell: [layers.lstmCell({ ...recurrent, units: 3 }), layers.lstmCell({ ...recurrent, units: 3 })],
        }),
      ],
    ],
    [
      'a model inside',
      () => [
        tfjs.sequential({ layers: [layers.embedding({ inputShape, inputDim: 3, outputDim: 2 }), layers.reLU()] }),
        layers.dense({ units: 2 }),
        layers.softmax({ axis: -1 }),
      ],
    ],
  ])('runs as there, and trains: %s', async (_, make) => {
    const theirs = tfjs.sequential({ layers: make() });
    theirs.setWeights(theirs.getWeights().map(({ shape }, i) => core.randomUniform(shape, 0.1, 0.6, 'float32', i + 1)));
    theirs.compile({ optimizer: core.train.adam(0.01), loss: 'meanSquaredError', metrics: ['mae'] });
    const files = new Map([['metadata.json', Buffer.from('{"labels": ["cat", "dog"]}')]]);
    const handler = core.io.withSaveHandler(async ({ weightSpecs: weights, weightData, ...json }) => {
      files.set(
        'model.json',
        Buffer.from(JSON.stringify({ ...json, weightsManifest: [{ paths: ['weights.bin'], weights }] })),
      );
      files.set('weights.bin', weightData);
    });
    await theirs.save(handler, { includeOptimizer: true });
    const x = tf.random.statelessUniform([2, ...inputShape], [1, 2], 0, 2);
    const wanted = tf.constant(theirs.predict(core.tensor(x.toArray())).arraySync(), 'float32');
    const model = await tf.loadModel(files);
    expect(largestError(Object.values(model.run(x))[0], wanted)).toBeLessThan(
      1e-4 * tf.reduceMax(tf.abs(wanted)).item(),
    );
    expect(model.metadata.labels).toEqual(['cat', 'dog']);
    const trainable = await tf.keras.models.loadModel(files);
    const { history } = await trainable.fit(x, tf.zerosLike(wanted));
    expect([Object.keys(history), trainable.optimizer.learningRate]).toEqual([['loss', 'mae'], 0.01]);
  });
});
