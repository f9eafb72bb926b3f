// A tensor among JavaScript's own tools: JSON, comparisons, operators, proxies and other realms.
import assert from 'node:assert';
import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { ref } from '@vue/reactivity';
import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { root } from '../../scripts/lib/shell.mjs';

const node = (code, ...flags) =>
  spawnSync(process.execPath, [...flags, '--input-type=module', '-e', code], { cwd: root, encoding: 'utf8' });

describe('JSON', () => {
  test('holds the dtype, the shape and the values', () => {
    expect(JSON.stringify(tf.constant([[1, 2]]))).toBe('{"dtype":"int32","shape":[1,2],"values":[[1,2]]}');
  });

  test.each([
    ['float32', [0.1, -0, Number.NaN, Infinity, -Infinity]],
    ['bfloat16', [[1.5], [2 ** 100]]],
    ['int64', [-(2n ** 63n), 1234567890123456789n]],
    ['uint64', 2n ** 64n - 1n],
    ['bool', [true, false]],
    ['string', ['NaN', '12', 'größe']],
    ['complex64', [{ re: Number.NaN, im: -0 }]],
    ['int4', [[], []]],
  ])('gives back %s unchanged', (dtype, values) => {
    const tensor = tf.constant(values, dtype);
    const back = tf.fromJSON(JSON.parse(JSON.stringify(tensor)));
    expect([back.dtype, back.shape, back.toArray()]).toEqual([dtype, tensor.shape, tensor.toArray()]);
  });

  test('keeps the sizes after an empty axis', () => {
    expect(tf.fromJSON(tf.zeros([0, 3]).toJSON()).shape).toEqual([0, 3]);
  });

  test('digits in a string are a 64-bit integer, if it fits', () => {
    expect(tf.constant(['1234567890123456789', '-1'], 'int64').toArray()).toEqual([1234567890123456789n, -1n]);
    expect(() => tf.constant('9223372036854775808', 'int64')).toThrow('does not fit int64');
    expect(() => tf.constant('1e3', 'int64')).toThrow('does not fit int64');
  });
});

describe('a deep comparison', () => {
  const base = () => tf.constant([1, 2]);

  test.each([
    ['values', tf.constant([1, 3])],
    ['dtypes', tf.constant([1, 2], 'qint32')],
    ['shapes', tf.constant([[1, 2]])],
  ])('tells %s apart', (_, other) => {
    expect(() => assert.deepStrictEqual(base(), other)).toThrow();
    expect(() => assert.deepEqual({ x: base() }, { x: other })).toThrow();
    expect(base()).not.toEqual(other);
  });

  test('finds equal tensors equal', () => {
    assert.deepStrictEqual(base(), base());
    expect(base()).toEqual(base());
    expect(tf.constant(['a'])).toStrictEqual(tf.constant(['a']));
  });

  test('tells nodes apart', () => {
    const [a, b] = new tf.Graph().asDefault(() => [base(), base()]);
    expect(() => assert.deepStrictEqual(a, b)).toThrow();
  });
});

describe("JavaScript's operators", () => {
  test('take the value of one element', () => {
    const three = tf.constant(3);
    expect([three > 2, three * 2, three + 2, -tf.constant([[3n]]), Math.sqrt(tf.constant(4))]).toEqual([
      true,
      6,
      5,
      -3,
      2,
    ]);
    expect(`${three}`).toBe('Tensor(3, dtype=int32, shape=[])');
  });

  test('refuse anything else', () => {
    const graphNode = new tf.Graph().asDefault(() => tf.constant(3));
    for (const value of [tf.constant([1, 2]), tf.constant('3'), tf.constant({ re: 1, im: 0 }), graphNode]) {
      expect(() => value > 2).toThrow('not one real number');
    }
  });
});

test('printed digits are true', () => {
  const printed = (value, dtype) => String(tf.constant(value, dtype)).slice('Tensor('.length).split(',')[0];
  expect(printed(2 ** 32, 'bfloat16')).toBe('4294967296');
  expect(printed(2 ** 64, 'float32')).toBe('1.8446744e+19');
  expect(printed(2 ** 64, 'float64')).toBe('1.8446744073709552e+19');
  expect(printed(0.1, 'float32')).toBe('0.1');
});

