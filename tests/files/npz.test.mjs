import { unzipSync, zipSync } from 'fflate';
import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { expectRefusal, npyFile } from './support.mjs';

const npy = tf.writeNpy([1, 2, 3]);
const DIRECTORY_ENTRY = 'PK\x01\x02';

/** A one-member archive with a field of its directory entry changed. */
function withField(offset, width, value) {
  const file = Buffer.from(zipSync({ 'a.npy': npy }));
  file.writeUIntLE(value, file.indexOf(DIRECTORY_ENTRY) + offset, width);
  return file;
}

test.each([false, true])('another zip reader opens what we write (compress: %s)', (compress) => {
  expect(unzipSync(tf.writeNpz({ 'größe/0': [1, 2, 3] }, { compress }))).toEqual({ 'größe/0.npy': npy });
});

test('holds more arrays than a plain zip can count', () => {
  const one = tf.constant(1);
  const file = tf.writeNpz(new Map(Array.from({ length: 65_537 }, (_, i) => [`${i}`, one])));
  expect(tf.tidy(() => tf.readNpz(file).size)).toBe(65_537);
});

test('skips folders and what macOS adds, and allows an archive comment', () => {
  const junk = new Uint8Array(4);
  const file = Buffer.from(zipSync({ arrays: { 'a.npy': npy, '.DS_Store': junk }, '__MACOSX/arrays/._a.npy': junk }));
  file.writeUInt16LE(5, file.length - 2);
  expect([...tf.readNpz(Buffer.concat([file, Buffer.from('hello')])).keys()]).toEqual(['arrays/a']);
});

test('a bad member is named, and the ones before it are freed', () => {
  expectRefusal(
    () => tf.readNpz(zipSync({ 'a.npy': npy, 'notes.txt': Buffer.from('trained on Tuesday') })),
    /"notes.txt".*text/,
  );
});

test.each([
  [/encrypted/, 8, 2, 1],
  [/method 14/, 10, 2, 14],
  [/checksum/, 16, 4, 0],
  [/claims 2000000000 bytes/, 24, 4, 2e9],
  [/compressed data is damaged/, 24, 4, npy.length + 1],
  [/header is damaged/, 42, 4, 1],
  [/header is damaged/, 46, 1, 'b'.charCodeAt(0)],
])('refuses a changed directory entry: %s', (message, offset, width, value) => {
  expectRefusal(() => tf.readNpz(withField(offset, width, value)), message);
});

test.each([
  ['plain', zipSync({ 'a.npy': npy }), 'PK\x05\x06', 10, 6],
  ['ZIP64', tf.writeNpz({ a: 1 }), 'PK\x06\x06', 32, 16],
])('does not read a %s archive whose count and size were zeroed as empty', (_, bytes, record, offset, width) => {
  const file = Buffer.from(bytes);
  const at = file.indexOf(record) + offset;
  expectRefusal(() => tf.readNpz(file.fill(0, at, at + width)), /directory is damaged/);
});

test('bounds what an archive expands to', () => {
  const file = tf.writeNpz({ zeros: tf.zeros([1e6]) }, { compress: true });
  expect(tf.readNpz(file).get('zeros').size).toBe(1e6);
  expectRefusal(() => tf.readNpz(file, { maxBytes: 4e6 }), /4000128 bytes.*maxBytes/, 'LIMIT_EXCEEDED');

  const padded = zipSync({ 'a.npy': Buffer.concat([npy, Buffer.alloc(4e6)]) });
  expectRefusal(() => tf.readNpz(padded), /expands to 4000140 bytes, but its header describes 140/);

  const claiming = Buffer.from(zipSync({ 'a.npy': [new Uint8Array(3e6), { level: 0 }] }));
  claiming.writeUInt16LE(8, claiming.indexOf(DIRECTORY_ENTRY) + 10);
  claiming.writeUInt32LE(3e9, claiming.indexOf(DIRECTORY_ENTRY) + 24);
  expectRefusal(() => tf.readNpz(claiming), /limit of 2147483648/, 'LIMIT_EXCEEDED');
});

test('refuses members that share their bytes', () => {
  const file = Buffer.from(zipSync({ 'a.npy': npy }, { level: 0 }));
  const start = file.indexOf(DIRECTORY_ENTRY);
  const [entry, end] = [file.subarray(start, -22), file.subarray(-22)];
  end.writeUInt16LE(2, 10);
  end.writeUInt32LE(2 * entry.length, 12);
  expectRefusal(() => tf.readNpz(Buffer.concat([file.subarray(0, start), entry, entry, end])), /cannot hold/);
});

test('refuses names that NumPy would read as others', () => {
  expectRefusal(() => tf.writeNpz({ 'a\0b': 1 }), /NUL/, 'INVALID_ARGUMENT');
  expectRefusal(() => tf.writeNpz({ ['a'.repeat(65_532)]: 1 }), /65535 bytes/, 'INVALID_ARGUMENT');
  expectRefusal(() => tf.writeNpz({ '\ud800': 1 }), /surrogate/, 'INVALID_ARGUMENT');
});

test('refuses a dtype for an array that is not there', () => {
  const file = tf.writeNpz({ a: 1 });
  expectRefusal(
    () => tf.readNpz(file, { dtype: { b: 'bfloat16' } }),
    /"b", which is not in the file/,
    'INVALID_ARGUMENT',
  );
});

test('reads strings, and does not parse the members that are not selected', () => {
  const objects = npyFile("{'descr': '|O', 'fortran_order': False, 'shape': (), }");
  const file = zipSync({ 'w.npy': npy, 'classes.npy': tf.writeNpy(['cat', 'dog']), 'config.npy': objects });
  expectRefusal(() => tf.readNpz(file), /"config".*objects/);
  expect(
    tf
      .readNpz(file, { exclude: ['con*', 'absent'] })
      .get('classes')
      .toArray(),
  ).toEqual(['cat', 'dog']);
  expect([...tf.readNpz(file, { include: ['?', 'c*'], exclude: ['*s*s', '*g'] }).keys()]).toEqual(['w']);
  expectRefusal(() => tf.readNpz(file, { include: ['W'] }), /"W" matches no tensor/, 'INVALID_ARGUMENT');
  expectRefusal(() => tf.readNpz(file, { exclude: 'config' }), /list of patterns/, 'INVALID_ARGUMENT');
});

test('refuses names that are not UTF-8, which could become one name', () => {
  const file = Buffer.from(zipSync({ 'X.npy': npy, 'Y.npy': npy })).toString('latin1');
  const legacy = Buffer.from(file.replaceAll('X.npy', 'é.npy').replaceAll('Y.npy', 'ü.npy'), 'latin1');
  expectRefusal(() => tf.readNpz(legacy), /is not UTF-8/);
});
