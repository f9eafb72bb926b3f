// What Keras's recorded answers cannot show: first values, randomness, adapting, and mistakes.
import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { expectRefusal } from '../js/support.mjs';

const { Input, Model, Sequential, initializers, layers } = tf.keras;
const moments = (x) => tf.nn.moments(x, Array.from(x.shape.keys())).map((value) => value.item());

describe('initializers', () => {
  test.each([
    ['GlorotUniform', 2 / (900 + 450)],
    ['GlorotNormal', 2 / (900 + 450)],
    ['HeUniform', 2 / 900],
    ['HeNormal', 2 / 900],
    ['LecunUniform', 1 / 900],
    ['LecunNormal', 1 / 900],
    ['RandomNormal', 0.05 ** 2],
    ['RandomUniform', 0.05 ** 2 / 3],
  ])('%s has its variance', (name, variance) => {
    expect(moments(new initializers[name]({ seed: 1 }).apply([3, 3, 100, 50]))[1] / variance).toBeCloseTo(1, 1.3);
  });

  test.each([[[5, 9]], [[9, 5]]])('Orthogonal of shape %j is orthonormal', (shape) => {
    const matrix = new initializers.Orthogonal().apply(shape);
    const products = tf.matmul(matrix, matrix, shape[0] < shape[1] ? { transposeB: true } : { transposeA: true });
    expect(tf.reduceMax(tf.abs(tf.subtract(products, tf.eye(5)))).item()).toBeLessThan(1e-6);
  });

  test("follow the global seed, and an LSTM's forget gate starts open", () => {
    const weightsFor = (seed) => {
      tf.random.setSeed(seed);
      return new Sequential([Input({ shape: [3, 2] }), new layers.LSTM(2)])
        .getWeights()
        .map((weights) => weights.toArray());
    };
    expect(weightsFor(1)).toEqual(weightsFor(1));
    expect(weightsFor(1)[0]).not.toEqual(weightsFor(2)[0]);
    expect(weightsFor(1)[2]).toEqual([0, 0, 1, 1, 0, 0, 0, 0]);
  });
});

describe('in training', () => {
  const noisy = (layer, x) => layer.apply(x, { training: true });

  test.each([
    ['Dropout', 0.2, 0.25],
    ['SpatialDropout1D', 0.2, 0.25],
    ['GaussianDropout', 0.2, 0.25],
    ['GaussianNoise', 0.5, 0.25],
  ])('%s keeps the mean, and draws anew in each call of a trace', (name, amount, variance) => {
    const [layer, ones] = [new layers[name](amount, { seed: 1 }), tf.ones([200, 2, 100])];
    expect(moments(noisy(layer, ones))).toEqual([expect.closeTo(1, 1.5), expect.closeTo(variance, 1.5)]);
    const traced = tf.function((x) => noisy(layer, x));
    expect(traced(ones).toArray()).not.toEqual(traced(ones).toArray());
    expect(layer.apply(ones).toArray()).toEqual(ones.toArray());
  });

  test('AlphaDropout keeps a standard distribution so', () => {
    const output = noisy(new layers.AlphaDropout(0.3, { seed: 1 }), tf.random.statelessNormal([300, 100], [1, 1]));
    expect(moments(output)).toEqual([expect.closeTo(0, 1.5), expect.closeTo(1, 1.3)]);
  });

  const image = tf.reshape(tf.range(1, 10, 1, 'float32'), [1, 3, 3, 1]);
  test.each([
    [new layers.RandomRotation([0.25, 0.25]), [3, 6, 9, 2, 5, 8, 1, 4, 7]],
    [new layers.RandomTranslation(0, [1 / 3, 1 / 3], { fillMode: 'constant' }), [0, 1, 2, 0, 4, 5, 0, 7, 8]],
    [new layers.RandomZoom([-0.5, -0.5]), [3, 3.5, 4, 4.5, 5, 5.5, 6, 6.5, 7]],
    [new layers.RandomBrightness([0.5, 0.5], { valueRange: [0, 10] }), [6, 7, 8, 9, 10, 10, 10, 10, 10]],
    [new layers.RandomContrast([-1, 1]), [0, 0, 1, 3, 5, 7, 9, 11, 13]],
  ])('augmentation %# moves the pixels as it says', (layer, wanted) => {
    expect([...noisy(layer, image).data()]).toEqual(wanted.map((value) => expect.closeTo(value, 4)));
  });

  test('RandomFlip mirrors some of the images, each as a whole', () => {
    const rows = tf.index(
      noisy(new layers.RandomFlip('horizontal', { seed: 1 }), tf.tile(image, [20, 1, 1, 1])),
      ':, 0, :, 0',
    );
    expect(new Set(rows.toArray().map(String))).toEqual(new Set(['1,2,3', '3,2,1']));
  });

  test('a recurrent layer drops the same features at every step', () => {
    const options = {
      dropout: 0.5,
      activation: 'linear',
      returnSequences: true,
      kernelInitializer: 'identity',
      recurrentInitializer: 'zeros',
      seed: 1,
    };
    const [[first, ...rest]] = noisy(new layers.SimpleRNN(20, options), tf.ones([1, 3, 20])).toArray();
    expect([new Set(first), rest]).toEqual([new Set([0, 2]), [first, first]]);
  });
});

