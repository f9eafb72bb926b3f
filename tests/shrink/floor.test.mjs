// Shrinking that measures a model's outputs.
import { encode } from 'fast-png';
import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { root } from '../../scripts/lib/shell.mjs';
import { workspace } from '../cli/support.mjs';
import { attr, constant, floats, graphDef, node } from '../models/proto.mjs';
import { expectRejection, models, readSample } from '../models/support.mjs';

const SAMPLE = `${root}samples/digits-cnn`;
const INT4 = { action: 'quantize', to: 'int4', blockSize: 32 };
const images = tf.readNpz(readSample('digits-test.npz')).get('pixels').cast('float32').reshape([-1, 8, 8, 1]);
const bytesOf = async ({ files }) => Buffer.from(await new Blob(files).arrayBuffer());
const worst = ({ outputs }) => Math.min(...outputs.map(({ error }) => error.snrDb));
const normal = (shape, seed) => tf.random.statelessNormal(shape, [seed, 0]);

const weight = (name, x) => constant(name, 1, x.shape, [4, x.bytes()]);
const placeholder = (name, shape, type = 1) =>
  node(name, 'Placeholder', [], { dtype: attr.type(type), shape: attr.shape(shape) });

/** Rows that lie near a space of few dimensions, as activations do. */
const correlated = (count, seed) =>
  tf.matmul(normal([count, 6], seed), normal([6, 150], 0)).add(normal([count, 150], seed + 1).multiply(0.05));

test.each([
  [{ action: 'quantize', to: 'int8' }],
  [{ action: 'quantize', to: 'uint4', blockSize: 16 }],
  [{ action: 'quantize', to: 'float4_e2m1fn' }],
  [{ action: 'cast', to: 'float8_e5m2' }],
  [{ action: 'convert', to: 'uint8' }],
])('compensated rounding beats nearest on samples that it never saw, for %o', async (options) => {
  const transposed = { transpose_b: Uint8Array.of(0x28, 1) };
  const model = graphDef([
    placeholder('x', [-1, 150]),
    weight('w', normal([37, 150], 1)),
    node('y', 'MatMul', ['x', 'w'], transposed),
  ]);
  const snrWith = async (rounding) => {
    const { files } = await tf.convertModel(model, {
      ...options,
      rounding,
      minSnr: 'none',
      calibration: correlated(2048, 2),
    });
    return worst(await tf.compareModels(model, files, correlated(64, 4), { layers: false }));
  };
  expect(await snrWith(undefined)).toBeGreaterThan((await snrWith('nearest')) + 8);
});

test('convolutions are compensated too, in a model whose signatures share them', async () => {
  const snrWith = async (rounding) =>
    worst(await tf.convertModel(SAMPLE, { ...INT4, rounding, minSnr: 'none', calibration: images }));
  expect(await snrWith('compensated')).toBeGreaterThan((await snrWith('nearest')) + 3);
});

test('the figures are those of the model that is written, and the same on every run', async () => {
  const result = await tf.convertModel(SAMPLE, INT4);
  expect(result.measured).toMatchObject({
    source: 'made up',
    floorDb: 25,
    madeUp: [expect.stringContaining('pink noise')],
  });
  expect(result.outputs).toMatchObject([{ name: 'scores', topClassAgreement: expect.any(Number) }]);
  expect(worst(result)).toBeGreaterThanOrEqual(25);
  expect(worst(await tf.compareModels(SAMPLE, result.files))).toBeCloseTo(worst(result), 1);
  expect(await bytesOf(await tf.convertModel(SAMPLE, INT4))).toEqual(await bytesOf(result));
});

test('a higher floor keeps more layers wider, and says which', async () => {
  let bytes = 0;
  for (const minSnr of [10, 60, 75, 200]) {
    const result = await tf.convertModel(SAMPLE, { ...INT4, minSnr, calibration: images });
    expect(result.measured).toMatchObject({ source: 'calibration', floorDb: minSnr, madeUp: [] });
    expect(worst(result)).toBeGreaterThanOrEqual(minSnr);
    expect(result.outputBytes).toBeGreaterThan(bytes);
    bytes = result.outputBytes;
    const wider = result.tensors.filter(({ to }) => to !== 'int4').map(({ name, to }) => [name, to]);
    expect(result.kept.map(({ weight, dtype }) => [weight, dtype]).sort()).toEqual(wider.sort());
  }
});

