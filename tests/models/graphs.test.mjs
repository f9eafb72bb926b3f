import { readFileSync } from 'node:fs';
import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { PAGE, withOpList } from '../../scripts/models/op-list.mjs';
import { expectRefusal } from '../js/support.mjs';
import { attr, call, constant, floats, func, graphDef, input, node } from './proto.mjs';
import { bytesOf, decodeAll, expectOutputs, models, readCases } from './support.mjs';

const cases = ['graphs', 'non-finite'].flatMap(readCases);
const run = (bytes, fetches, feeds) => new tf.Session(tf.importGraphDef(bytes)).run(fetches, feeds);

test.each(cases.map((testCase) => [testCase.id, testCase]))(
  '%s does as TensorFlow does',
  (_, { graph, feeds, want, fetches, tolerance }) => {
    const names = fetches ?? Object.keys(want);
    const evaluate = () => run(bytesOf(graph), Object.fromEntries(names.map((name) => [name, name])), decodeAll(feeds));
    if (want) return tf.tidy(() => expectOutputs(evaluate(), want, tolerance));
    expect(evaluate).toThrow(expect.objectContaining({ code: expect.stringMatching(/^INVALID|^UNINITIALIZED/) }));
  },
);

describe('the supported ops', () => {
  test('are those that the registry was generated for', () => {
    const lines = readFileSync(new URL('../../scripts/models/ops.txt', import.meta.url), 'utf8').split('\n');
    const listed = lines.filter((line) => !line.startsWith('#')).flatMap((line) => line.split(' ').slice(1));
    expect(tf.supportedOps()).toEqual(listed.sort());
  });

  test('are listed in the manual; after a change, run `node scripts/models.mjs docs`', () => {
    const page = readFileSync(PAGE, 'utf8');
    expect(page).toBe(withOpList(page, tf.supportedOps()));
  });

  test('each occur in a generated graph or model', () => {
    const inGraphs = new Set(cases.flatMap(({ ops }) => ops));
    const files = Object.values(models).flatMap(({ files }) => [...files.values()].map((bytes) => Buffer.from(bytes)));
    const inModels = (op) =>
      files.some((file) => file.includes(`"${op}"`) || file.includes(`\x12${String.fromCharCode(op.length)}${op}`));
    expect(tf.supportedOps().filter((op) => !inGraphs.has(op) && !inModels(op))).toEqual([]);
  });
});

describe('an imported graph', () => {
  const bytes = graphDef([
    node('x', 'Placeholder', [], { dtype: attr.type(1), shape: attr.shape([-1, 2]) }),
    constant('axis', 3, [], [7, 1]),
    node('split', 'Split', ['axis', 'x'], { num_split: attr.int(2) }),
    constant('scale', 1, [], floats(10)),
    node('y', 'Mul', ['split:1', 'scale']),
  ]);

  test('has inferred dtypes and shapes, and takes new ops', () => {
    const graph = tf.importGraphDef(bytes);
    expect(graph.inputs().map(String)).toEqual(["GraphNode('x', dtype=float32, shape=[null, 2])"]);
    expect(graph.node('split:1').shape).toEqual([null, 1]);
    const sum = tf.add(graph.node('y'), graph.node('split'));
    expect(new tf.Session(graph).run(sum, { x: [[1, 2]] }).toArray()).toEqual([[21]]);
  });

  test('lets any node be fed or fetched', () => {
    expect(run(bytes, 'y', { 'split:1': [[3]], scale: 2 }).toArray()).toEqual([[6]]);
    expect(run(bytes, 'scale:0').item()).toBe(10);
  });

  test('can be fed past an op that is not supported', () => {
    const decoding = graphDef([
      input('file', 7),
      node('pixels', 'DecodeGif', ['file']),
      node('floats', 'Cast', ['pixels'], { SrcT: attr.type(4), DstT: attr.type(1) }),
      node('y', 'Neg', ['floats']),
    ]);
    expectRefusal(() => run(decoding, 'y', { file: '' }), 'UNSUPPORTED_OP', 'DecodeGif');
    expect(run(decoding, 'y', { pixels: Uint8Array.of(3) }).toArray()).toEqual([-3]);
    expect(run(decoding, 'y', { floats: [4] }).toArray()).toEqual([-4]);
  });

  test('keeps state in its session, and does not let a loop be looked into', () => {
    const counter = tf.importGraphDef(
      graphDef([
        node('count', 'VariableV2', [], { dtype: attr.type(1), shape: attr.shape([]) }),
        constant('one', 1, [], floats(1)),
        node('set', 'Assign', ['count', 'one']),
        node('init', 'NoOp', ['^set']),
        node('count/read', 'Identity', ['count']),
        node('step', 'AssignAdd', ['count', 'one']),
      ]),
    );
    const session = new tf.Session(counter);
    expectRefusal(() => session.run('step'), 'UNINITIALIZED_VARIABLE', 'count');
    expect(session.run('count/read', { count: 8 }).item()).toBe(8);
    expect(session.run('init')).toBeUndefined();
    expect([session.run('step').item(), session.run('step').item(), session.run('count').item()]).toEqual([2, 3, 3]);
    const loop = tf.importGraphDef(models['frozen/recurrence'].files.get('graph.pb'));
    expectRefusal(() => new tf.Session(loop).run('scan/while/Tanh'), 'INVALID_GRAPH', 'inside a loop');
  });

  test('repeats the last value of a constant, and takes no values as zeros', () => {
    const constants = graphDef([
      constant('tail', 1, [4], floats(1, 2)),
      constant('none', 9, [2]),
      constant('halves', 19, [2], [13, 0x3c00]),
      constant('brains', 14, [1], [13, 0xc000]),
      constant('words', 7, [3], [8, 'a'], [8, 'b']),
      constant('large', 6, [5000], [7, -3]),
    ]);
    const values = run(constants, ['tail', 'none', 'halves', 'brains', 'words', 'large']).map((x) => x.toArray());
    expect(values).toEqual([[1, 2, 2, 2], [0n, 0n], [1, 1], [-2], ['a', 'b', 'b'], Array(5000).fill(-3)]);
  });

  test('may call a function by its name', () => {
    const negate = func('negate', [node('n', 'Neg', ['x'])], 'n:y:0');
    const twice = func('twice', [node('a', 'negate', ['x']), call('b', 'negate', ['a:y:0'])], 'b:output:0');
    const both = run(
      graphDef([input('x'), node('a', 'negate', ['x']), node('b', 'twice', ['x'])], [negate, twice]),
      ['a', 'b'],
      { x: 3 },
    );
    expect(both.map((x) => x.item())).toEqual([-3, 3]);
  });

  test('may be 12,000 nodes deep, in any order', () => {
    const chain = Array.from({ length: 12_000 }, (_, i) => node(`n${i + 1}`, 'Neg', [`n${i}`]));
    expect(run(graphDef([...chain.reverse(), input('n0')]), 'n12000', { n0: 7 }).item()).toBe(7);
  });
});
