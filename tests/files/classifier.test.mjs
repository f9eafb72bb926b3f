import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { plain, sample } from './support.mjs';

const { tensors: model, metadata } = tf.readSafetensors(sample('digits-mlp.safetensors'));

test('the sample classifier gives TensorFlow’s logits', () => {
  const digits = tf.readNpz(sample('digits-test.npz'));
  const dense = (x, layer) => tf.add(tf.matmul(x, model.get(`${layer}.kernel`)), model.get(`${layer}.bias`));
  const logits = dense(tf.relu(dense(tf.divide(digits.get('pixels'), 16), 'hidden')), 'output');
  // The largest logits are near 16, where float32 steps by 2e-6.
  expect(tf.compare(digits.get('logits'), logits).maxAbsError).toBeLessThan(1e-5);
});

test('the samples are written back byte for byte', () => {
  expect(Buffer.from(tf.writeSafetensors(model, metadata))).toEqual(sample('digits-mlp.safetensors'));
  expect(Buffer.from(tf.writeNpy(model.get('hidden.kernel')))).toEqual(sample('hidden-kernel.npy'));
  expect(plain(tf.readNpy(sample('hidden-kernel.npy')))).toBe(plain(model.get('hidden.kernel')));
});

test('the example gets 489 digits right in float32 and int8, and 488 in int4', () => {
  const example = fileURLToPath(new URL('../../examples/quantize-classifier.mjs', import.meta.url));
  const table = execFileSync(process.execPath, [example], { encoding: 'utf8' });
  expect(table).toMatch(/^float32 +none +489\/497 +37888 /m);
  expect(table).toMatch(/^int8 +per column +nearest +489\/497 +10024 /m);
  expect(table).toMatch(/^int4 +per column +nearest +488\/497 +5288 /m);
});
