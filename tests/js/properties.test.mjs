import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { contentsOf, dtypesWhere, fc, functions, indicesOf, positionIn, sizeOf } from './support.mjs';

const holds = (...parts) => {
  const check = parts.pop();
  fc.assert(fc.property(...parts, (...values) => void tf.tidy(() => check(...values))));
};

const sizes = fc.constantFrom(0, 1, 1, 2, 3, 3, 4, 5, 17, 33);
const shapes = fc.array(sizes, { maxLength: 4 }).filter((shape) => sizeOf(shape) < 5000);
const seeds = fc.nat();
const integersOf = (shape, seed) => tf.random.statelessUniform(shape, seed, -1000, 1000, 'int32');

/** A shape that broadcasts to `shape`. */
const narrowed = (shape) =>
  fc
    .tuple(fc.nat(shape.length), ...shape.map((size) => fc.constantFrom(size, 1)))
    .map(([dropped, ...kept]) => kept.slice(dropped));

test('binary ops broadcast as a naive loop does', () => {
  const rules = {
    subtract: (a, b) => a - b,
    divide: (a, b) => a / b,
    less: (a, b) => Number(a < b),
    maximum: Math.max,
  };
  const pairs = shapes.chain((shape) => fc.tuple(narrowed(shape), narrowed(shape)));
  holds(pairs, fc.constantFrom(...Object.keys(rules)), seeds, ([left, right], op, seed) => {
    const [x, y] = [integersOf(left, seed), integersOf(right, seed + 1)];
    const [a, b, result] = [x.data(), y.data(), functions[op](x, y)];
    const rank = Math.max(left.length, right.length);
    const padded = (shape) => [...Array(rank - shape.length).fill(1), ...shape];
    const shape = padded(left).map((size, axis) => (size === 1 ? padded(right)[axis] : size));
    const values = indicesOf(shape).map((index) => rules[op](a[positionIn(left, index)], b[positionIn(right, index)]));
    expect(contentsOf(result)).toMatchObject({ shape, values });
  });
});

test('sums over any axes equal a naive loop', () => {
  const withAxes = shapes.chain((shape) => fc.tuple(fc.constant(shape), fc.subarray([...shape.keys()])));
  holds(withAxes, fc.constantFrom('int32', 'int64', 'float32', 'float64'), seeds, ([shape, axes], dtype, seed) => {
    const x = integersOf(shape, seed);
    const kept = shape.map((size, axis) => (axes.includes(axis) ? 1 : size));
    const [values, sums] = [x.data(), Array(sizeOf(kept)).fill(0)];
    for (const [i, index] of indicesOf(shape).entries()) sums[positionIn(kept, index)] += values[i];
    const result = tf.cast(tf.reduceSum(tf.cast(x, dtype), axes, true), 'int32');
    expect(contentsOf(result)).toMatchObject({ shape: kept, values: sums });
  });
});

test('transposes equal a naive loop', () => {
  const withOrder = shapes.chain((shape) =>
    fc.tuple(fc.constant(shape), fc.shuffledSubarray([...shape.keys()], { minLength: shape.length })),
  );
  holds(withOrder, fc.constantFrom('int8', 'int16', 'int32', 'int64'), seeds, ([shape, perm], dtype, seed) => {
    const x = tf.cast(integersOf(shape, seed), dtype);
    const source = x.data();
    const moved = perm.map((axis) => shape[axis]);
    const values = indicesOf(moved).map(
      (index) =>
        source[
          positionIn(
            shape,
            shape.map((_, axis) => index[perm.indexOf(axis)]),
          )
        ],
    );
    expect(contentsOf(tf.transpose(x, perm))).toMatchObject({ shape: moved, values });
  });
});

test('any bits survive a cast to a wider dtype and back', () => {
  const dtypes = fc.constantFrom(...dtypesWhere(({ bits, kind }) => bits <= 32 || kind === 'float'));
  holds(
    dtypes,
    fc.uint8Array({ minLength: 320, maxLength: 320 }),
    fc.constantFrom('float64', 'complex128'),
    (dtype, raw, wide) => {
      const { bits, bytes } = tf.dtypeInfo(dtype);
      const x = tf.fromBytes(bits === 4 ? raw.map((byte) => byte & 15) : raw, dtype, [raw.length / bytes]);
      expect(contentsOf(tf.cast(tf.cast(x, wide), dtype))).toEqual(contentsOf(x));
    },
  );
});

