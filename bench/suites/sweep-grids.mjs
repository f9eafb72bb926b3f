// What the sweep times: for each op, a grid of dtypes against layouts or target dtypes.
import * as tf from 'tensorcast';

/**
 * @typedef {(shape: number[], dtype?: tf.DType) => tf.Tensor} Input makes an operand, of the row's dtype by default
 * @typedef {(input: Input, dtype: tf.DType) => () => tf.Tensor} Cell makes its operands, and gives the call to time
 * @typedef {object} Grid
 * @property {readonly tf.DType[]} dtypes those that the op refuses are left out later
 * @property {Record<string, Cell>} columns
 * @property {number} [multiplyAdds] the work of each cell, where bytes are no measure of it
 */

/** @template T @template U @param {Record<string, T>} record @param {(value: T) => U} change */
const mapValues = (record, change) =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));

/** @param {number[][]} shapes @param {(...operands: tf.Tensor[]) => tf.Tensor} op @returns {Cell} */
const on = (shapes, op) => (input) => {
  const operands = shapes.map((shape) => input(shape));
  return () => op(...operands);
};

/** @param {readonly tf.DType[]} targets @param {(x: tf.Tensor, target: tf.DType) => tf.Tensor} op @param {number[]} shape */
const toEach = (targets, op, shape) =>
  Object.fromEntries(targets.map((target) => [target, on([shape], (x) => op(x, target))]));

/** @param {string} names @returns {[string, (...args: unknown[]) => tf.Tensor][]} */
const opsNamed = (names) => names.split(/\s+/).map((name) => [name, Reflect.get(tf, name)]);

const BINARY = opsNamed(`divide add subtract multiply floorDiv floorMod divideNoNan maximum minimum
  equal notEqual less lessEqual greater greaterEqual logicalAnd logicalOr`);
const UNARY = opsNamed(`negative abs square sqrt floor ceil round exp log tanh sigmoid relu
  isNan isFinite logicalNot real imag onesLike zerosLike`);
const REDUCTIONS = opsNamed('reduceSum reduceMean reduceMax reduceMin reduceAny reduceAll');
const ALONG_AN_AXIS = opsNamed('argMax argMin cumsum softmax');

const COMPUTED = tf.numericDTypes.filter((dtype) => !tf.dtypeInfo(dtype).storageOnly);
/** @type {tf.DType[]} */
const FLOATS = ['float16', 'bfloat16', 'float32', 'float64'];
/** Data is moved by width, not by dtype. @type {tf.DType[]} */
const WIDTHS = ['int8', 'float16', 'float32', 'float64', 'complex128'];

/** @param {number} side @returns {Record<string, Grid>} */
function matmulGrids(side) {
  /** @param {number[]} a @param {number[]} b @param {{ transposeA?: boolean, transposeB?: boolean }} [options] */
  const product = (a, b, options) => on([a, b], (x, y) => tf.matmul(x, y, options));
  const square = [side, side];
  const wide = side ** 1.5;
  const columns = {
    square: product(square, square),
    transposeA: product(square, square, { transposeA: true }),
    transposeB: product(square, square, { transposeB: true }),
    'odd sizes': product([side - 1, side + 1], [side + 1, side - 1]),
    'matrix, vector': product([wide, wide], [wide, 1]),
    'vector, matrix': product([1, wide], [wide, wide]),
    'inner 4': product([wide / 2, 4], [4, wide / 2]),
    'outer 4': product([4, side ** 3 / 16], [side ** 3 / 16, 4]),
    'batch of 4 by 4': product([side ** 3 / 64, 4, 4], [side ** 3 / 64, 4, 4]),
    'batch of 16 by 16': product([side ** 3 / 4096, 16, 16], [side ** 3 / 4096, 16, 16]),
  };
  return { matmul: { dtypes: COMPUTED, columns, multiplyAdds: side ** 3 } };
}

