import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { expectRefusal, inGraph } from '../js/support.mjs';
import { floats, heapUse, readCases } from './support.mjs';

describe('an eager variable', () => {
  test('is an operand, and what was read from it does not change', () => {
    const v = new tf.Variable([1, 2], { dtype: 'float32' });
    const first = v.read();
    v.assign([3, 4])
      .assignAdd([1, 1])
      .assignSub(tf.ones([2]));
    expect([first, v.read(), v.add(1), tf.stack([v, v])].map((x) => x.toArray())).toEqual([
      [1, 2],
      [3, 4],
      [4, 5],
      [
        [3, 4],
        [3, 4],
      ],
    ]);
    expect([v instanceof tf.Variable, v instanceof tf.GraphNode, first instanceof tf.Variable]).toEqual([
      true,
      false,
      false,
    ]);
  });

  test('outlives tidy, its initial value and the results that merely pass it on', () => {
    const before = heapUse();
    const v = tf.tidy(() => new tf.Variable(tf.ones([2])));
    tf.tidy(() => void v.assignAdd(tf.ones([2])));
    tf.dispose([tf.cast(v, 'float32'), tf.addN([v]), tf.identity(v), tf.nn.dropout(v, 0)]);
    expect(tf.tidy(() => v.read().toArray())).toEqual([2, 2]);
    v.dispose();
    expect(heapUse()).toEqual(before);
    expectRefusal(() => tf.add(v, 1), 'DISPOSED', 'Variable');
  });

  test('is freed by dispose, with a tape and an optimizer', () => {
    const before = heapUse();
    const [v, optimizer] = [new tf.Variable(0.5), new tf.optimizers.Adam()];
    const tape = new tf.GradientTape();
    const y = tape.record(() => tf.square(v));
    optimizer.apply([1], [v]);
    tf.dispose({ v, optimizer, tape, y });
    expect(heapUse()).toEqual(before);
  });

  test('keeps its dtype, and its shape unless told otherwise', () => {
    const v = new tf.Variable(tf.zeros([2]), { name: 'v' });
    expectRefusal(() => v.assign([1, 2, 3]), 'INVALID_SHAPE', "'v'", '[3]');
    expectRefusal(() => v.assignAdd(tf.zeros([2], 'int32')), 'INVALID_DTYPE', 'int32');
    expectRefusal(() => inGraph(() => v.assign([1, 2])), 'INVALID_GRAPH', 'eager');
    expect(new tf.Variable([1], { validateShape: false }).assign([1, 2]).shape).toEqual([2]);
  });

  test('is not what a graph, or a node as the initial value, makes', () => {
    const { v, x } = inGraph(() => ({ v: new tf.Variable(1), x: tf.zeros([2]) }));
    for (const node of [v, new tf.Variable(x)]) {
      expect([node instanceof tf.Variable, node instanceof tf.GraphNode]).toEqual([true, true]);
    }
  });
});

