// Files that are made to exhaust or confuse the importer.
import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { expectRefusal } from '../js/support.mjs';
import { attr, call, constant, floats, func, graphDef, input, message, node } from './proto.mjs';
import { edited, expectRejection, models } from './support.mjs';

const x = input('x');
const range = (count) => [...Array(count).keys()];
const calling = (name, functions) => graphDef([x, call('y', name, ['x'])], functions);
const enter = (name, source) => node(name, 'Enter', [source], { frame_name: attr.text(name) });

function nestedFunctions(depth, callsInEach) {
  const body = (i) => range(callsInEach).map((k) => call(`c${k}`, `f${i + 1}`, [k ? `c${k - 1}:output:0` : 'x']));
  const callers = range(depth).map((i) => func(`f${i}`, body(i), `c${callsInEach - 1}:output:0`));
  return calling('f0', [...callers, func(`f${depth}`, [], 'x')]);
}

test.each([
  [
    'a cycle',
    graphDef([node('a', 'Neg', ['b']), node('b', 'Neg', ['a']), node('y', 'Neg', ['a'])]),
    'INVALID_GRAPH',
    'cycle',
  ],
  [
    'a cycle of control edges',
    graphDef([x, node('a', 'NoOp', ['^a']), node('y', 'Neg', ['x', '^a'])]),
    'INVALID_GRAPH',
    'cycle',
  ],
  ['a cycle with no way out', graphDef([x, node('y', 'Neg', ['y'])]), 'INVALID_GRAPH', 'cycle'],
  ['a dangling name', graphDef([node('y', 'Neg', ['absent'])]), 'INVALID_GRAPH', 'no node "absent", which "y" needs'],
  ['an output past the last', graphDef([x, node('y', 'Neg', ['x:1'])]), 'INVALID_GRAPH', 'no output "x:1"'],
  ['a repeated name', graphDef([x, x]), 'INVALID_GRAPH', 'two nodes'],
  ['too few inputs', graphDef([x, node('y', 'Add', ['x'])]), 'INVALID_GRAPH', 'node "y" (Add): it has 1 inputs, not 2'],
  ['a missing attribute', graphDef([x, node('y', 'Cast', ['x'])]), 'INVALID_GRAPH', '"DstT" is missing'],
  [
    'an attribute of another kind',
    graphDef([x, node('y', 'Cast', ['x'], { DstT: attr.text('int') })]),
    'INVALID_GRAPH',
    'wrong kind',
  ],
  [
    'a dtype from a newer TensorFlow',
    graphDef([input('x', 31), node('y', 'Neg', ['x'])]),
    'INVALID_GRAPH',
    '31 is not a supported dtype',
  ],
  ['a missing function', calling('absent', []), 'INVALID_GRAPH', '"absent"'],
  ['recursion', calling('f', [func('f', [call('c', 'f', ['x'])], 'c:output:0')]), 'INVALID_GRAPH', 'calls itself'],
  ['functions 5,000 deep', nestedFunctions(5000, 1), 'LIMIT_EXCEEDED', 'nested functions'],
  ['functions that inline to 2^60 nodes', nestedFunctions(60, 2), 'LIMIT_EXCEEDED', 'inlined'],
  [
    'loops 500 deep',
    graphDef([input('e0'), ...range(500).map((i) => enter(`e${i + 1}`, `e${i}`))]),
    'LIMIT_EXCEEDED',
    'nested loops',
  ],
  ['an Exit with no loop', graphDef([x, node('y', 'Exit', ['x'])]), 'INVALID_GRAPH', 'malformed'],
  [
    'a constant of 2^31 elements',
    graphDef([constant('y', 1, [2 ** 31], floats(1))]),
    'LIMIT_EXCEEDED',
    'repeated values',
  ],
  [
    'many large constants',
    graphDef(range(9).map((i) => constant(`c${i}`, 1, [2 ** 24]))),
    'LIMIT_EXCEEDED',
    'repeated values',
  ],
  [
    'a long string, repeated',
    graphDef([constant('y', 7, [2 ** 20], [8, 'a'.repeat(9999)])]),
    'LIMIT_EXCEEDED',
    'repeated values',
  ],
  ['a constant with too few bytes', graphDef([constant('y', 1, [9], [4, 'abcd'])]), 'INVALID_FILE', 'has 4 bytes'],
  [
    'a billionth output',
    graphDef([node('a', 'Mystery'), node('y', 'Neg', ['a:1000000000'])]),
    'LIMIT_EXCEEDED',
    'outputs',
  ],
  ['a name of 5,000 characters', graphDef([input('x'.repeat(5000))]), 'LIMIT_EXCEEDED', 'name'],
  ['600,000 nodes', Buffer.alloc(600_000 * 8, message([1, node('a', 'b')])), 'LIMIT_EXCEEDED', 'nodes'],
])('%s is refused', async (_, bytes, code, text) => {
  expectRefusal(() => tf.importGraphDef(bytes), code, text);
  await expectRejection(tf.loadModel(bytes), code, text);
});