test("tensors, graphs and sessions work inside Vue's ref", () => {
  const graph = new tf.Graph();
  const x = graph.asDefault(() => tf.placeholder('int32', []));
  const { value } = ref({ graph, x, session: new tf.Session(graph), tensor: tf.constant(4) });
  expect(value.session.run(tf.square(value.x), [[value.x, value.tensor]]).item()).toBe(16);
  expect(value.graph.nodes()).toHaveLength(2);
});

test('what another copy of the package made is named as such', () => {
  const other = createRequire(import.meta.url)(`${root}/dist/index.cjs`);
  expect(() => tf.add(other.constant(1), 1)).toThrow('another copy of tensorcast');
  expect(() => tf.constant([other.constant(1)])).toThrow('another copy of tensorcast');
  expect(() => new tf.Session(new other.Graph())).toThrow('another copy of tensorcast');
});

test('importing and arithmetic need no TextEncoder or TextDecoder, which jsdom lacks', () => {
  const { stdout, stderr } = node(`delete globalThis.TextEncoder; delete globalThis.TextDecoder;
    const tf = await import('tensorcast'); console.log(tf.add(1, 2).item());`);
  expect(stdout + stderr).toBe('3\n');
});

test('an uncaught refusal prints its message, and little else', () => {
  const { stderr } = node(`import * as tf from 'tensorcast'; tf.constant(300, 'uint8');`);
  expect(stderr).toContain('300 does not fit uint8');
  expect(stderr.length).toBeLessThan(3000);
});

test('a caught async tidy leaves no unhandled rejection', () => {
  const { status, stdout } = node(`import * as tf from 'tensorcast';
    try { tf.tidy(async () => { const x = tf.constant(1); await 0; x.item(); }); } catch (error) { console.log(error.code); }`);
  expect([status, stdout]).toEqual([0, 'INVALID_ARGUMENT\n']);
});

test('an engine that forbids compiling gives its own reason', () => {
  const { stdout } =
    node(`WebAssembly.Module = function () { throw new WebAssembly.CompileError('disallowed by embedder'); };
    await import('tensorcast').catch((error) => console.log(error.code, error.message));`);
  expect(stdout).toMatch(/^UNSUPPORTED_ENGINE .*disallowed by embedder/);
  expect(stdout).not.toContain('Content-Security-Policy');
});

test('what would not fit in memory is refused before any work', () => {
  const tall = tf.zeros([25e6, 1], 'uint8');
  expect(() => tall.toArray()).toThrow(expect.objectContaining({ code: 'LIMIT_EXCEEDED' }));
  const row = Object.defineProperty(Array(40_000).fill(0), 1, { get: () => assert.fail('the rows were scanned') });
  expect(() => tf.constant(Array(40_000).fill(row))).toThrow('6400000000 bytes');
});

test('dispose frees whatever a collection holds', () => {
  const [a, b, graph] = [tf.constant(1), tf.constant(2), new tf.Graph()];
  tf.dispose({ list: [a, 5], map: new Map([['b', b]]), graph });
  expect([a.isDisposed, b.isDisposed]).toEqual([true, true]);
  expect(() => graph.asDefault(() => {})).toThrow('disposed');
});

describe('strings', () => {
  test('hold any bytes', () => {
    const bytes = Uint8Array.of(0xff, 0, 0xfe);
    const pair = tf.concat([tf.constant([bytes], 'string'), ['é']], 0);
    expect(pair.byteStrings()).toEqual([bytes, Uint8Array.of(0xc3, 0xa9)]);
  });

  test('keep every JavaScript string', () => {
    const odd = ['\ufeffa', 'é\ud800b\udfff', '\u{1f600}\ud83d', '\0', '\ud7ff'];
    expect(tf.constant(odd).toArray()).toEqual(odd);
  });

  test('are filled, compared, gathered and broadcast', () => {
    const words = tf.constant(['a', '', 'bc']);
    expect(tf.fill([2], 'x').toArray()).toEqual(['x', 'x']);
    expect(tf.equal(words, 'bc').toArray()).toEqual([false, false, true]);
    expect(tf.gather(words, [2, 1]).toArray()).toEqual(['bc', '']);
    expect(tf.broadcastTo(tf.slice(words, [2], [1]), [2, 1]).toArray()).toEqual([['bc'], ['bc']]);
    expect(tf.zerosLike(words).toArray()).toEqual(['', '', '']);
  });
});