test('the layer that hurts most for its bytes is the one that stays wide', async () => {
  const model = graphDef([
    placeholder('x', [-1, 64]),
    ...[
      ['large', [64, 256], 1],
      ['small', [64, 8], 100],
    ].flatMap(([name, shape, size]) => [
      weight(`${name}/w`, normal(shape, 1).multiply(size)),
      node(name, 'MatMul', ['x', `${name}/w`]),
    ]),
    constant('axis', 3, [], [7, 1]),
    node('y', 'ConcatV2', ['large', 'small', 'axis'], { N: attr.int(2) }),
  ]);
  const { kept } = await tf.convertModel(model, { ...INT4, minSnr: 25 });
  expect(kept).toEqual([{ layer: 'small', weight: 'small/w', dtype: 'int8', reason: expect.stringMatching(/\d dB/) }]);
  const { tensors } = await tf.convertModel(model, { ...INT4, exclude: ['large'] });
  expect(tensors[0]).toMatchObject({ name: 'large/w', kept: 'not selected' });
  await expectRejection(
    tf.convertModel(model, { ...INT4, include: ['smal'] }),
    'INVALID_ARGUMENT',
    'The nearest are "small"',
  );
});

test('a flag that saturates on noise is judged by its logit', async () => {
  const model = graphDef([
    placeholder('x', [-1, 256]),
    weight('w', normal([256, 2], 1).multiply(0.1)),
    constant('bias', 1, [], floats(9)),
    node('product', 'MatMul', ['x', 'w']),
    node('logit', 'AddV2', ['product', 'bias']),
    node('flag', 'Sigmoid', ['logit']),
  ]);
  const { files, kept } = await tf.convertModel(model, INT4);
  expect(kept).toMatchObject([{ weight: 'w', dtype: 'int8' }]);
  // Inputs that take the first flag from near 1 to near 0.
  const away = normal([256, 2], 1)
    .index(':, 0')
    .multiply(-0.5)
    .add(normal([64, 256], 2));
  const { outputs } = await tf.compareModels(model, files, away, { layers: false });
  expect(outputs[0].error.snrDb).toBeGreaterThan(30);
});

test.each([1, 2, 3, 4, 5, 6])('int4 is never larger than int8, for seed %i', async (seed) => {
  const widths = [64, 96, 32, 128, 64, 32];
  const layers = widths.slice(1).flatMap((width, i) => [
    weight(
      `w${i}`,
      normal([widths[i], width], 10 * seed + i)
        .pow(3)
        .multiply(0.04),
    ),
    node(`product${i}`, 'MatMul', [`x${i}`, `w${i}`]),
    node(`x${i + 1}`, 'Tanh', [`product${i}`]),
  ]);
  const model = graphDef([placeholder('x0', [-1, 64]), ...layers]);
  for (const minSnr of [24, 26, 28, 30]) {
    const bytesAs = async (options) =>
      (await tf.convertModel(model, { ...options, minSnr })).tensors.reduce(
        (sum, { outputBytes }) => sum + outputBytes,
        0,
      );
    expect(await bytesAs(INT4)).toBeLessThanOrEqual(await bytesAs({ action: 'quantize', to: 'int8' }));
  }
});

test('weights that overflow a cast stay wide', async () => {
  const model = graphDef([
    placeholder('x', [-1, 16]),
    weight('w', normal([16, 16], 1).multiply(1e5)),
    node('y', 'MatMul', ['x', 'w']),
  ]);
  expect((await tf.convertModel(model, { action: 'cast', to: 'float16' })).kept).toMatchObject([{ dtype: 'float32' }]);
});

test('weights that would make the model fail stay wide', async () => {
  const model = graphDef([
    placeholder('x', [-1, 16]),
    weight('w', normal([16, 16], 1).multiply(1e5)),
    node('product', 'MatMul', ['x', 'w']),
    node('y', 'CheckNumerics', ['product'], { message: attr.text('overflow') }),
  ]);
  expect((await tf.convertModel(model, { action: 'cast', to: 'float16' })).kept).toMatchObject([{ dtype: 'float32' }]);
});

