// What is raced: each work's inputs, the check of its result, and its targets.

export const SMALL = 16;
export const MEDIUM = 65_536;
export const LARGE = 4_194_304;
const MATMUL = 512 * 512;

/**
 * @typedef {Float32Array | Float64Array | Int32Array} Values A square matrix, row by row.
 * @typedef {object} Work
 * @property {string} title
 * @property {(size: number) => Values[]} inputs
 * @property {(got: ArrayLike<number>, inputs: Values[], size: number) => string | undefined} check what is wrong
 * @property {Record<number, number>} [targets] by size, how many times as fast as the fastest peer we must be
 * @property {number[]} [sizes]
 * @property {boolean} [perCall] whether a time per element would mean nothing
 */

/**
 * The same values in every process, spread over [low, high).
 * @param {Float32ArrayConstructor | Float64ArrayConstructor | Int32ArrayConstructor} Type
 * @param {[low: number, high: number][]} ranges one for each input
 * @returns {Work['inputs']}
 */
function spread(Type, ...ranges) {
  return (size) =>
    ranges.map(([low, high], input) => {
      const values = new Type(size);
      let state = input + 1;
      for (let i = 0; i < size; i++) {
        state = (Math.imul(state, 1664525) + 1013904223) | 0;
        values[i] = low + (state / 2 ** 32 + 0.5) * (high - low);
      }
      return values;
    });
}

/**
 * @param {ArrayLike<number>} got
 * @param {number} length
 * @param {(index: number) => number} want
 * @param {{ relative?: number, absolute?: number, step?: number }} [tolerance] long results are sampled
 */
function mismatch(got, length, want, { relative = 0, absolute = 0, step = length > MEDIUM ? 13 : 1 } = {}) {
  if (got.length !== length) return `${got.length} values, want ${length}`;
  for (let i = length - 1; i >= 0; i -= step) {
    const wanted = want(i);
    if (!(Math.abs(got[i] - wanted) <= absolute + relative * Math.abs(wanted))) return `${got[i]}, want ${wanted}`;
  }
  return undefined;
}

/** @param {number} count @param {(index: number) => number} term */
function sum(count, term) {
  let total = 0;
  for (let i = 0; i < count; i++) total += term(i);
  return total;
}

/** @param {(a: number, b: number) => number} rule @param {number} [relative] @param {number} [absolute] @returns {Work['check']} */
function elementwise(rule, relative, absolute) {
  return (got, [a, b = a], size) => mismatch(got, size, (i) => rule(a[i], b[i]), { relative, absolute });
}

/** @param {number} count @param {(index: number) => number} term @param {number} want of terms that vary by at most 1 */
function meanMismatch(count, term, want) {
  const mean = sum(count, term) / count;
  return Math.abs(mean - want) > 3 / Math.sqrt(count) ? `a mean of ${mean}, want ${want}` : undefined;
}

/** @param {number} x within float16's range */
function roundToFloat16(x) {
  const step = 2 ** Math.max(Math.floor(Math.log2(Math.abs(x))) - 10, -24);
  // At 1.5 * 2^52 steps, a float64 has room for whole steps only, and breaks ties to even.
  return x + 1.5 * 2 ** 52 * step - 1.5 * 2 ** 52 * step;
}

/** @param {0 | 1} axis @returns {Work['check']} */
const sumsAlong =
  (axis) =>
  (got, [x], size) => {
    const side = Math.sqrt(size);
    const [outer, inner] = axis ? [side, 1] : [1, side];
    return mismatch(got, side, (i) => sum(side, (k) => x[i * outer + k * inner]), { relative: 1e-5 });
  };

/** @param {Float32ArrayConstructor | Float64ArrayConstructor} Type @param {string} dtype @param {number} absolute @returns {Work} */
const matmul = (Type, dtype, absolute) => ({
  title: `\`matmul\` ${dtype}, 512 square`,
  inputs: spread(Type, [-1, 1], [-1, 1]),
  check(got, [a, b], size) {
    const side = Math.sqrt(size);
    /** @param {number} i */
    const product = (i) => sum(side, (k) => a[i - (i % side) + k] * b[k * side + (i % side)]);
    return mismatch(got, size, product, { absolute, step: 37 });
  },
  sizes: [MATMUL],
  perCall: true,
});

const signed = spread(Float32Array, [-100, 100]);
const pair = spread(Float32Array, [-100, 100], [1, 100]);
const positive = spread(Float32Array, [0, 1]);
const logits = spread(Float32Array, [-5, 5]);

