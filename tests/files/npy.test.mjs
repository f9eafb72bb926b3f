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
