import fc from 'fast-check';
import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { loadsOrIsRefused, READERS } from './mutations.mjs';
import { plain } from './support.mjs';

const RUNS = { seed: 5, numRuns: 200 };

/** Any bits of any shape, NaN payloads included. */
function tensors(dtypes) {
  return fc.tuple(fc.constantFrom(...dtypes), fc.array(fc.nat(4), { maxLength: 4 })).chain(([dtype, shape]) => {
    const { bits, bytes } = tf.dtypeInfo(dtype);
    const length = shape.reduce((count, size) => count * size, bytes);
    const max = dtype === 'bool' ? 1 : bits === 4 ? 15 : 255;
    return fc.uint8Array({ minLength: length, maxLength: length, max }).map((data) => tf.fromBytes(data, dtype, shape));
  });
}

const text = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.constantFrom('__proto__', '0', 'a/', '\ufeffa', '../a', '.DS_Store', '__MACOSX/._a'),
);
const named = (values) =>
  fc
    .array(
      fc.tuple(
        text.filter((name) => !name.includes('\0')),
        values,
      ),
      { maxLength: 5 },
    )
    .map((pairs) => new Map(pairs));

test('every dtype round-trips through .npy', () => {
  const property = fc.property(tensors(tf.numericDTypes), (x) => {
    expect(plain(tf.readNpy(tf.writeNpy(x), { dtype: x.dtype }))).toBe(plain(x));
  });
  fc.assert(property, RUNS);
});

test('every dtype and name round-trips through .npz, in order', () => {
  const property = fc.property(named(tensors(tf.numericDTypes)), fc.boolean(), (map, compress) => {
    const dtype = Object.fromEntries([...map].map(([name, x]) => [name, x.dtype]));
    expect([...plain(tf.readNpz(tf.writeNpz(map, { compress }), { dtype }))]).toEqual([...plain(map)]);
  });
  fc.assert(property, RUNS);
});

test('tensors and metadata round-trip through .safetensors, whose bytes do not depend on their order', () => {
  const dtypes = tf.numericDTypes.filter((dtype) => !/^q|int4|b11|complex128/.test(dtype));
  const storable = tensors(dtypes).filter((x) => x.dtype !== 'float4_e2m1fn' || x.size % 2 === 0);
  const property = fc.property(named(storable), named(text), (map, metadata) => {
    const file = tf.writeSafetensors(map, metadata);
    const read = tf.readSafetensors(file);
    expect(plain(read.tensors)).toEqual(plain(map));
    expect(new Map(Object.entries(read.metadata))).toEqual(metadata);
    expect(tf.writeSafetensors(new Map([...map].reverse()), new Map([...metadata].reverse()))).toEqual(file);
  });
  fc.assert(property, RUNS);
});

test.each(READERS)('%s loads or refuses a damaged file', (reader) => {
  const outcomes = new Set();
  fc.assert(
    loadsOrIsRefused(reader, (outcome) => outcomes.add(outcome)),
    { ...RUNS, numRuns: 3000 },
  );
  expect(outcomes).toEqual(new Set(['loaded', 'refused']));
});
