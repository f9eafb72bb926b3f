// Weights that are stored narrow stay so in memory, and give what the same weights give when they are widened first.
import * as tf from 'tensorcast';
import * as threads from 'tensorcast/threads';
import { expect, onTestFinished, test } from 'vitest';

const FLOAT = { type: 'DT_FLOAT' };
const placeholder = (name, type, sizes) => ({
  name,
  op: 'Placeholder',
  attr: { dtype: { type }, shape: { shape: { dim: sizes.map((size) => ({ size })) } } },
});
const normal = (shape, seed = 1) => tf.random.statelessNormal(shape, [seed, 2]);

/** A TensorFlow.js graph model whose one constant is called `weights`. */
function modelOf(nodes, values, quantization) {
  const node = [{ name: 'weights', op: 'Const', attr: { dtype: FLOAT } }, ...nodes];
  const weights = [{ name: 'weights', dtype: 'float32', shape: values.shape, quantization }];
  const json = { modelTopology: { node }, weightsManifest: [{ paths: ['weights.bin'], weights }] };
  return new Map([
    ['model.json', Buffer.from(JSON.stringify(json))],
    ['weights.bin', values.bytes()],
  ]);
}

const DENSE = [
  placeholder('x', 'DT_FLOAT', [-1, 1024]),
  { name: 'y', op: 'MatMul', input: ['x', 'weights'], attr: { T: FLOAT } },
];
const LOOKUP = [
  placeholder('x', 'DT_INT32', [-1]),
  { name: 'y', op: 'Gather', input: ['weights', 'x'], attr: { Tparams: FLOAT } },
];
const weights = normal([1024, 512]);

/** The output, and the share of float32's memory that the model takes at most once it has loaded. */
async function runOnce(files, x) {
  const before = tf.memory().numBytes;
  const model = await tf.loadModel(files);
  onTestFinished(() => model.dispose());
  tf.resetPeakMemory();
  const { y } = model.run(x);
  return { y, share: (tf.memory().peakBytes - before) / (4 * weights.size) };
}

async function expectNarrow(model, options, x, mostShare, leastSnr) {
  const { files } = await tf.convertModel(model, { ...options, rounding: 'nearest', minSnr: 'none' });
  const narrow = await runOnce(files, x);
  const wide = await runOnce((await tf.convertModel(files, { action: 'dequantize' })).files, x);
  expect(narrow.share).toBeLessThan(mostShare);
  expect(tf.compare(wide.y, narrow.y).snrDb).toBeGreaterThanOrEqual(leastSnr);
}

const FORMS = [
  [{ action: 'quantize', to: 'int8' }, 0.3],
  [{ action: 'quantize', to: 'uint8' }, 0.3],
  [{ action: 'quantize', to: 'int4' }, 0.18],
  [{ action: 'quantize', to: 'float8_e4m3fn' }, 0.3],
  [{ action: 'cast', to: 'float16' }, 0.53],
  [{ action: 'cast', to: 'bfloat16' }, 0.53],
];

test.for(
  FORMS.flatMap((form) => [
    ['a dense layer', ...form],
    ['an embedding', ...form],
  ]),
)('%s stays narrow after %o', async ([kind, options, most]) => {
  const [nodes, x] = kind === 'an embedding' ? [LOOKUP, tf.constant([1023, 0, 7])] : [DENSE, normal([3, 1024], 2)];
  await expectNarrow(modelOf(nodes, weights), options, x, most, kind === 'an embedding' ? Infinity : 70);
});

test.for([
  ['int8', 0.3],
  ['int4', 0.18],
])("attention's projections stay narrow in %s", async ([to, most]) => {
  const equation = { s: Buffer.from('ab,bcd->acd').toString('base64') };
  const nodes = [
    DENSE[0],
    { name: 'y', op: 'Einsum', input: ['x', 'weights'], attr: { T: FLOAT, N: { i: 2 }, equation } },
  ];
  await expectNarrow(
    modelOf(nodes, tf.reshape(weights, [1024, 8, 64])),
    { action: 'quantize', to },
    normal([3, 1024]),
    most,
    70,
  );
});

test("TensorFlow.js's uint8 weights stay narrow, and their products are float32 ones", async () => {
  const codes = tf.cast(tf.random.statelessUniform(weights.shape, [1, 2], 0, 256), 'uint8');
  const x = normal([5, 1024]);
  const { y, share } = await runOnce(modelOf(DENSE, codes, { dtype: 'uint8', scale: 0.01, min: -1.2 }), x);
  expect(share).toBeLessThan(0.3);
  expect(tf.compare(tf.matmul(x, tf.cast(codes, 'float32').multiply(0.01).add(-1.2)), y).snrDb).toBeGreaterThan(110);
});

test.for([
  ['finite', 0x7bff],
  ['small', 0x4fff],
  ['any', 0x7fff],
])('every %s float16 code is widened exactly', async ([, most]) => {
  const bits = Uint16Array.from({ length: weights.size }, (_, i) => (i % (most + 1)) | (((i >> 15) % 2) << 15));
  const codes = tf.fromBytes(new Uint8Array(bits.buffer), 'float16', weights.shape);
  const { y } = await runOnce(modelOf(LOOKUP, codes, { dtype: 'float16' }), tf.range(1024));
  const expected = tf.cast(codes, 'float32').data();
  expect(y.data().findIndex((value, i) => !Object.is(value, expected[i]))).toBe(-1);
});

test('threads change no bit, even where some rows fall back to float32', async () => {
  const { files } = await tf.convertModel(modelOf(DENSE, weights), {
    action: 'quantize',
    to: 'int8',
    rounding: 'nearest',
    minSnr: 'none',
  });
  const values = normal([70, 1024]).data();
  values[3 * 1024] = 1e7;
  await threads.startThreads(3);
  const [one, three] = await Promise.all(
    [tf, threads].map(async (library) =>
      (await library.loadModel(files)).run(library.constant(values, 'float32', [70, 1024])).y.bytes(),
    ),
  );
  expect(Buffer.compare(one, three)).toBe(0);
});
