import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { unzipSync, zipSync } from 'fflate';
import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { npyFile } from '../files/support.mjs';
import { CLI, normal, workspace } from './support.mjs';

test('names a better axis when the scales take much of the room', () => {
  const { run } = workspace({
    'conv.npy': tf.writeNpy(normal([128, 129, 3])),
    'tall.npy': tf.writeNpy(normal([500, 2])),
  });
  const warnings = (line) => run(`quantize ${line} out.safetensors -f`).stderr;
  expect(warnings('conv.npy --to int4 --block-size 32')).toMatch(/14.7 bits a weight; --axis 0 would take 5.0/);
  expect(warnings('conv.npy --to int4 --block-size 32 --axis 1')).toBe('');
  expect(warnings('conv.npy --to int4 --axis 0')).toBe('');
  expect(warnings('tall.npy --to int8 --axis 0')).toMatch(/24.0 bits a weight; --axis 1/);
  expect(warnings('tall.npy --to int8 --block-size 1')).toMatch(/no smaller than float32/);
});

test.each([
  [0.5, 'int8', true],
  [1e-9, 'float16', true],
  [1e-3, 'float8_e4m3fn', true],
  [25, 'int8', false],
  [0.02, 'float16', false],
  [1, 'float8_e5m2', false],
  [0, 'int8', false],
])('values near %d cast to %s suggest quantize: %s', (size, dtype, warns) => {
  const { run } = workspace({ 'x.npy': tf.writeNpy(tf.multiply(normal([200]), size)) });
  expect(run(`cast x.npy y.npy --to ${dtype}`).stderr).toMatch(warns ? /too small .* dB; quantize/ : /^$/);
});

test('--keep-non-finite keeps a mask, and says so', () => {
  const { json, run } = workspace({ 'in.npz': tf.writeNpz({ mask: [[0.5, -Infinity]], w: normal([2, 2]) }) });
  const line = 'quantize in.npz out.safetensors --to uint16 --keep-non-finite -f';
  expect(json(line).tensors).toMatchObject([{ kept: 'not finite' }, { to: 'uint16' }]);
  expect(run(line).stderr).toMatch(/"mask": the value at \[0, 1\] is -Infinity/);
});

test('members that are not numbers are copied to an .npz file, and left out of others', () => {
  const others = {
    'classes.npy': tf.writeNpy(['cat', 'dog']),
    'config.npy': npyFile("{'descr': '|O', 'fortran_order': False, 'shape': (), }", [0x80, 4]),
    'notes.txt': Buffer.from('hello'),
  };
  const { run, json, read, refuses, tensors } = workspace({
    'in.npz': zipSync({ 'w.npy': tf.writeNpy([0.5]), ...others }),
  });
  expect(json('inspect in.npz').tensors.map(({ dtype }) => dtype)).toEqual(['float32', 'string', 'unknown', 'unknown']);
  refuses('cast in.npz out.npz --to half', /"config".*objects.*--exclude config/);
  const flags = '--to half --exclude config --exclude *.txt';
  expect(run(`cast in.npz out.npz ${flags}`).stderr).toBe('');
  const copied = unzipSync(new Uint8Array(read('out.npz')));
  for (const [name, bytes] of Object.entries(others)) expect([...copied[name]]).toEqual([...bytes]);
  expect(run(`cast in.npz out.safetensors ${flags}`).stderr).toMatch(/"classes": left out.*"config": left out/s);
  expect([...tensors('out.safetensors').keys()]).toEqual(['w']);
});

test('a warning that nobody reads is no failure', async () => {
  const { folder, list } = workspace({ 'x.npy': tf.writeNpy([7e4, 0.5]) });
  const child = spawn(process.execPath, [CLI, 'cast', 'x.npy', 'y.npy', '--to', 'half'], { cwd: folder });
  child.stderr.destroy();
  expect(await once(child, 'exit')).toEqual([0, null]);
  expect(list()).toEqual(['x.npy', 'y.npy']);
});