test('functions 90 deep, and attributes nested 2,000 deep, are no trouble', async () => {
  expect((await tf.loadModel(nestedFunctions(90, 1))).run(5).y.item()).toBe(5);
  let nested = attr.int(1);
  for (let i = 0; i < 2000; i++) nested = message([10, message([1, 'f'], [2, message([1, 'a'], [2, nested])])]);
  expect((await tf.loadModel(graphDef([x, node('y', 'Neg', ['x'], { unread: nested })]))).run(5).y.item()).toBe(-5);
});

test('a node with thousands of outputs that each wait for thousands of checks stays small', () => {
  const checks = range(3000).map((i) => node(`c${i}`, 'CheckNumerics', ['x'], { message: attr.text('') }));
  const wide = node('y', 'IdentityN', [...Array(3000).fill('x'), ...range(3000).map((i) => `^c${i}`)]);
  const session = new tf.Session(tf.importGraphDef(graphDef([x, ...checks, wide])));
  expect(session.run('y:2999', { x: 4 }).item()).toBe(4);
  expectRefusal(() => session.run('y:2999', { x: Number.NaN }), 'INVALID_VALUE', 'NaN');
});

test('no op opens a file that is not an asset', async () => {
  const table = node('table', 'HashTableV2', [], { key_dtype: attr.type(7), value_dtype: attr.type(9) });
  const columns = { key_index: attr.int(-2), value_index: attr.int(-1) };
  const nodes = [
    table,
    constant('path', 7, [], [8, 'package.json']),
    node('fill', 'InitializeTableFromTextFileV2', ['table', 'path'], columns),
    constant('default', 9, []),
    node('y', 'LookupTableFindV2', ['table', 'path', 'default']),
    node('z', 'ReadFile', ['path']),
  ];
  await expectRejection(
    tf.loadModel(graphDef(nodes)),
    'UNSUPPORTED_OP',
    'ReadFile',
    'InitializeTableFromTextFileV2 (a file that is not an asset',
  );
});

test('a manifest cannot make a small model large', async () => {
  const { files } = models['tfjs/float32'];
  const withManifest = (edit) => tf.loadModel(edited(files, (json) => edit(json.weightsManifest[0])));
  await expectRejection(
    withManifest(({ paths }) => paths.push(paths[0])),
    'INVALID_FILE',
    'twice',
  );
  await expectRejection(
    withManifest(({ paths }) => paths.push(...range(10_000).map(String))),
    'LIMIT_EXCEEDED',
    'shards',
  );
  await expectRejection(
    withManifest(({ weights }) => weights.push({ name: 'w', dtype: 'string', shape: [2 ** 40] })),
    'INVALID_FILE',
    'truncated',
  );
});