test('ids are made up within the embedding, and a choice is judged by its scores', async () => {
  const model = graphDef([
    placeholder('ids', [-1], 3),
    weight('table', normal([50, 64], 1)),
    weight('w', normal([64, 64], 2)),
    constant('last', 3, [], [7, 1]),
    node('rows', 'Gather', ['table', 'ids']),
    node('scores', 'MatMul', ['rows', 'w']),
    node('best', 'ArgMax', ['scores', 'last']),
  ]);
  const { measured, kept } = await tf.convertModel(model, { ...INT4, minSnr: 30 });
  expect(measured).toMatchObject({ madeUp: ['ids below 50 for "ids"'], heldChoices: true });
  expect(kept.map(({ dtype }) => dtype)).toEqual(['int8', 'int8']);
});

test('a ranking is judged as it is, and a detector that finds nothing is refused below 8 bits', async () => {
  const ranking = (least) =>
    graphDef([
      placeholder('x', [1, 64]),
      weight('w', normal([64, 64], 1)),
      constant('least', 1, [], floats(least)),
      constant('k', 3, [], [7, 8]),
      node('product', 'MatMul', ['x', 'w']),
      node('above', 'Sub', ['product', 'least']),
      node('scores', 'Relu', ['above']),
      node('best', 'TopKV2', ['scores', 'k']),
    ]);
  const result = await tf.convertModel(ranking(0), INT4);
  expect(result).toMatchObject({ measured: { heldChoices: false }, warnings: [{ kind: 'size' }] });
  expect(worst(result)).toBeGreaterThanOrEqual(20);
  await expectRejection(tf.convertModel(ranking(1000), INT4), 'INVALID_ARGUMENT', 'finds nothing');
});

test('a Keras file is measured, shrunk and converted as a SavedModel is', async () => {
  const path = `${root}samples/digits.keras`;
  for (const options of [INT4, { action: 'convert', to: 'uint8' }]) {
    const { files, outputs } = await tf.convertModel(path, { ...options, calibration: images });
    const whole = await tf.compareModels(path, files, images, { layers: false });
    expect([outputs[0].topClassAgreement, worst(whole) > 30]).toEqual([1, true]);
  }
});

test('random draws do not count as error', async () => {
  const model = graphDef([
    placeholder('x', [1, 32]),
    weight('w', normal([32, 32], 1)),
    constant('shape', 3, [1], [7, 32]),
    node('noise', 'RandomStandardNormal', ['shape'], { dtype: attr.type(1) }),
    node('noisy', 'AddV2', ['x', 'noise']),
    node('y', 'MatMul', ['noisy', 'w']),
  ]);
  const result = await tf.convertModel(model, { action: 'quantize', to: 'int8' });
  expect([result.kept, worst(result) > 35]).toEqual([[], true]);
});

test.each([
  [[0, 255], 1 / 255, 0],
  [[0, 1], 2, -1],
  [[-1, 1], 1, 0],
])('pictures are made up from %o for a first layer that expects that', async (range, gain, offset) => {
  const model = graphDef([
    placeholder('x', [1, 16, 16, 3]),
    constant('gain', 1, [], floats(gain)),
    constant('offset', 1, [], floats(offset)),
    weight('w', normal([3, 3, 3, 8], 1).multiply(0.3)),
    node('scaled', 'Mul', ['x', 'gain']),
    node('centred', 'AddV2', ['scaled', 'offset']),
    node('y', 'Conv2D', ['centred', 'w'], {
      strides: Uint8Array.of(10, 6, 26, 4, 1, 1, 1, 1),
      padding: attr.text('VALID'),
    }),
  ]);
  const { measured } = await tf.convertModel(model, { action: 'quantize', to: 'int8' });
  expect(measured.madeUp).toEqual([`pink noise from ${range.join(' to ')} for "x"`]);
});

