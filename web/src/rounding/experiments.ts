// What rounding does to one value, measured by calling the package.
import * as tf from 'tensorcast/core';

export interface Setup {
  value: number;
  /** The value as it was typed, which may have more digits than a number keeps. */
  typed: string;
  /** The dtype that holds the value before it is rounded. */
  source: tf.DType;
  target: tf.DType;
  seed: number;
}

/** A value that stochastic rounding can give, and its chance. */
export interface Outcome {
  value: number;
  probability: number;
}

const isFloat = (dtype: tf.DType) => tf.dtypeInfo(dtype).kind === 'float';
const numberIn = (x: tf.Tensor) => Number(x.item());
const scalar = (value: number, dtype: tf.DType) => tf.cast(tf.constant(value, 'float64'), dtype);

/** `cast` to an integer truncates, so rounding to nearest takes a `round` first. */
function toNearest(x: tf.Tensor, target: tf.DType): tf.Tensor {
  return tf.cast(isFloat(target) ? x : tf.round(x), target);
}

/** The value as `source` holds it. */
export const heldValue = ({ value, source }: Setup): number => tf.tidy(() => numberIn(scalar(value, source)));

/** The digits of a decimal, without the zeros at either end. */
const digitsOf = (text: string) => text.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '');

/** Whether `source` had to change the typed value in order to hold it. */
export function wasChanged(setup: Setup): boolean {
  const held = heldValue(setup);
  if (!Object.is(held, setup.value)) return true;
  if (!/^[^a-z]*\d[^a-z]*(e[^a-z]+)?$/i.test(setup.typed)) return false;
  return ![held.toExponential(), held.toExponential(100)].map(digitsOf).includes(digitsOf(setup.typed));
}

export const nearestValue = ({ value, source, target }: Setup): number =>
  tf.tidy(() => numberIn(toNearest(scalar(value, source), target)));

/** The stored bits of a value, most significant first. */
export function bitsOf(value: number, dtype: tf.DType): string {
  const bytes = tf.tidy(() => scalar(value, dtype).bytes()).reverse();
  const bits = Array.from(bytes, (byte) => byte.toString(2).padStart(8, '0')).join('');
  return bits.slice(-tf.dtypeInfo(dtype).bits);
}

export function inRange(value: number, dtype: tf.DType): boolean {
  const { min, max } = tf.dtypeInfo(dtype);
  return value >= Number(min) && value <= Number(max);
}

/** The two values of `target` on either side of `value`, which lies strictly between two of them. */
function neighbours(value: number, target: tf.DType): number[] {
  if (!isFloat(target)) return [Math.floor(value), Math.ceil(value) + 0];
  // Positive floats are in the order of their bits, so the other neighbour is one code away from the nearest.
  const magnitude = Math.abs(value);
  const nearest = numberIn(scalar(magnitude, target));
  const code = Number.parseInt(bitsOf(nearest, target), 2) + (nearest < magnitude ? 1 : -1);
  const bytes = new Uint8Array(Uint32Array.of(code).buffer, 0, tf.dtypeInfo(target).bytes);
  const other = numberIn(tf.fromBytes(bytes, target, []));
  return [nearest, other].map((one) => numberIn(scalar(Math.sign(value) * one, target))).sort((a, b) => a - b);
}

/** Two neighbours in ascending order; or one outcome, if the target holds the value or cannot reach it. */
export function outcomesOf(setup: Setup): Outcome[] {
  const { source, target, seed } = setup;
  const value = heldValue(setup);
  return tf.tidy(() => {
    if (!inRange(value, target) || nearestValue(setup) === value) {
      return [{ value: numberIn(tf.stochasticCast(scalar(value, source), target, { seed })), probability: 1 }];
    }
    const [below, above] = neighbours(value, target);
    return [
      { value: below, probability: (above - value) / (above - below) },
      { value: above, probability: (value - below) / (above - below) },
    ];
  });
}

/** Rounds `count` copies of the value. */
export function draw({ value, source, target, seed }: Setup, count: number): number[] {
  return tf.tidy(() => {
    const copies = tf.cast(tf.fill([count], value, 'float64'), source);
    return tf.stochasticCast(copies, target, { seed }).toArray() as number[];
  });
}

/** Adds the value `steps` times to totals that are rounded to the target after every addition. */
export function runningSums(setup: Setup, steps: number): Record<'exact' | 'nearest' | 'stochastic', number[]> {
  const { source, target, seed } = setup;
  const value = heldValue(setup);
  const sums = { exact: [0], nearest: [0], stochastic: [0] };
  for (let step = 0; step < steps; step++) {
    tf.tidy(() => {
      const added = (totals: number[]) => tf.constant(totals[step] + value, source);
      sums.exact.push(value * (step + 1));
      sums.nearest.push(numberIn(toNearest(added(sums.nearest), target)));
      sums.stochastic.push(numberIn(tf.stochasticCast(added(sums.stochastic), target, { seed, offset: step })));
    });
  }
  return sums;
}

/** How a running sum stopped following the exact one, if it did, and after how many additions. */
export function endOf(
  totals: number[],
  setup: Setup,
): { how: 'overflow' | 'limit' | 'stall'; after: number } | undefined {
  const value = heldValue(setup);
  if (value === 0 || !Number.isFinite(value)) return undefined;
  const last = totals[totals.length - 1];
  const after = totals.findIndex((total) => Object.is(total, last) || total === last);
  if (!Number.isFinite(last)) return { how: 'overflow', after };
  if (last === Number(tf.dtypeInfo(setup.target)[value > 0 ? 'max' : 'min'])) return { how: 'limit', after };
  return after < totals.length - 1 ? { how: 'stall', after } : undefined;
}
