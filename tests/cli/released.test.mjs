// released/ holds what release 0.1.0 wrote for each line of commands.json. Never write those files again.
import { readdirSync, readFileSync } from 'node:fs';
import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { workspace } from './support.mjs';

const folder = new URL('released/', import.meta.url);
const files = Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(new URL(name, folder))]));
const commands = Object.entries(JSON.parse(files['commands.json']));

test.each(commands)('%s is written again, byte for byte', (name, line) => {
  const { run, read } = workspace(files);
  run(`${line} new-${name}`);
  expect(read(`new-${name}`)).toEqual(files[name]);
});

test.each(commands.filter(([, line]) => line.startsWith('quantize')))('the library reads and rewrites %s', (name) => {
  const { tensors, metadata } = tf.readQuantized(files[name]);
  const originals = tf.readSafetensors(files['input.safetensors']).tensors;
  const quantized = [...tensors].filter(([, tensor]) => !(tensor instanceof tf.Tensor));
  expect(quantized).not.toEqual([]);
  for (const [key, tensor] of quantized) {
    expect(tf.compare(originals.get(key), tf.dequantize(tensor)).snrDb).toBeGreaterThan(15);
  }
  expect(Buffer.from(tf.writeSafetensors(tensors, metadata))).toEqual(files[name]);
});