test('adapt finds statistics and vocabularies, and predict follows it', () => {
  const normalization = new layers.Normalization();
  normalization.adapt([
    [1, 10],
    [3, 30],
  ]);
  expect(normalization.apply([[3, 0]]).toArray()).toEqual([[1, -2]]);
  const words = new layers.TextVectorization({ maxTokens: 5 });
  const model = new Sequential([Input({ shape: [1], dtype: 'string' }), words]);
  expectRefusal(() => model.predict(['a']), 'INVALID_ARGUMENT', 'adapt');
  words.adapt(['The cat, the dog.', 'A cat']);
  expect(words.getVocabulary()).toEqual(['', '[UNK]', 'the', 'cat', 'dog']);
  expect(model.predict(['dog', 'a CAT'], { batchSize: 1 }).toArray()).toEqual([
    [4n, 0n],
    [1n, 3n],
  ]);
  words.setVocabulary(['dog']);
  expect(model.predict(['dog']).toArray()).toEqual([[2n]]);
});

test("a model may end at another's layer, and sequences may have any length", () => {
  const model = new Sequential([
    Input({ shape: [null, 2] }),
    new layers.GRU(3, { returnSequences: true, name: 'inner' }),
    new layers.GRU(1),
  ]);
  const features = new Model(model.input, model.getLayer('inner').output);
  expect([features.output.shape, features.predict(tf.ones([2, 9, 2])).shape]).toEqual([
    [null, null, 3],
    [2, 9, 3],
  ]);
  model.pop();
  expect(model.predict(tf.ones([1, 4, 2])).toArray()).toEqual(features.predict(tf.ones([1, 4, 2])).toArray());
});

test('a mixed policy keeps float32 weights, and computes in 16 bits', () => {
  const layer = new layers.Dense(2, { dtype: 'mixed_bfloat16' });
  expect([layer.apply(tf.ones([1, 3])).dtype, layer.kernel.dtype]).toEqual(['bfloat16', 'float32']);
});

test('mistakes name the layer and the option', () => {
  expectRefusal(() => new layers.Dense(0), 'INVALID_ARGUMENT', 'Dense', 'units');
  expectRefusal(() => new layers.Dense(2, { activation: 'rellu' }), 'INVALID_ARGUMENT', 'leaky_relu');
  expectRefusal(() => new layers.Dense(2, { use_bias: false }), 'INVALID_ARGUMENT', 'useBias');
  expectRefusal(
    () => new layers.Conv2D(2, 3, { name: 'c' }).apply(Input({ shape: [8, 8] })),
    'INVALID_SHAPE',
    '"c" (Conv2D)',
    '4 axes',
  );
  expectRefusal(
    () => new Model(Input({ shape: [1] }), new layers.Dense(1).apply(Input({ shape: [1], name: 'lost' }))),
    'INVALID_GRAPH',
    'lost',
  );
  expectRefusal(() => new layers.Dense(2).setWeights([tf.ones([2])]), 'INVALID_ARGUMENT', '0 tensors');
  expectRefusal(() => tf.add(Input({ shape: [1] }), 1), 'INVALID_VALUE', 'KerasTensor');
});