test('a model that cannot be run is marked at 8 bits, and refused at fewer', async () => {
  const files = graphDef([
    placeholder('text', [-1], 7),
    weight('table', normal([50, 64], 1)),
    node('ids', 'StringToHashBucketFast', ['text'], { num_buckets: attr.int(50) }),
    node('rows', 'Gather', ['table', 'ids']),
  ]);
  const eight = await tf.convertModel(files, { action: 'quantize', to: 'int8' });
  expect(eight).toMatchObject({ outputs: [], measured: undefined, warnings: [{ kind: 'not-measured' }] });
  await expectRejection(tf.convertModel(files, INT4), 'INVALID_ARGUMENT', 'the calibration option', "minSnr: 'none'");
  expect((await tf.convertModel(files, { ...INT4, minSnr: 'none' })).outputs).toEqual([]);
  const calibration = ['one', 'two', 'three', 'four'];
  expect(worst(await tf.convertModel(files, { ...INT4, calibration }))).toBeGreaterThanOrEqual(20);
});

test.each(Object.keys(models))('%s is shrunk within the floor, or marked', async (id) => {
  const { outputs, measured, warnings, tensors } = await tf.convertModel(models[id].files, {
    action: 'quantize',
    to: 'int8',
  });
  if (!measured) expect(tensors.length === 0 || warnings[0].kind === 'not-measured').toBe(true);
  for (const { error } of outputs) expect(error?.snrDb ?? Infinity).toBeGreaterThanOrEqual(20);
});

test('it shows progress, can be cancelled, and frees what it made', async () => {
  const before = tf.memory().numTensors;
  const fractions = [];
  await tf.convertModel(SAMPLE, { ...INT4, minSnr: 50, onProgress: (fraction) => fractions.push(fraction) });
  expect([fractions, fractions.at(-1)]).toEqual([[...fractions].sort((a, b) => a - b), 1]);
  const controller = new AbortController();
  const onProgress = () => controller.abort(new Error('enough'));
  await expect(tf.convertModel(SAMPLE, { ...INT4, onProgress, signal: controller.signal })).rejects.toThrow('enough');
  expect(tf.memory().numTensors).toBeLessThanOrEqual(before);
});

test('bad calibration is refused', async () => {
  const convert = (options) => tf.convertModel(SAMPLE, { ...INT4, ...options });
  await expectRejection(convert({ calibration: { picture: images } }), 'INVALID_FEED', '"picture"', '"image"');
  await expectRejection(convert({ calibration: images.reshape([-1, 64]) }), 'INVALID_SHAPE', '[497, 64]');
  await expectRejection(convert({ calibration: images.multiply(Number.NaN) }), 'INVALID_VALUE', 'NaN');
  await expectRejection(convert({ minSnr: Number.NaN }), 'INVALID_ARGUMENT', 'decibels');
});

test('the command reports the outputs first, and takes arrays and pictures', () => {
  const png = (i) =>
    encode({ width: 8, height: 8, channels: 1, data: images.index(i).multiply(15).cast('uint8').data() });
  const { run, json, refuses } = workspace({
    'digits.npy': tf.writeNpy(images),
    'digits.npz': tf.writeNpz({ image: images, labels: [1] }),
    ...Object.fromEntries([0, 1, 2, 3].map((i) => [`pictures/${i}.png`, png(i)])),
  });
  const quantize = `quantize ${SAMPLE} out --force --to int4 --block-size 32`;
  expect(run(`${quantize} --min-snr 50`).stdout).toMatch(
    /^output .*\nscores .*top class agrees.*Made up: pink noise.*stayed wider/s,
  );
  expect(run(`compare ${SAMPLE} out`).stdout).toMatch(/scores.*Made up: pink noise/s);
  const [first, second] = ['image=digits.npy', 'digits.npz'].map((file) => json(`${quantize} --calibration ${file}`));
  expect([first.measured.source, first]).toEqual(['calibration', second]);
  expect(run(`${quantize} --calibration pictures`).stdout).toMatch(/2 calibration samples; 2 more.*resized to 8 by 8/s);
  refuses(`${quantize} --calibration out`, 'no .jpg or .png');
  refuses('cast digits.npy small.npy --to float16 --min-snr 30', 'needs a model to run');
});
