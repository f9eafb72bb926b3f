// Checkpoints that transformers and compressed-tensors quantized, with scales beside the weights.
import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { plain } from '../files/support.mjs';
import { normal, workspace } from './support.mjs';

const table = ([rows, columns], value) =>
  Array.from({ length: rows }, (_, row) => Array.from({ length: columns }, (_, column) => value(row, column)));
const code = (row, column) => ((3 * row + column) % 13) - 6;
const codes = (shape, dtype) => tf.cast(table(shape, code), dtype);
const scale = (row, column) => (1 + row + 3 * column) / 64;
const scales = (shape, dtype = 'float32') => tf.constant(table(shape, scale), dtype);

/** Packs each row's unsigned values from the low bits up. */
function pack(rows, bits, dtype) {
  const bytes = rows.flat().flatMap((value, i, all) => (bits === 8 ? value : i % 2 ? [] : value | (all[i + 1] << 4)));
  return tf.fromBytes(Uint8Array.from(bytes), dtype, [
    rows.length,
    bytes.length / rows.length / tf.dtypeInfo(dtype).bytes,
  ]);
}

const FLOAT4 = [0, 0.5, 1, 1.5, 2, 3, 4, 6];
const float4Codes = pack(
  table([3, 64], (row, column) => (row + column) % 16),
  4,
  'uint8',
);
const float4 = (row, column) => ((row + column) & 8 ? -1 : 1) * FLOAT4[(row + column) % 8];
const packedIntegers = (bits) => ({
  weight_packed: pack(
    table([3, 16], (row, column) => code(row, column) + 2 ** (bits - 1)),
    bits,
    'int32',
  ),
  weight_scale: scales([3, 2], 'bfloat16'),
  weight_shape: [3n, 16n],
});

const LAYOUTS = [
  [
    'blocks of 128 that do not divide the shape',
    { weight: codes([192, 260], 'float8_e4m3fn'), weight_scale_inv: scales([2, 3]) },
    table([192, 260], (row, column) => code(row, column) * scale(row >> 7, column >> 7)),
  ],
  [
    'one scale',
    { weight: codes([2, 3], 'float8_e4m3fn'), weight_scale: [0.25] },
    table([2, 3], (row, column) => code(row, column) / 4),
  ],
  [
    'channels with zero points',
    {
      weight: codes([3, 5], 'int8'),
      weight_scale: scales([3, 1], 'float16'),
      weight_zero_point: codes([3, 1], 'int8'),
    },
    table([3, 5], (row, column) => (code(row, column) - code(row, 0)) * scale(row, 0)),
  ],
  [
    'groups',
    { weight: codes([3, 12], 'int8'), weight_scale: scales([3, 4]) },
    table([3, 12], (row, column) => code(row, column) * scale(row, Math.floor(column / 3))),
  ],
  [
    'experts',
    {
      weight: tf.reshape(codes([8, 4], 'float8_e5m2'), [2, 4, 4]),
      weight_scale_inv: tf.reshape(scales([4, 2]), [2, 2, 2]),
    },
    table([8, 4], (row, column) => code(row, column) * scale(row >> 1, column >> 1)),
  ],
  ...[4, 8].map((bits) => [
    `packed int${bits}`,
    packedIntegers(bits),
    table([3, 16], (row, column) => code(row, column) * scale(row, column >> 3)),
  ]),
  [
    'NVFP4',
    { weight_packed: float4Codes, weight_scale: scales([3, 4], 'float8_e4m3fn'), weight_global_scale: [0.5] },
    table([3, 64], (row, column) => float4(row, column) * scale(row, column >> 4) * 2),
  ],
  [
    'MXFP4',
    {
      weight_packed: float4Codes,
      weight_scale: tf.constant(
        table([3, 2], (row, column) => 125 + row + column),
        'uint8',
      ),
    },
    table([3, 64], (row, column) => float4(row, column) * 2 ** (row + (column >> 5) - 2)),
  ],
];

const layer = (parts) => Object.fromEntries(Object.entries(parts).map(([name, x]) => [`l.${name}`, tf.constant(x)]));

test.each(LAYOUTS)('%s: dequantize applies the scales, and cast leaves them alone', (_, parts, expected) => {
  const head = normal([2, 2]);
  const stored = layer({ ...parts, input_scale: 0.1 });
  const { run, json, tensors } = workspace({ 'in.safetensors': tf.writeSafetensors({ ...stored, head }) });
  run('dequantize in.safetensors out.safetensors --to float32 --piece-size 37');
  const restored = tensors('out.safetensors');
  expect([...restored.keys()].sort()).toEqual(['head', 'l.input_scale', 'l.weight']);
  expect([...restored.get('l.weight').data()]).toEqual(expected.flat());
  expect(json('compare in.safetensors out.safetensors')).toMatchObject({ error: { maxAbsError: 0 }, skipped: [] });

  const { stderr } = run('cast in.safetensors cast.safetensors --to float64');
  expect(stderr).toMatch(/another tool quantized.*l.weight_scale.*dequantize/);
  expect(plain(tensors('cast.safetensors'))).toEqual(plain({ ...stored, head: tf.cast(head, 'float64') }));
});

test('finds a scale in another shard, and quantize leaves both alone', () => {
  const { run, tensors } = workspace({
    'in/a.safetensors': tf.writeSafetensors({ w: codes([2, 2], 'float8_e4m3fn'), norm: normal([3]) }),
    'in/b.safetensors': tf.writeSafetensors({ w_scale_inv: [[0.5]] }),
  });
  expect(run('quantize in small --to int8').stderr).toMatch(/another tool/);
  for (const name of ['a', 'b']) {
    expect(plain(tensors(`small/${name}.safetensors`))).toEqual(plain(tensors(`in/${name}.safetensors`)));
  }
  run('dequantize in out');
  expect(tensors('out/a.safetensors').get('w').toArray()).toEqual([
    [-3, -2.5],
    [-1.5, -1],
  ]);
});

test.each([
  { qweight: tf.zeros([2, 8], 'int32'), scales: scales([1, 8], 'float16') },
  { ...packedIntegers(4), weight_g_idx: tf.zeros([16], 'int32') },
  { weight: codes([3, 5], 'float8_e4m3fn'), weight_scale: scales([7, 7]) },
])('a layout that cannot be applied is never guessed at: %#', (parts) => {
  const { run, refuses, read } = workspace({ 'in.safetensors': tf.writeSafetensors(layer(parts)) });
  refuses('dequantize in.safetensors out.safetensors', /layout that is not supported/);
  expect(run('cast in.safetensors out.safetensors --to float64').stderr).toMatch(/only that tool/);
  expect(read('out.safetensors')).toEqual(read('in.safetensors'));
});

test('wide floats are not taken for scaled values', () => {
  const { json } = workspace({ 'in.safetensors': tf.writeSafetensors({ logit: normal([2]), logit_scale: 2.5 }) });
  expect(json('cast in.safetensors out.safetensors --to half').tensors.map(({ to }) => to)).toEqual([
    'float16',
    'float16',
  ]);
});