describe('function', () => {
  test('traces once for each set of dtypes, shapes and other arguments', () => {
    const f = tf.function(({ x }, scale) => ({ y: [tf.multiply(x, scale)], scale }));
    const at = (x, scale) => f({ x }, scale).y[0].toArray();
    expect([at(floats([1]), 2), at(floats([2]), 2), at(Float32Array.of(3), 2), f.traceCount]).toEqual([
      [2],
      [4],
      [6],
      1,
    ]);
    expect([at(floats([1, 2]), 2), at(tf.constant([1]), 2), at(floats([1]), 3), f.traceCount]).toEqual([
      [2, 4],
      [2],
      [3],
      4,
    ]);
    expect(f({ x: floats([1]) }, 3).scale).toBe(3);
  });

  test('reads variables afresh, and assigns in order on every call', () => {
    const [count, other] = [new tf.Variable(0), new tf.Variable(10)];
    const f = tf.function((v) => [v.read(), v.assignAdd(1).assign(tf.multiply(v, 2))]);
    const call = (v) => f(v).map((x) => x.item());
    expect([call(count), call(count), call(other)]).toEqual([
      [0, 2],
      [2, 6],
      [10, 22],
    ]);
    count.assign(50);
    expect([call(count), count.read().item(), f.traceCount]).toEqual([[50, 102], 102, 2]);
  });

  test('assigns only in the branch that is taken, and reads variables in loops', () => {
    const [v, limit] = [new tf.Variable(1), new tf.Variable(20)];
    const f = tf.function((flag) => {
      tf.cond(
        flag,
        () => v.assignAdd(10),
        () => v.read(),
      );
      return tf.whileLoop(
        (x) => tf.less(x, limit),
        (x) => [tf.add(x, v)],
        [0],
      )[0];
    });
    expect([false, true, false].map((flag) => f(tf.constant(flag)).item())).toEqual([20, 22, 22]);
    const inLoop = tf.function(() =>
      tf.whileLoop(
        (i) => tf.less(i, 3),
        (i) => [v.assignAdd(i)],
        [0],
      ),
    );
    expectRefusal(inLoop, 'INVALID_GRAPH', 'whileLoop');
  });

  test("draws on every call, with Python's op seeds", () => {
    tf.random.setSeed(1234);
    const { uniform } = tf.random;
    const draw = tf.function(() => [uniform([2]), uniform([2], { seed: 7 }), uniform([2])]);
    const calls = [draw(), draw()];
    tf.random.setSeed(1234);
    expect([...calls, draw()].map((call) => call.map((x) => x.toArray()))).toEqual(readCases('traced-draws.jsonl'));
  });

  test('has tapes inside it, which follow branches and captured tensors', () => {
    const captured = floats(3);
    const f = tf.function((x) => {
      const tape = new tf.GradientTape();
      tape.watch([x, captured]);
      const y = tape.record(() =>
        tf
          .cond(
            tf.less(x, 0),
            () => tf.addN([captured, captured]),
            () => tf.multiply(x, captured),
          )
          .square(),
      );
      return tape.gradient(y, [x, captured]);
    });
    expect([2, -1].map((x) => f(floats(x)).map((gradient) => gradient.item()))).toEqual([
      [36, 24],
      [0, 24],
    ]);
  });

  test('is differentiated by a tape outside it, and joins a graph or a trace that calls it', () => {
    const v = new tf.Variable(floats(3));
    const f = tf.function((x) => tf.multiply(x, tf.square(v)));
    const tape = new tf.GradientTape();
    expect(
      tape
        .gradient(
          tape.record(() => f(floats(2))),
          v,
        )
        .item(),
    ).toBe(12);
    expect(
      tf
        .function((x) => f(f(x)))(floats(1))
        .item(),
    ).toBe(81);
    const { y, session } = inGraph(() => ({ y: f(tf.placeholder('float32', [], 'x')) }));
    expect(session.run(y, { x: 2 }).item()).toBe(18);
  });

  test('may make a variable on its first call only', () => {
    let total;
    const f = tf.function((x) => {
      total ??= new tf.Variable(tf.multiply(x, 10));
      return total.assignAdd(x);
    });
    expect([f(floats(1)).item(), f(floats(2)).item()]).toEqual([11, 13]);
    expectRefusal(
      tf.function(() => new tf.Variable(1)),
      'INVALID_GRAPH',
      'every call',
    );
  });

  test('changes no variable when a call fails, and leaks nothing', () => {
    const v = new tf.Variable(8);
    const [zero, two] = [tf.constant(0), tf.constant(2)];
    const before = heapUse();
    const f = tf.function((x) => tf.floorDiv(v.assignAdd(2), x));
    expectRefusal(() => f(zero), 'INVALID_VALUE', 'floorDiv');
    expect(tf.tidy(() => f(two).item())).toBe(5);
    f.dispose();
    expect(heapUse()).toEqual(before);
    expectRefusal(
      tf.function(async () => v),
      'INVALID_ARGUMENT',
      'synchronous',
    );
  });
});
