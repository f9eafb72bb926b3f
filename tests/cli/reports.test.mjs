import { readFileSync } from 'node:fs';
import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { sample } from '../files/support.mjs';
import { normal, workspace } from './support.mjs';

test('has help and a version', () => {
  const { run } = workspace();
  const { version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url)));
  expect(run('--version').stdout).toBe(`${version}\n`);
  expect(run('--help').stdout).toMatch(/inspect.*cast.*quantize.*dequantize.*compare/s);
  expect(run('quantize --help').stdout).toMatch(/--block-size/);
});

test('inspect lists any format, whatever the file is called', () => {
  const { run, json } = workspace({ model: sample('digits-mlp.safetensors'), digits: sample('digits-test.npz') });
  const { stdout } = run('inspect model');
  expect(stdout).toMatch(/^hidden.kernel +\[64, 128\] +float32 +32.8 kB$/m);
  expect(stdout).toMatch(/4 tensors, 9,610 values.*trained_with: tensorflow 2.19.1/s);
  expect(json('inspect digits --exclude l*')).toEqual({
    file: 'digits',
    format: 'npz',
    bytes: 32086,
    metadata: {},
    tensors: [{ name: 'pixels', dtype: 'uint8', shape: [497, 64], bytes: 31808 }],
  });
});

test('a file’s text cannot steer the terminal', () => {
  const name = 'a\x1b[2J\x9b\u202e\nb';
  const { run, json } = workspace({ 'in.safetensors': tf.writeSafetensors({ [name]: [1e9, 0.5] }, { [name]: name }) });
  const cast = 'cast in.safetensors out.safetensors --to float16 -f';
  for (const line of [
    'inspect in.safetensors',
    'inspect in.safetensors --json',
    cast,
    'compare in.safetensors out.safetensors',
  ]) {
    const { stdout, stderr } = run(line);
    expect(stdout).toContain('a\\u001b[2J\\u009b\\u202e');
    expect(stdout + stderr).toMatch(/^[ -~→\n]*$/);
  }
  expect(json('inspect in.safetensors').tensors[0].name).toBe(name);
});

test('compare measures what the files share, and lists the rest', () => {
  const wave = (im) => tf.constant([{ re: 1, im }], 'complex64');
  const { json, run } = workspace({
    'a.npz': tf.writeNpz({ x: [1.5, 2, NaN], mask: [true], wave: wave(2), grown: [1], old: 1 }),
    'b.safetensors': tf.writeSafetensors({ x: [2, 2, 2], mask: [true], wave: wave(5), grown: [1, 2], added: 1 }),
  });
  const { tensors, skipped, error } = json('compare a.npz b.safetensors');
  expect(tensors.map(({ name, error }) => [name, error.maxAbsError])).toEqual([
    ['x', 0.5],
    ['mask', 0],
    ['wave', 3],
  ]);
  expect(error).toMatchObject({ maxAbsError: 3, meanError: 3.5 / 5, nonFinite: 1 });
  expect(skipped).toEqual([
    { name: 'grown', reason: 'the shapes differ: [1] and [2]' },
    { name: 'old', reason: 'only in a.npz' },
    { name: 'added', reason: 'only in b.safetensors' },
  ]);
  expect(run('compare a.npz b.safetensors').stdout).toMatch(/^mask .* exact$/m);
});

test('compare pairs two .npy files whatever their names', () => {
  const { json, refuses } = workspace({
    'a.npy': tf.writeNpy([1]),
    'b.npy': tf.writeNpy([3]),
    'c.npy': tf.writeNpy([3, 4]),
  });
  expect(json('compare a.npy b.npy').error.meanError).toBe(2);
  refuses('compare a.npy c.npy', /no tensor to compare.*shapes differ/);
});

test.each([
  ['inspect missing.npy', /cannot read missing.npy: no such file/],
  ['inspect empty', /folder has no .safetensors file/],
  ['inspect pointer.safetensors', /Git LFS pointer/],
  ['inspect cut.safetensors', /truncated/],
  ['cast in.npz out.npz', /--to/],
  ['cast in.npz out.npz --to float12', /Choose from .*bfloat16/],
  ['cast in.npz out.pt --to half', /end it with .safetensors/],
  ['cast in.npz out.npy --to half', /one tensor, not 2/],
  ['cast in.npz out.safetensors --to int4', /no int4/],
  ['cast in.npz missing/out.npz --to half', /cannot write missing\/out.npz: no such file/],
  ['cast in.npz out.npz --to half --seed 1', /--rounding stochastic/],
  ['cast in.npz out.npz --to half --piece-size 0', /whole number from 1/],
  ['quantize in.npz out.npz --to int8', /only a .safetensors file/],
  ['quantize in.npz out.safetensors --to int8 --axis 2', /"a".*no axis 2/],
  ['quantize in.npz out.safetensors --to float8_e5m2 --zero-point', /integer target/],
  ['quantise in.npz out.safetensors', /Did you mean quantize/],
])('refuses %s', (line, message) => {
  workspace({
    'in.npz': tf.writeNpz({ a: normal([2, 2]), b: 1 }),
    'pointer.safetensors': 'version https://git-lfs.github.com/spec/v1\n',
    'empty/notes.txt': '',
    'cut.safetensors': sample('digits-mlp.safetensors').subarray(0, -1),
  }).refuses(line, message);
});
