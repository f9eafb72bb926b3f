import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { entry, expectRefusal, safetensorsFile } from './support.mjs';

test('names and metadata keys are only text', () => {
  const header = `{"__metadata__":{"__proto__":"x"},"__proto__":${JSON.stringify(entry('U8', [], 0, 1))}}`;
  const { tensors, metadata } = tf.readSafetensors(safetensorsFile(header, [7]));
  expect(tensors.get('__proto__').item()).toBe(7);
  expect(Object.entries(metadata)).toEqual([['__proto__', 'x']]);
});

test.each([
  ['a pickle', 0x0280],
  ['gzip', 0x8b1f],
  ['a page', 0x213c],
])('reads a header whose length looks like the start of %s', (_, length) => {
  const header = JSON.stringify({ __metadata__: null, a: entry('U8', [], 0, 1) }).padEnd(length);
  expect(
    tf
      .readSafetensors(safetensorsFile(header, [7]))
      .tensors.get('a')
      .item(),
  ).toBe(7);
});

test('reads and writes a header of 150,000 tensors', () => {
  const one = tf.constant(1);
  const file = tf.writeSafetensors(new Map(Array.from({ length: 150_000 }, (_, i) => [`experts.${i}.weight`, one])));
  expect(tf.tidy(() => tf.readSafetensors(file).tensors.size)).toBe(150_000);
});

test('empty tensors may sit anywhere', () => {
  const header = { a: entry('U8', [2], 0, 2), first: entry('F32', [0, 9], 0, 0), last: entry('F4', [0], 2, 2) };
  expect([...tf.readSafetensors(safetensorsFile(header, [1, 2])).tensors.keys()]).toEqual(['first', 'a', 'last']);
});

test.each([
  [/"b" overlaps/, { a: entry('U8', [3], 0, 3), b: entry('U8', [2], 2, 4) }],
  [/"a" follows a gap/, { a: entry('U8', [3], 1, 4) }],
  [/damaged: its header describes/, { a: entry('U8', [3], 0, 3) }],
  [/truncated/, { a: entry('U8', [1e15], 0, 1e15) }],
  [/"a".*needs 3.5 bytes/, { a: entry('F4', [7], 0, 4) }],
  [/"a".*'F128' is unknown/, { a: entry('F128', [], 0, 4) }],
  [/"a".*'toString' is unknown/, { a: entry('toString', [], 0, 4) }],
  [/"a".*not a list of sizes/, { a: entry('U8', [-2, -2], 0, 4) }],
  [/"a".*unknown/, { a: null }],
  [/__metadata__ must map names to strings/, { __metadata__: { step: 5 }, a: entry('U8', [4], 0, 4) }],
  [/not JSON/, '{"a":'],
])('refuses a header: %s', (message, header) => {
  expectRefusal(() => tf.readSafetensors(safetensorsFile(header, [0, 0, 0, 0])), message);
});

test('a tensor that cannot be loaded is named, and the ones before it are freed', () => {
  const file = safetensorsFile({ a: entry('U8', [1], 0, 1), b: entry('F6_E2M3', [4], 1, 4) }, [0, 0, 0, 0]);
  expectRefusal(() => tf.readSafetensors(file), /^readSafetensors: tensor "b".*F6_E2M3/, 'INVALID_DTYPE');
});

test('the writer refuses what the format cannot hold', () => {
  const [nibbles, odd] = [tf.zeros([2], 'int4'), tf.zeros([3], 'float4_e2m1fn')];
  expectRefusal(() => tf.writeSafetensors({ a: [1], nibbles }), /"nibbles".*no int4/, 'INVALID_DTYPE');
  expectRefusal(() => tf.writeSafetensors({ odd }), /"odd".*odd count/, 'INVALID_SHAPE');
  expectRefusal(() => tf.writeSafetensors({ __metadata__: 1 }), /reserves/, 'INVALID_ARGUMENT');
  expectRefusal(() => tf.writeSafetensors({}, { step: 5 }), /"step" must be a string/, 'INVALID_ARGUMENT');
  for (const notNamed of [odd, [odd], undefined]) {
    expectRefusal(() => tf.writeSafetensors(notNamed), /Map or a plain object/, 'INVALID_ARGUMENT');
  }
});