/** @satisfies {Record<string, Work>} */
const table = {
  stochasticCast: {
    title: '`stochasticCast` float32 to int8',
    inputs: signed,
    check(got, [x], size) {
      // Rounding to nearest has no bias on such inputs either, so count the results that went the long way.
      const wentFar = (/** @type {number} */ i) => Number(Math.abs(got[i] - x[i]) > 0.5);
      return (
        mismatch(got, size, (i) => Math.round(got[i])) ??
        mismatch(got, size, (i) => x[i], { absolute: 1 }) ??
        meanMismatch(size, (i) => got[i] - x[i], 0) ??
        meanMismatch(size, wentFar, 0.25)
      );
    },
    targets: { [MEDIUM]: 3, [LARGE]: 3 },
  },
  uniform: {
    title: '`random.uniform` float32',
    // Only its shape is used.
    inputs: signed,
    check: (got, _, size) =>
      mismatch(got, size, () => 0.5, { absolute: 0.5 }) ??
      meanMismatch(size, (i) => got[i], 1 / 2) ??
      meanMismatch(size, (i) => got[i] ** 2, 1 / 3),
    targets: { [MEDIUM]: 3 },
  },
  divideInt32: {
    title: '`divide` int32 to float64',
    inputs: spread(Int32Array, [-2e9, 2e9], [1, 1e6]),
    check: elementwise((a, b) => a / b, 3e-16),
    targets: { [MEDIUM]: 1.8 },
  },
  divide: {
    title: '`divide` float32',
    inputs: pair,
    check: elementwise((a, b) => a / b, 3e-7),
    targets: { [SMALL]: 5, [MEDIUM]: 1.1, [LARGE]: 0.95 },
  },
  onesLike: { title: '`onesLike` float32', inputs: signed, check: elementwise(() => 1), targets: { [LARGE]: 0.95 } },
  castFloat16: {
    title: '`cast` float32 to float16',
    inputs: signed,
    check: elementwise(roundToFloat16),
    targets: { [MEDIUM]: 2 },
  },
  castInt8: {
    title: '`cast` float32 to int8',
    inputs: signed,
    check: elementwise(Math.trunc),
    targets: { [MEDIUM]: 1.5 },
  },
  reduceSum: {
    title: '`reduceSum` float32',
    inputs: positive,
    check: (got, [x], size) => mismatch(got, 1, () => sum(size, (i) => x[i]), { relative: 1e-5 }),
    targets: { [SMALL]: 1, [MEDIUM]: 1 },
  },
  matmul: { ...matmul(Float32Array, 'float32', 1e-3), targets: { [MATMUL]: 1.2 } },
  matmulFloat64: matmul(Float64Array, 'float64', 1e-11),
  add: { title: '`add` float32', inputs: pair, check: elementwise((a, b) => Math.fround(a + b)) },
  exp: { title: '`exp` float32', inputs: logits, check: elementwise(Math.exp, 1e-5) },
  tanh: { title: '`tanh` float32', inputs: logits, check: elementwise(Math.tanh, 1e-5, 1e-6) },
  softmax: {
    title: '`softmax` float32',
    inputs: logits,
    targets: { [MEDIUM]: 1, [LARGE]: 1 },
    check(got, [x], size) {
      const side = Math.sqrt(size);
      const totals = Array.from({ length: side }, (_, row) => sum(side, (k) => Math.exp(x[row * side + k])));
      return mismatch(got, size, (i) => Math.exp(x[i]) / totals[Math.floor(i / side)], { relative: 1e-4 });
    },
  },
  transpose: {
    title: '`transpose` float32',
    inputs: signed,
    check(got, [x], size) {
      const side = Math.sqrt(size);
      return mismatch(got, size, (i) => x[(i % side) * side + Math.floor(i / side)]);
    },
  },
  sumAxis0: { title: '`reduceSum` float32, axis 0', inputs: positive, check: sumsAlong(0), targets: { [LARGE]: 1 } },
  sumAxis1: { title: '`reduceSum` float32, axis 1', inputs: positive, check: sumsAlong(1) },
  quantize: {
    title: '`quantize` float32 to int8',
    inputs: logits,
    check(got, [x], size) {
      let largest = 0;
      for (const value of x) largest = Math.max(largest, Math.abs(value));
      return (
        mismatch(got, size, (i) => Math.round(got[i])) ??
        mismatch(got, size, (i) => (x[i] * 127) / largest, { absolute: 0.501 })
      );
    },
  },
};

/** @typedef {keyof typeof table} WorkName */

/** @type {Record<WorkName, Work>} */
export const works = table;
