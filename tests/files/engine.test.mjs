import * as tf from 'tensorcast';
import { expect, test } from 'vitest';

const w = tf.random.statelessNormal([300, 100], 1);
const bytes = tf.writeSafetensors({ w });
const CAST = { action: 'cast', to: 'bfloat16' };

test('reads and writes a piece at a time, and leaves no tensor behind', async () => {
  const lengths = [];
  const fractions = [];
  const written = new Uint8Array(bytes.length);
  const source = {
    name: 'remote',
    size: bytes.length,
    async read(start, length) {
      lengths.push(length);
      return bytes.slice(start, start + length);
    },
  };
  const createFile = () => ({
    async write(piece, position) {
      lengths.push(piece.length);
      written.set(piece, position);
    },
  });
  const { numTensors } = tf.memory();
  const onProgress = (fraction) => fractions.push(fraction);
  const { outputBytes, files } = await tf.convertWeights(source, { ...CAST, pieceSize: 2000, createFile, onProgress });
  expect(tf.memory().numTensors).toBe(numTensors);
  expect(Math.max(...lengths)).toBe(8000);
  expect([fractions.length, fractions.at(-1), files]).toEqual([15, 1, []]);
  expect(written.slice(0, outputBytes)).toEqual(tf.writeSafetensors({ w: tf.cast(w, 'bfloat16') }));
});

test('takes Files, and gives Files that the other functions take', async () => {
  const input = new File([tf.writeNpy(w)], 'w.npy');
  const { files, error } = await tf.convertWeights(input, { ...CAST, output: 'small.npz' });
  expect(files.map(({ name }) => name)).toEqual(['small.npz']);
  const options = { inputDtype: 'bfloat16' };
  expect((await tf.inspectWeights(files, options)).tensors).toEqual([
    { name: 'w', dtype: 'bfloat16', shape: [300, 100], bytes: 60_000 },
  ]);
  expect((await tf.compareWeights(input, files, options)).error).toEqual(error);
});

test('a signal ends the work', async () => {
  const controller = new AbortController();
  const options = { ...CAST, pieceSize: 100, signal: controller.signal, onProgress: () => controller.abort() };
  await expect(tf.convertWeights(bytes, options)).rejects.toMatchObject({ name: 'AbortError' });
});

test.each([
  [/action must be/, bytes, { to: 'int8' }],
  [/the to option must be one of/, bytes, { action: 'quantize', to: 'float16' }],
  [/unknown option 'axis'/, bytes, { ...CAST, axis: 0 }],
  [/pieceSize must be from 1/, bytes, { ...CAST, pieceSize: 0 }],
  [/include must be a list/, bytes, { ...CAST, include: 'w' }],
  [/\{ rounding: 'stochastic' \}/, bytes, { ...CAST, seed: 1 }],
  [/openAsBlob/, 'model.safetensors', CAST],
])('refuses: %s', async (message, source, options) => {
  await expect(tf.convertWeights(source, options)).rejects.toMatchObject({
    name: 'TensorcastError',
    message: expect.stringMatching(message),
  });
});
