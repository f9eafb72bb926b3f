// The files are those of generator/hdf5_files.py.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { failFor } from '../../dist/modules/formats/failure.js';
import { openHdf5 } from '../../dist/modules/formats/hdf5/reader.js';
import { writeHdf5 } from '../../dist/modules/formats/hdf5/writer.js';

const fail = failFor('test');
const bytesOf = (name) =>
  new Uint8Array(gunzipSync(readFileSync(new URL(`cases/hdf5/${name}.h5.gz`, import.meta.url))));
const open = (name) => openHdf5(bytesOf(name), fail);
const valuesOf = ({ data, dtype, shape }) => tf.fromBytes(data, dtype, shape).toArray();
const counting = (dtype) => tf.cast(tf.reshape(tf.range(0, 105), [5, 7, 3]), dtype);

describe.each(['earliest', 'latest'])('the %s form of HDF5', (name) => {
  test('gives arrays of each dtype and byte order', () => {
    const root = open(name);
    for (const dtype of ['float32', 'float64', 'float16', 'int64', 'uint16', 'bool']) {
      expect(valuesOf(root.get(`types/${dtype}`).read())).toEqual(counting(dtype).toArray());
    }
    expect(valuesOf(root.get('scalar').read())).toBe(2.5);
    expect(root.get('empty').read().shape).toEqual([0, 3]);
    expect(
      root
        .get('words')
        .read()
        .data.map((bytes) => Buffer.from(bytes).toString()),
    ).toEqual(['naïve', '']);
  });

  test('lists large groups, and gives text attributes', () => {
    const root = open(name);
    expect(root.get('many').names.sort()).toEqual(Array.from({ length: 700 }, (_, i) => `é${i}`).sort());
    expect(['text11', 'fixed', 'none', 'absent'].map((key) => root.texts(key))).toEqual([
      ['value 11'],
      ['a', 'bcd'],
      [],
      undefined,
    ]);
    expect(root.texts('long')).toEqual(['x'.repeat(20_000)]);
    expect(root.get('types/absent/deeper')).toBeUndefined();
  });
});

test('compressed chunks are put together', () => {
  expect(valuesOf(open('chunked').get('values').read())).toEqual(counting('float32').toArray());
});

test.each(['external_link', 'external_storage', 'virtual'])('%s is never followed', (name) => {
  expect(() => open(name).get('values').read()).toThrow(/another file.*never followed/);
});

test('an array that would expand to terabytes is refused, and so is a file cut short', () => {
  expect(() => open('huge').get('values').read()).toThrow(expect.objectContaining({ code: 'LIMIT_EXCEEDED' }));
  expect(() => openHdf5(bytesOf('chunked').subarray(0, 2000), fail)).toThrow(/truncated: it has 2000 of its/);
});

test('what is written is read back', () => {
  const dtypes = ['float32', 'float64', 'float16', 'bfloat16', 'int64', 'uint32'];
  const arrays = dtypes.map((dtype) => [dtype, { dtype, shape: [5, 7, 3], data: counting(dtype).bytes() }]);
  const root = openHdf5(writeHdf5(new Map([['größe', new Map(arrays)]]), fail), fail);
  for (const [name, array] of arrays) expect(root.get(`größe/${name}`).read()).toEqual(array);
  expect(root.get('größe/bfloat16').texts('dtype')).toEqual(['bfloat16']);
});
