import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { expectRefusal, npyFile, plain, reversedNpyFile } from './support.mjs';

const header = (descr, shape) => `{'descr': '${descr}', 'fortran_order': False, 'shape': ${shape}, }`;

test.each([
  "{u'descr': u'|u1', u'fortran_order': False, u'shape': (2L,)}",
  "{ 'shape' : ( 2 , ) ,\n\t'descr' : 'u1' , 'fortran_order' : True }",
  header('=u1', '(2,)') + ' '.repeat(70_000),
])('reads another writer’s header: %#', (text) => {
  expect(tf.readNpy(npyFile(text, [7, 9])).toArray()).toEqual([7, 9]);
});

test.each([
  [/damaged/, header('|u1', '(-2,)')],
  [/damaged/, header('|u1', '(1.5,)')],
  [/damaged/, header('|u1', '(1 2)')],
  [/damaged/, header('|u1', '(1,,2)')],
  [/damaged/, "{'descr': '|u1', 'shape': (2,)}"],
  [/truncated.*8000000000000000000 bytes/, header('<f8', '(1000000000, 1000000000)')],
  [/'<f16' is not supported/, header('<f16', '()')],
  [/dates/, header('<M8[ns]', '()')],
  [/'constructor' is not supported/, header('constructor', '()')],
])('refuses a header: %s', (message, text) => {
  expectRefusal(() => tf.readNpy(npyFile(text, new Uint8Array(16))), message);
});

test('refuses a header past the limit', () => {
  expectRefusal(() => tf.readNpy(npyFile(header('|u1', '(0,)').padEnd(2 ** 20))), /limit is 1048576/, 'LIMIT_EXCEEDED');
});

test('the dtype option names raw bytes, and never reinterprets a known type', () => {
  const halves = tf.writeNpy(tf.constant([1.5], 'bfloat16'));
  expect(tf.readNpy(halves, { dtype: 14 }).toArray()).toEqual([1.5]);
  expectRefusal(() => tf.readNpy(halves), /\{ dtype: 'bfloat16' \}/, 'INVALID_DTYPE');
  expectRefusal(() => tf.readNpy(halves, { dtype: 'float8_e5m2' }), /another width/, 'INVALID_DTYPE');
  const integers = tf.writeNpy([1]);
  expectRefusal(() => tf.readNpy(integers, { dtype: 'float32' }), /holds int32, not float32/, 'INVALID_DTYPE');
  expectRefusal(() => tf.readNpy(halves, { dType: 'bfloat16' }), /unknown option/, 'INVALID_ARGUMENT');
});

test('reading and writing are eager inside a graph', () => {
  const x = tf.reshape(tf.range(0, 6, 1, 'float32'), [2, 3]);
  const file = reversedNpyFile(x);
  const graph = new tf.Graph();
  const [read, written] = graph.asDefault(() => [tf.readNpy(file), tf.writeNpy([1, 2])]);
  expect(plain(read)).toBe(plain(x));
  expect(tf.readNpy(written).toArray()).toEqual([1, 2]);
  expect(graph.nodes()).toEqual([]);
});

test.each([
  ['<f', 'float32'],
  ['>d', 'float64'],
  ['e', 'float16'],
  ['B', 'uint8'],
  ['b', 'int8'],
  ['?', 'bool'],
  ['|?', 'bool'],
  ['<l', 'int64'],
  ['F', 'complex64'],
  ['float32', 'float32'],
  ['float', 'float64'],
  ['int', 'int64'],
  ['bfloat16', 'bfloat16'],
])('reads the descr %s as NumPy does', (descr, dtype) => {
  expect(tf.readNpy(npyFile(header(descr, '(1,)'), new Uint8Array(8))).dtype).toBe(dtype);
});

test('reads strings in either byte order and memory order, and writes them as NumPy does', () => {
  const points = Buffer.from(Uint32Array.of(97, 0, 0x1f600, 233, 0, 98, 0, 0).buffer);
  const read = (text, data) => tf.readNpy(npyFile(text, data)).toArray();
  expect(read(header('<U2', '(4,)'), points)).toEqual(['a', '😀é', '\0b', '']);
  expect(read(header('>U2', '(2, 2)').replace('False', 'True'), Buffer.from(points).swap32())).toEqual([
    ['a', '\0b'],
    ['😀é', ''],
  ]);
  expect(read(header('|S3', '(2,)'), Buffer.from('é\0cat'))).toEqual(['é', 'cat']);
  const binary = tf.writeNpy(tf.readNpy(npyFile(header('|S2', '(2,)'), [255, 0, 0, 254])));
  expect([...binary.subarray(128)]).toEqual([255, 0, 0, 254]);
  const written = Buffer.from(tf.writeNpy(['a', '😀é', '\0b', '']));
  expect(written.toString('latin1')).toContain(header('<U2', '(4,)'));
  expect(written.subarray(128)).toEqual(points);
  expectRefusal(() => read(header('<U1', '()'), [0, 0, 0, 1]), /not valid UTF-32/);
  expectRefusal(() => read(header('<U0', '(2000000000,)'), []), /no width/, 'LIMIT_EXCEEDED');
});
