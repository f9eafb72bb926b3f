import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { entry, plain, reversedNpyFile, safetensorsFile } from '../files/support.mjs';
import { normal, seedOf, workspace } from './support.mjs';

const weight = normal([6, 37]);
const others = { steps: tf.constant([1n, 2n]), mask: tf.constant([true]), wave: tf.ones([2], 'complex64') };

test('casts the floats, and keeps the other tensors and the metadata', () => {
  const floats = {
    weight,
    scalar: tf.constant(0.1, 'float64'),
    empty: tf.zeros([0, 3]),
    tiny: tf.cast(weight, 'float8_e5m2'),
  };
  const { json, read } = workspace({
    'in.safetensors': tf.writeSafetensors({ ...floats, ...others }, { format: 'pt' }),
  });
  const report = json('cast in.safetensors out.safetensors --to bf16');
  const halves = Object.fromEntries(Object.entries(floats).map(([name, x]) => [name, tf.cast(x, 'bfloat16')]));
  expect(read('out.safetensors')).toEqual(Buffer.from(tf.writeSafetensors({ ...halves, ...others }, { format: 'pt' })));

  const rows = Object.fromEntries(report.tensors.map((row) => [row.name, row]));
  expect(rows.weight).toMatchObject({
    from: 'float32',
    to: 'bfloat16',
    inputBytes: 888,
    outputBytes: 444,
    overflow: 0,
  });
  expect(rows.weight.error).toEqual(tf.compare(weight, halves.weight));
  expect(rows.steps).toMatchObject({ to: 'int64', kept: 'integer' });
  expect(report.outputBytes).toBe(read('out.safetensors').length);
});

test.each(['bfloat16', 'float4_e2m1fn', 'int8'])('a stochastic %s depends only on the seed and the name', (dtype) => {
  const { run, read, tensors } = workspace({
    'ab.npz': tf.writeNpz({ a: weight, b: weight }),
    'ba.npz': tf.writeNpz({ b: weight, a: weight }, { compress: true }),
  });
  run(`cast ab.npz whole.safetensors --to ${dtype} --rounding stochastic --seed -7`);
  run(`cast ba.npz pieces.safetensors --to ${dtype} --rounding stochastic --seed -7 --piece-size 7`);
  expect(read('pieces.safetensors')).toEqual(read('whole.safetensors'));
  const rounded = (name) => tf.stochasticCast(weight, dtype, { seed: seedOf(-7, name) });
  expect(plain(tensors('whole.safetensors'))).toEqual(plain({ a: rounded('a'), b: rounded('b') }));
});

test('counts the values that overflow', () => {
  const { run, read } = workspace({ 'x.npy': tf.writeNpy(Float32Array.of(1, 7e4, -1e9, -Infinity, NaN)) });
  expect(run('cast x.npy a.npy --to float16').stderr).toMatch(
    /"x": 2 values overflowed float16 .* infinite; pass --saturate/,
  );
  expect(run('cast x.npy b.npy --to float8_e4m3fn').stderr).toMatch(/3 values overflowed .*-448 to 448.* NaN/);
  expect(run('cast x.npy c.npy --to float16 --saturate').stderr).toMatch(/overflowed .* nearest limit/);
  expect(tf.readNpy(read('c.npy')).toArray().slice(0, 3)).toEqual([1, 65504, -65504]);
  expect(run('cast x.npy d.npy --to int8').stderr).toMatch(/3 values overflowed[\s\S]*1 NaN became 0/);
  expect(run('cast x.npy e.npy --to bfloat16').stderr).toBe('');
});

test('does not call a tensor exact when all of it overflowed', () => {
  const { run } = workspace({ 'x.npy': tf.writeNpy(Float32Array.of(7e4, 8e4)) });
  expect(run('cast x.npy y.npy --to float16').stdout).toMatch(/^x .* - {2}2 not finite$/m);
});