const sources = fc.constantFrom('float16', 'bfloat16', 'float32', 'float64');
const algorithms = fc.constantFrom('philox', 'threefry');
const floats = (count, seed, dtype) =>
  tf.cast(
    tf.multiply(
      tf.random.statelessNormal([count], seed),
      tf.exp(tf.random.statelessUniform([count], seed + 1, -14, 8)),
    ),
    dtype,
  );

test('a stochastic result is one of the two neighbours', () => {
  const targets = dtypesWhere(({ bits, kind }) => bits <= 16 && kind !== 'bool');
  const gridOf = (dtype) => {
    const { bits } = tf.dtypeInfo(dtype);
    const codes = tf.cast(tf.range(2 ** bits), bits === 16 ? 'uint16' : 'uint8');
    return Float64Array.from(tf.fromBytes(codes.bytes(), dtype, codes.shape).data())
      .filter(Number.isFinite)
      .sort();
  };
  const grids = Object.fromEntries(targets.map((dtype) => [dtype, gridOf(dtype)]));
  holds(sources, fc.constantFrom(...targets), algorithms, seeds, (from, to, alg, seed) => {
    const x = floats(37, seed, from);
    const rounded = tf.stochasticCast(x, to, { seed, alg }).data();
    const grid = grids[to];
    for (const [i, value] of x.data().entries()) {
      const neighbours = [
        grid.findLast((point) => point <= value) ?? grid[0],
        grid.find((point) => point >= value) ?? grid.at(-1),
      ];
      expect(neighbours.includes(rounded[i]), `${value} gave ${rounded[i]}`).toBe(true);
    }
  });
});

test('a stochastic cast in pieces equals the cast of the whole', () => {
  const targets = fc.constantFrom(...dtypesWhere(({ kind }) => kind !== 'bool' && kind !== 'complex'));
  const starts = fc.constantFrom(0, 1, 2 ** 34 - 3000, 2 ** 52);
  holds(
    sources,
    targets,
    algorithms,
    fc.array(fc.nat(2500), { minLength: 1, maxLength: 4 }),
    starts,
    seeds,
    (from, to, alg, lengths, start, seed) => {
      const x = floats(
        lengths.reduce((sum, length) => sum + length),
        seed,
        from,
      );
      let at = 0;
      const pieces = lengths.map((length) => {
        at += length;
        return tf
          .stochasticCast(tf.slice(x, [at - length], [length]), to, { seed, alg, offset: start + at - length })
          .bytes();
      });
      expect(
        Buffer.compare(Buffer.concat(pieces), tf.stochasticCast(x, to, { seed, alg, offset: start }).bytes()),
      ).toBe(0);
    },
  );
});

test('a few interleaved planes are split, joined and summed at every width', () => {
  const dtypes = fc.constantFrom('int8', 'int16', 'float32', 'int64');
  holds(dtypes, fc.integer({ min: 2, max: 5 }), fc.integer({ min: 1, max: 2500 }), (dtype, planes, length) => {
    const pixels = tf.cast(tf.random.statelessUniform([length, planes], length, 0, 25, 'int32'), dtype);
    const values = Array.from(pixels.data(), Number);
    const split = tf.transpose(pixels);
    const at = (i) => values[(i % length) * planes + Math.floor(i / length)];
    expect(split.data().every((value, i) => Number(value) === at(i))).toBe(true);
    expect(Buffer.compare(tf.transpose(split).bytes(), pixels.bytes())).toBe(0);
    expect(Buffer.compare(tf.reduceSum(pixels, 1).bytes(), tf.reduceSum(split, 0).bytes())).toBe(0);
  });
});

test('plain numbers give what tensors of them give', () => {
  const numbers = fc.oneof(fc.double(), fc.integer({ min: -300, max: 300 }), fc.maxSafeInteger());
  const outcome = (call) => {
    try {
      return contentsOf(call());
    } catch (error) {
      return error.code;
    }
  };
  holds(fc.constantFrom(...tf.numericDTypes), numbers, (dtype, number) => {
    const [x, no] = [tf.ones([2], dtype), tf.constant(false)];
    const asTensor = outcome(() => tf.where(no, x, tf.constant(number, dtype)));
    expect(outcome(() => tf.where(no, x, number))).toEqual(asTensor);
    expect(outcome(() => tf.fill([2], number, dtype))).toEqual(asTensor);
  });
});
