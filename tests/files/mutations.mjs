// Damaged files, for the quick test beside this file and for the longer scripts/fuzz.mjs.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import * as tf from 'tensorcast';

export const READ = { readNpy: tf.readNpy, readNpz: tf.readNpz, readSafetensors: tf.readSafetensors };
export const READERS = /** @type {Reader[]} */ (Object.keys(READ));

/** @typedef {keyof typeof READ} Reader */
/** @typedef {(file: Buffer) => Buffer} Mutation */

/** Words that get past the first checks of a header. */
const WORDS = [
  ...[
    '0',
    '-1',
    '1.5',
    '1e400',
    '2147483648',
    '4294967296',
    '9007199254740991',
    '99999999999999999999',
    '1,'.repeat(40),
  ],
  ...['True', 'null', '[]', '{}', '()', '""', "'", ',', '__proto__', 'constructor', '__metadata__'],
  ...['b1', 'c16', 'V2', 'f1', 'O', 'F4', 'F6_E2M3', 'F8_E8M0', 'BOOL', 'U8', 'I64', 'descr', 'shape'],
];

/** @param {Uint8Array} file @param {(text: string) => string} change */
const asText = (file, change) => Buffer.from(change(Buffer.from(file).toString('latin1')), 'latin1');

/** @returns {Record<Reader, Uint8Array[]>} */
function originals() {
  return tf.tidy(() => {
    const matrix = tf.reshape(tf.range(0, 24, 1, 'float32'), [2, 3, 4]);
    const tensors = { matrix, flags: [true, false], größe: 7n, empty: tf.zeros([0, 3]) };
    const npy = Object.values(tensors).map((x) => tf.writeNpy(x));
    const reversed = npy.map((file) => asText(file, (text) => text.replace('False', 'True ').replace("'<", "'>")));
    const narrow = { four: tf.cast(matrix, 'float4_e2m1fn'), half: tf.cast(matrix, 'bfloat16') };
    return {
      readNpy: [...npy, ...reversed],
      readNpz: [tf.writeNpz(tensors), tf.writeNpz(tensors, { compress: true }), plainZip(npy[0], reversed[0])],
      readSafetensors: [
        tf.writeSafetensors({ ...tensors, ...narrow }, { format: 'pt' }),
        tf.writeSafetensors({ empty: tensors.empty }),
      ],
    };
  });
}

/** An archive without ZIP64. @param {Uint8Array} first @param {Uint8Array} second */
const plainZip = (first, second) =>
  zipSync({ 'a.npy': first, 'b.npy': [second, { level: 0 }] }, { mtime: '2000-01-01' });

/** Positions are taken modulo the file's length. Plain `nat` would favour small ones. */
const position = fc.noBias(fc.nat());

/** @param {Buffer} file @param {number} at @param {number} removed @param {ArrayLike<number>} inserted */
function splice(file, at, removed, inserted) {
  const start = at % (file.length + 1);
  return Buffer.concat([file.subarray(0, start), Uint8Array.from(inserted), file.subarray(start + removed)]);
}

/** Replaces a word of a header, and mends the header's length so that the parser sees it. @param {Buffer} file @param {number} at @param {string} word */
function replaceWord(file, at, word) {
  const words = [...file.toString('latin1').matchAll(/\w+/g)];
  if (words.length === 0 || file.length < 10) return file;
  const { index, 0: old } = words[at % words.length];
  const changed = splice(file, index, old.length, Buffer.from(word));
  const lengthAt = file[0] === 0x93 ? 8 : 0;
  if (index > 9) changed.writeUInt16LE((file.readUInt16LE(lengthAt) + word.length - old.length) & 0xffff, lengthAt);
  return changed;
}

/** @type {fc.Arbitrary<Mutation>} */
const mutation = fc.oneof(
  fc.tuple(position, fc.nat(7)).map(
    ([at, bit]) =>
      (/** @type {Buffer} */ file) =>
        splice(file, at, 1, [file[at % (file.length + 1)] ^ (1 << bit)]),
  ),
  fc.tuple(position, fc.constantFrom(1, 2, 4, 8), fc.constantFrom(0, 0x7f, 0xff)).map(
    ([at, width, byte]) =>
      (/** @type {Buffer} */ file) =>
        splice(file, at, width, Buffer.alloc(width, byte)),
  ),
  fc.tuple(position, fc.nat(8), fc.uint8Array({ maxLength: 8 })).map(
    ([at, removed, bytes]) =>
      (/** @type {Buffer} */ file) =>
        splice(file, at, removed, bytes),
  ),
  position.map((at) => (/** @type {Buffer} */ file) => splice(file, at, file.length, [])),
  {
    weight: 3,
    arbitrary: fc.tuple(position, fc.constantFrom(...WORDS)).map(
      ([at, word]) =>
        (/** @type {Buffer} */ file) =>
          replaceWord(file, at, word),
    ),
  },
);

/** Everything that a reader gives, as plain data. @param {Reader} reader @param {Uint8Array} file */
function contents(reader, file) {
  const read = READ[reader](file);
  const tensors = read instanceof tf.Tensor ? new Map([['', read]]) : read instanceof Map ? read : read.tensors;
  return [...tensors].map(([name, tensor]) => {
    const plain = [name, tensor.dtype, tensor.shape, tensor.data()];
    tensor.dispose();
    return plain;
  });
}

/**
 * A damaged file loads, or is refused in the reader's name, and no tensor is left behind.
 * An .npz file has checksums, so one that loads has its original contents.
 * @param {Reader} reader @param {(outcome: 'loaded' | 'refused', milliseconds: number) => void} record
 */
export function loadsOrIsRefused(reader, record) {
  const files = originals();
  const damage = (/** @type {Uint8Array[]} */ choices) =>
    fc
      .tuple(fc.constantFrom(...choices), fc.array(mutation, { minLength: 1, maxLength: 3 }))
      .map(([original, mutations]) => ({
        original,
        file: mutations.reduce((/** @type {Buffer} */ file, mutate) => mutate(file), Buffer.from(original)),
      }));
  /** @type {fc.Arbitrary<{ original?: Uint8Array, file: Uint8Array }>[]} */
  const inputs = [damage(files[reader])];
  // Damage done before zipping passes the checksum, and reaches the parser behind it.
  if (reader === 'readNpz')
    inputs.push(damage(files.readNpy).map(({ original, file }) => ({ file: plainZip(original, file) })));

  return fc.property(fc.oneof(...inputs), ({ original, file }) => {
    const before = tf.memory().numTensors;
    const start = performance.now();
    let loaded;
    try {
      loaded = contents(reader, file);
    } catch (error) {
      if (!(error instanceof tf.TensorcastError && error.message.startsWith(`${reader}: `))) throw error;
    }
    record(loaded ? 'loaded' : 'refused', performance.now() - start);
    assert.equal(tf.memory().numTensors, before);
    if (loaded && original && reader === 'readNpz') assert.deepEqual(loaded, contents(reader, original));
  });
}