test('says how to read a dtype that NumPy files cannot name', () => {
  const { run } = workspace({ 'x.npy': tf.writeNpy([0.5]) });
  expect(run('cast x.npy y.npz --to bfloat16').stdout).toContain('.view(ml_dtypes.bfloat16)');
  expect(run('cast x.npy y.safetensors --to bfloat16').stdout).not.toContain('ml_dtypes');
});

test('rounds to the nearest integer', () => {
  const { run, read } = workspace({ 'x.npy': tf.writeNpy([0.5, 1.5, 1.7, -2.7]) });
  run('cast x.npy y.npy --to int16');
  expect(tf.readNpy(read('y.npy')).toArray()).toEqual([0, 2, 2, -3]);
});

test.each([[[7, 5]], [[2, 301]], [[301, 2]], [[3, 4, 1, 5]], [[1100, 3, 2]], [[0, 3]]])(
  'streams Fortran order: %j',
  (shape) => {
    const x = normal(shape);
    const { run, read } = workspace({ 'x.npy': reversedNpyFile(x) });
    for (const pieceSize of [1, 3, 1000]) {
      run(`cast x.npy y.npy --to float64 --piece-size ${pieceSize} --force`);
      expect(plain(tf.readNpy(read('y.npy')))).toBe(plain(tf.cast(x, 'float64')));
    }
  },
);

test('writes .npz as the library does, and says that metadata is lost', () => {
  const { run, read } = workspace({
    'in.safetensors': tf.writeSafetensors({ weight, mask: others.mask }, { format: 'pt' }),
  });
  expect(run('cast in.safetensors out.npz --to float16 --piece-size 50').stderr).toMatch(/no metadata/);
  expect(read('out.npz')).toEqual(Buffer.from(tf.writeNpz({ weight: tf.cast(weight, 'float16'), mask: others.mask })));
});

test('asks for the dtype that NumPy lost', () => {
  const { run, refuses, read } = workspace({ 'x.npy': tf.writeNpy(tf.constant([1.5], 'bfloat16')) });
  refuses('cast x.npy y.npy --to float32', /--input-dtype bfloat16/);
  run('cast x.npy y.npy --to float32 --input-dtype bfloat16');
  expect(tf.readNpy(read('y.npy')).toArray()).toEqual([1.5]);
});

test('copies the dtypes that the library lacks', () => {
  const header = {
    scales: entry('F8_E8M0', [2], 0, 2),
    sixes: entry('F6_E2M3', [4], 2, 5),
    fours: entry('F4', [2], 5, 6),
  };
  const { run, json, read, refuses } = workspace({ 'in.safetensors': safetensorsFile(header, [1, 2, 3, 4, 5, 0x21]) });
  run('cast in.safetensors out.safetensors --to float8_e5m2');
  expect([...read('out.safetensors').subarray(-7)]).toEqual([1, 2, 0x38, 0x3c, 3, 4, 5]);
  expect(json('inspect out.safetensors').tensors.map(({ dtype }) => dtype)).toEqual([
    'F8_E8M0',
    'float8_e5m2',
    'F6_E2M3',
  ]);
  refuses('cast in.safetensors out.npz --to float16', /"scales" is F8_E8M0/);
});

test('patterns choose the tensors to convert', () => {
  const file = tf.writeSafetensors({
    'h[0].w': weight,
    'h[1].w': weight,
    'h[1].b': weight,
    'h[1]xw': weight,
    head: weight,
  });
  const { json, run, refuses } = workspace({ 'in.safetensors': file });
  const { tensors } = json('cast in.safetensors a.safetensors --to half --include h[?].w --include head --exclude *0*');
  expect(tensors.filter(({ kept }) => !kept).map(({ name }) => name)).toEqual(['h[1].w', 'head']);
  expect(run('cast in.safetensors b.safetensors --to half --exclude norm').stderr).toMatch(/"norm" matches no tensor/);
  refuses('cast in.safetensors c.safetensors --to half --include norm', /"norm" matches no tensor/);
});
