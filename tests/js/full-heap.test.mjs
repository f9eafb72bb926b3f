// These fill the 4 GB heap, so they have a file, and with it a heap, of their own.
import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { expectRefusal, inGraph } from './support.mjs';

const GIB = 2 ** 30;

test('a request that cannot fit gives its bytes, and the next call works', () => {
  expectRefusal(() => tf.zeros([GIB], 'float64'), 'LIMIT_EXCEEDED', 'zeros', String(8 * GIB));
  const bytes = 4 * GIB - 2 ** 23;
  expectRefusal(
    () => tf.tidy(() => tf.broadcastTo(tf.ones([2 ** 21]), [511, 2 ** 21])),
    'OUT_OF_MEMORY',
    String(bytes),
  );
  expect(tf.add(1, 2).item()).toBe(3);
});

test('tensors above the 2 GB address work, and so does a tensor of over 2 GB', () => {
  tf.tidy(() => {
    const count = 0.55 * 1e9;
    const large = tf.ones([count], 'int32');
    expect(tf.reduceSum(large).item()).toBe(count);
    expect(tf.slice(large, [count - 2], [2]).toArray()).toEqual([1, 1]);
    expect(tf.gather(large, [count - 1]).toArray()).toEqual([1]);

    const high = tf.reshape(tf.range(0, 2 ** 22, 1, 'float32'), [2048, 2048]);
    const copy = tf.readNpy(tf.writeNpy(tf.constant(tf.transpose(high).data())));
    expect(copy.data().subarray(0, 2)).toEqual(Float32Array.of(0, 2048));
    const { session, x } = inGraph(() => ({ x: tf.placeholder('float32') }));
    expect(
      session
        .run(tf.add(x, 1), [[x, high]])
        .data()
        .at(-1),
    ).toBe(2 ** 22);
  });
});

test('a completely full heap refuses calls until there is room again', () => {
  const held = tf.constant([1, 2, 3]);
  // A session cannot be moved out of the heap to make room for itself.
  const { session, size, variables } = inGraph(() => {
    const size = tf.placeholder('int32', [1]);
    const variable = () => new tf.Variable(tf.zeros(size, 'uint8'), { validateShape: false });
    return { size, variables: Array.from({ length: 200 }, variable) };
  });
  const grow = (bytes) => session.run(variables.pop().initializer, [[size, [bytes]]]);
  const feed = tf.constant([GIB / 1024]);
  for (let bytes = GIB; bytes >= GIB / 1024; ) {
    try {
      grow(bytes);
    } catch (error) {
      expect(error.code, error.message).toBe('OUT_OF_MEMORY');
      bytes /= 2;
    }
  }
  expect(tf.memory().numBytes).toBeGreaterThan(3.9 * GIB);
  expectRefusal(() => session.run(variables[0].initializer, [[size, feed]]), 'OUT_OF_MEMORY', 'bytes');
  expect(held.toArray()).toEqual([1, 2, 3]);
  session.dispose();
  expect(tf.add(held, held).toArray()).toEqual([2, 4, 6]);
});
