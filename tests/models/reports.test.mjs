// Small SavedModels of the kinds that people could not run in JavaScript, and the limits of their decoders.
import { deflateSync } from 'node:zlib';
import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { difference } from '../conformance/compare.mjs';
import { expectRefusal } from '../js/support.mjs';
import { bytesOf, decodeAll, readCases } from './support.mjs';

const cases = readCases('reports');

/** A case holds only each `every`th value. */
function expectSampled(got, want) {
  if (want.$strings) return expect([got.shape, got.data()]).toEqual([want.shape, want.$strings]);
  const width = got.bytes().length / got.size;
  const bytes = () => got.bytes().filter((_, i) => Math.floor(i / width) % want.every === 0);
  expect(difference({ dtype: got.dtype, shape: got.shape, bytes }, want, want.tolerance)).toBeUndefined();
}

test.each(cases)('$id gives what TensorFlow gives', async ({ bytes, calls }) => {
  const model = await tf.loadModel(bytesOf(bytes));
  for (const { inputs, want } of calls) {
    const outputs = model.run(decodeAll(inputs));
    for (const name in want) expectSampled(outputs[name], want[name]);
  }
  model.dispose();
});

const inputOf = (id) => Buffer.from(cases.find((each) => each.id === id).calls[0].inputs.x0.$bytes, 'base64');

describe('a picture', () => {
  const [png, jpeg] = ['DecodePng', 'DecodeJpeg'].map(inputOf);

  test('is decoded from bytes, eagerly and in a graph', () => {
    expect(tf.io.decodeImage(png, { channels: 4, dtype: 'float32' })).toMatchObject({
      shape: [32, 40, 4],
      dtype: 'float32',
    });
    expect(tf.io.decodeJpeg(jpeg, { ratio: 4 }).shape).toEqual([8, 10, 3]);
    const graph = new tf.Graph();
    const node = graph.asDefault(() => tf.io.decodePng(tf.placeholder('string', [], 'file'), 3));
    expect(node.shape).toEqual([null, null, 3]);
    expect(new tf.Session(graph).run(node, { file: png }).data()).toEqual(tf.io.decodePng(png).data());
  });

  test('that claims too many pixels is refused by its header', () => {
    const [hugePng, hugeJpeg] = [png, jpeg].map((file) => Buffer.from(file));
    hugePng.fill(1, 17, 18).fill(1, 21, 22);
    const frame = hugeJpeg.indexOf(Buffer.of(0xff, 0xc0));
    hugeJpeg.fill(0xff, frame + 5, frame + 9);
    for (const file of [hugePng, hugeJpeg]) expectRefusal(() => tf.io.decodeImage(file), 'LIMIT_EXCEEDED', '67108864');
  });

  test('whose data expands far past its pixels is refused', () => {
    const data = deflateSync(Buffer.alloc(80_000_000));
    const length = Buffer.from(data.length.toString(16).padStart(8, '0'), 'hex');
    const bomb = Buffer.concat([png.subarray(0, 33), length, Buffer.from('IDAT'), data, Buffer.alloc(4)]);
    expectRefusal(() => tf.io.decodePng(bomb), 'INVALID_VALUE', 'more data than its pixels');
  });

  test('that is damaged anywhere is decoded or refused', () => {
    for (const file of [png, jpeg]) {
      expectRefusal(() => tf.io.decodeImage(file.subarray(0, file.length >> 1)), 'INVALID_VALUE', 'truncated');
      for (let at = 0; at < 700; at += 3) {
        try {
          tf.io.decodeImage(file.map((byte, i) => (i === at ? byte ^ (1 << (at % 8)) : byte))).dispose();
        } catch (error) {
          expect(error).toBeInstanceOf(tf.TensorcastError);
        }
      }
    }
    expectRefusal(() => tf.io.decodeImage(Buffer.from('GIF89a')), 'INVALID_VALUE', 'not a GIF');
  });
});

test('examples are parsed by their features, one or many', () => {
  // { tags: ['a', 'bc'], age: [7] }
  const example = '\n\x21\n\x11\n\x04tags\x12\t\n\x07\n\x01a\n\x02bc\n\x0c\n\x03age\x12\x05\x1a\x03\n\x01\x07';
  const features = { age: new tf.io.FixedLenFeature([], 'int64', -1), tags: new tf.io.VarLenFeature('string') };
  const many = tf.io.parseExample([example, ''], features);
  expect(many.age.toArray()).toEqual([7n, -1n]);
  expect(tf.sparse.toDense(many.tags, '').toArray()).toEqual([
    ['a', 'bc'],
    ['', ''],
  ]);
  const one = tf.io.parseSingleExample(example, features);
  expect([one.age.item(), one.tags.indices.toArray()]).toEqual([7n, [[0n], [1n]]]);
  expectRefusal(
    () => tf.io.parseExample([''], { age: new tf.io.FixedLenFeature([], 'int64') }),
    'INVALID_VALUE',
    '"age"',
  );
});
