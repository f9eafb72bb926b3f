// Checkpoint indexes in forms that the generator's TensorFlow does not write.
import { BinaryReader, BinaryWriter } from '@bufbuild/protobuf/wire';
import snappy from 'snappyjs';
import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { changed, expectCalls, expectRejection, models } from './support.mjs';

const INDEX = 'variables/variables.index';
const model = models['keras/attention'];
const original = model.files.get(INDEX);

function maskedCrc32c(bytes) {
  let crc = ~0;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0x82f63b78 : 0);
  }
  return (((~crc >>> 15) | (~crc << 17)) + 0xa282ead8) >>> 0;
}

const varints = (...values) => values.reduce((writer, value) => writer.uint32(value), new BinaryWriter()).finish();

function sealed(block, compression) {
  const stored = Buffer.concat([block, Uint8Array.of(compression)]);
  return Buffer.concat([stored, new BinaryWriter().fixed32(maskedCrc32c(stored)).finish()]);
}

/** The model, with an index that lists one data block `times` times. */
function withBlock(block, compression, times = 1) {
  const handle = varints(0, block.length);
  const rows = Array(times).fill(Buffer.concat([varints(0, 0, handle.length), handle]));
  const index = Buffer.concat([...rows, Uint8Array.of(0, 0, 0, 0, 1, 0, 0, 0)]);
  const footer = Buffer.alloc(48);
  footer.set(varints(0, 0, block.length + 5, index.length));
  footer.set(original.subarray(-8), 40);
  return changed(model.files, { [INDEX]: Buffer.concat([sealed(block, compression), sealed(index, 0), footer]) });
}

/** The only data block ends, with its trailer, where the block of metadata starts. */
const block = original.subarray(0, new BinaryReader(original.subarray(-48)).uint32() - 5);

test('an index whose block is compressed with Snappy is read', async () => {
  const compressed = snappy.compress(block);
  expect(compressed.length).toBeLessThan(block.length);
  expectCalls(await tf.loadModel(withBlock(compressed, 1)), model);
});

test('Snappy is expanded whatever its literals and copies are', async () => {
  // A row that is not text makes long literals, and one of zeros makes overlapping copies.
  const filler = Uint8Array.from({ length: 70_000 }, (_, i) => (i < 900 ? Math.imul(i * i, 0x9e3779b1) >>> 24 : 0));
  const value = new BinaryWriter().tag(15, 2).bytes(filler).finish();
  const padded = Buffer.concat([varints(0, 1, value.length), Buffer.from('!'), value, block]);
  expectCalls(await tf.loadModel(withBlock(snappy.compress(padded), 1)), model);
});

test.each([
  ['copies from before its start', () => withBlock(Uint8Array.of(4, 1, 1), 1)],
  ['ends inside a literal', () => withBlock(Uint8Array.of(4, 12, 0), 1)],
  [
    'has a literal whose length is negative in 32 bits',
    () => withBlock(Uint8Array.of(4, 252, 250, 255, 255, 255, 0), 1),
  ],
  ['claims to expand to 4 GB', () => withBlock(Buffer.concat([varints(2 ** 32 - 1), block]), 1)],
  ['has an unknown compression', () => withBlock(block, 2)],
  ['is listed twice', () => withBlock(block, 0, 2)],
  ['has a key longer than itself', () => withBlock(Buffer.concat([varints(0, 2 ** 31, 0), block]), 0)],
])('a block that %s is refused, though its checksum is right', (_, files) =>
  expectRejection(tf.loadModel(files()), 'INVALID_FILE', INDEX, 'damaged'),
);

test('damage under a right checksum is loaded or refused', async () => {
  for (let at = 0; at < block.length; at += 47) {
    const damaged = block.map((byte, i) => (i === at ? byte ^ (1 << (at % 8)) : byte));
    const outcome = await tf.loadModel(withBlock(damaged, 0)).catch((error) => error);
    if (outcome instanceof tf.Model) outcome.dispose();
    else expect(outcome).toBeInstanceOf(tf.TensorcastError);
  }
});

test('the generated models have several shards, and partitioned variables', () => {
  expect([...models['module/sharded'].files.keys()].filter((name) => name.includes('.data-')).length).toBeGreaterThan(
    1,
  );
  expect(Buffer.from(models['session/embedding'].files.get('saved_model.pb')).includes('200 2 100,100:0,2')).toBe(true);
});