/** @param {number} size about how many elements each call handles @returns {Record<string, Grid>} */
export function gridsOf(size) {
  const side = Math.ceil(Math.sqrt(size));
  const third = Math.ceil(size / 3);
  const edge = Math.round(Math.cbrt(size));
  const [flat, square, triples, cube] = [[size], [side, side], [third, 3], [edge, edge, edge]];
  const broadcasts = {
    same: [square, square],
    scalar: [square, []],
    'scalar first': [[], square],
    row: [square, [side]],
    column: [square, [side, 1]],
    'row of 3': [triples, [3]],
    'column by 3': [triples, [third, 1]],
  };
  /** @type {Record<string, [number[], number]>} */
  const axes = {
    flat: [flat, 0],
    first: [square, 0],
    last: [square, 1],
    middle: [cube, 1],
    'last of 3': [triples, 1],
    'first, by 3': [triples, 0],
    'first of 3': [[3, third], 0],
  };
  /** @param {(x: tf.Tensor, axis: number) => tf.Tensor} op */
  const alongAxes = (op) => mapValues(axes, ([shape, axis]) => on([shape], (x) => op(x, axis)));
  /** @param {number[]} shape @param {number} axis @returns {Cell} */
  const gather = (shape, axis) => (input) => {
    const x = input(shape);
    const indices = tf.random.statelessUniform([shape[axis]], 1, 0, shape[axis], 'int32');
    return () => tf.gather(x, indices, axis);
  };
  /** @param {number[]} conditionShape @param {number[]} otherShape @returns {Cell} */
  const where = (conditionShape, otherShape) => (input) => {
    const [condition, x, y] = [input(conditionShape, 'bool'), input(square), input(otherShape)];
    return () => tf.where(condition, x, y);
  };
  /** @param {Parameters<typeof tf.quantize>[2]} options */
  const quantize = (options) => on([square], (x) => tf.tidy(() => tf.quantize(x, 'int8', options).values));
  /** @param {tf.Algorithm} alg */
  const stochastic = (alg) => ({
    dtypes: FLOATS,
    columns: toEach(tf.numericDTypes, (x, target) => tf.stochasticCast(x, target, { seed: 1, alg }), flat),
  });

  /** @type {Record<string, Grid>} */
  const grids = {};
  for (const [name, op] of BINARY) {
    grids[name] = {
      dtypes: COMPUTED,
      columns: mapValues(broadcasts, (shapes) => on(shapes, op)),
    };
  }
  for (const [name, op] of UNARY) grids[name] = { dtypes: COMPUTED, columns: { flat: on([flat], op) } };
  for (const [name, op] of REDUCTIONS) {
    const outer = on([cube], (x) => op(x, [0, 2]));
    grids[name] = {
      dtypes: COMPUTED,
      columns: { ...alongAxes(op), 'first and last': outer },
    };
  }
  for (const [name, op] of ALONG_AN_AXIS) grids[name] = { dtypes: COMPUTED, columns: alongAxes(op) };
  return {
    ...grids,
    clipByValue: {
      dtypes: COMPUTED,
      columns: { scalars: on([square, [], []], tf.clipByValue), same: on([square, square, square], tf.clipByValue) },
    },
    where: {
      dtypes: WIDTHS,
      columns: { same: where(square, square), scalar: where(square, []), column: where([side, 1], square) },
    },
    cast: { dtypes: tf.numericDTypes, columns: toEach(tf.numericDTypes, tf.cast, flat) },
    saturateCast: { dtypes: COMPUTED, columns: toEach(COMPUTED, tf.saturateCast, flat) },
    stochasticCast: stochastic(1),
    stochasticCastThreeFry: stochastic(2),
    random: {
      dtypes: [...FLOATS, 'int32', 'int64'],
      columns: {
        uniform: (_, dtype) => () => tf.random.uniform(flat, 1, 100, dtype),
        normal: (_, dtype) => () => tf.random.normal(flat, 0, 1, dtype),
        truncatedNormal: (_, dtype) => () => tf.random.truncatedNormal(flat, 0, 1, dtype),
      },
    },
    range: {
      dtypes: ['int32', 'int64', 'float32', 'float64'],
      columns: { flat: (_, dtype) => () => tf.range(0, size, 1, dtype) },
    },
    transpose: {
      dtypes: WIDTHS,
      columns: {
        square: on([square], (x) => tf.transpose(x)),
        'from 3 columns': on([triples], (x) => tf.transpose(x)),
        'to 3 columns': on([[3, third]], (x) => tf.transpose(x)),
        batched: on([cube], (x) => tf.transpose(x, [0, 2, 1])),
        'outer axes': on([cube], (x) => tf.transpose(x, [1, 0, 2])),
        reversed: on([cube], (x) => tf.transpose(x)),
      },
    },
    concat: { dtypes: WIDTHS, columns: alongAxes((x, axis) => tf.concat([x, x], axis)) },
    stack: {
      dtypes: WIDTHS,
      columns: { first: on([flat, flat], (...xs) => tf.stack(xs)), last: on([flat, flat], (...xs) => tf.stack(xs, 1)) },
    },
    slice: {
      dtypes: WIDTHS,
      columns: alongAxes((x, axis) =>
        tf.slice(
          x,
          x.shape.map((_, i) => Number(i === axis)),
          x.shape.map(() => -1),
        ),
      ),
    },
    gather: { dtypes: WIDTHS, columns: mapValues(axes, ([shape, axis]) => gather(shape, axis)) },
    broadcastTo: {
      dtypes: WIDTHS,
      columns: Object.fromEntries(
        Object.entries(broadcasts)
          .filter(([, [to, from]]) => to.length > 0 && to !== from)
          .map(([name, [to, from]]) => [name, on([from], (x) => tf.broadcastTo(x, to))]),
      ),
    },
    quantize: {
      dtypes: FLOATS,
      columns: {
        whole: quantize({}),
        asymmetric: quantize({ symmetric: false }),
        'axis 0': quantize({ axis: 0 }),
        'axis 1': quantize({ axis: 1 }),
        'blocks of 32': quantize({ blockSize: 32 }),
        stochastic: quantize({ rounding: 'stochastic', seed: 1 }),
      },
    },
    ...matmulGrids(64),
  };
}
