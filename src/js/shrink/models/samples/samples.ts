// The inputs that guide the rounding, and the others that the result is measured on.

import * as tf from '../../../api/index.js';
import type { Fail } from '../../../formats/failure.js';
import { elementCount } from '../../../formats/tensor-def.js';
import { toTensor } from '../../../graph/dispatch/to-tensor.js';
import type { TensorLike } from '../../../graph/operand-types.js';
import { typeNamed } from '../../../runtime/dtypes.js';
import { formatShape, quote } from '../../../runtime/errors.js';
import { Tensor } from '../../../runtime/tensor.js';
import { countTo } from '../../count-to.js';
import { describeMadeUp, madeUpShape, madeUpValue, type SamplePort } from './made-up.js';

export interface Sample {
  /** Makes the inputs of one run, which the caller frees. */
  inputs(): Map<string, Tensor>;
  /** Whether its pictures are nearly black. Such runs are judged apart, since the others would drown them. */
  readonly isDark: boolean;
}

/** Which inputs a model was measured on. */
export interface SampleReport {
  /** Whether all of them came from `calibration`. */
  source: 'calibration' | 'made up';
  /** How many samples guided the rounding, and how many others measured the outputs. */
  guiding: number;
  measuring: number;
  /** What was made up, for each input that `calibration` lacked. */
  madeUp: string[];
}

export interface Samples {
  readonly guiding: readonly Sample[];
  readonly measuring: readonly Sample[];
  readonly report: SampleReport;
}

/** Runs, each of which is a batch of about this many input values where the model allows. */
const [GUIDING_RUNS, MEASURING_RUNS] = [24, 8];
const BATCH_VALUES = 2 ** 14;
const LARGEST_BATCH = 64;

/** The values that were given for one input, along the first axis. */
interface Column {
  readonly values: Tensor;
  /** How many of them a run takes: undefined if it takes any number, and 0 if it takes one without that axis. */
  readonly batch: number | undefined;
}

function columnOf({ name, dtype, shape }: SamplePort, given: TensorLike, fail: Fail): Column {
  const values = given instanceof Tensor ? tf.identity(given) : toTensor('convertModel', given, typeNamed(dtype));
  const fitsFrom = (first: number, skipped: number): boolean =>
    !shape ||
    (values.rank - first === shape.length - skipped &&
      shape.slice(skipped).every((size, i) => (size ?? values.shape[first + i]) === values.shape[first + i]));
  if (values.dtype.includes('float') && tf.reduceAny(tf.isNan(values)).item())
    fail(`the calibration of ${quote(name)} holds a NaN`, 'INVALID_VALUE');
  if (values.size === 0) fail(`the calibration has no samples for ${quote(name)}`);
  if (values.rank > 0 && shape?.length !== 0 && fitsFrom(1, 1) && values.shape[0] >= (shape?.[0] ?? 0))
    return { values, batch: shape?.[0] ?? undefined };
  if (values.rank > 0 && fitsFrom(1, 0)) return { values, batch: 0 };
  if (fitsFrom(0, 0)) return { values: tf.expandDims(values, 0), batch: 0 };
  return fail(
    `the input ${quote(name)} has shape ${formatShape(shape)}, so its calibration cannot have ${formatShape(values.shape)}`,
    'INVALID_SHAPE',
  );
}

/** How many runs a column is enough for. */
const runsOf = ({ values, batch }: Column, size: number): number =>
  Math.floor(values.shape[0] / (batch === undefined ? size : batch || 1));

function takeRun(column: Column, run: number, size: number): Tensor {
  const count = column.batch ?? size;
  const first = (run % Math.max(1, runsOf(column, size))) * (count || 1);
  return tf.gather(
    column.values,
    count === 0 ? first : countTo(count).map((i) => (first + i) % column.values.shape[0]),
  );
}

/** `given` has samples for some inputs or none. The samples keep tensors of their own, so collect and free those. */
export function samplesFor(ports: readonly SamplePort[], given: ReadonlyMap<string, TensorLike>, fail: Fail): Samples {
  const columns = new Map(
    ports.flatMap((port) =>
      given.has(port.name) ? [[port.name, columnOf(port, given.get(port.name) as TensorLike, fail)] as const] : [],
    ),
  );
  const missing = ports.filter(({ name, hasDefault }) => !columns.has(name) && !hasDefault);
  const batched = [...columns.values()].filter(({ batch }) => batch === undefined).map(({ values }) => values);
  const valuesEach = Math.max(
    1,
    ...batched.map((x) => x.size / x.shape[0]),
    ...missing.map((port) => elementCount(madeUpShape(port, 1))),
  );
  const isFree = batched.length > 0 || missing.some(({ shape }) => shape?.[0] === null);
  const fixed = ports.find(({ shape }) => (shape?.length ?? 0) > 1 && shape?.[0] !== null)?.shape?.[0];
  // Few samples are run in small batches, so that there are some to guide and some to measure.
  const most = Math.min(
    LARGEST_BATCH,
    BATCH_VALUES / valuesEach,
    ...batched.map(({ shape }) => shape[0] / (GUIDING_RUNS + MEASURING_RUNS)),
  );
  const size = isFree && fixed !== 1 ? Math.max(1, Math.floor(most)) : (fixed ?? 1);

  // That a model takes floats from 0 to 255 is only a guess, and from 0 to 1 they are nearly black to it.
  const isDoubtful = ({ picture, dtype }: SamplePort): boolean => picture?.range[1] === 255 && dtype.includes('float');
  const sample = (run: number): Sample => {
    const isDark = Math.floor(run / 4) % 4 === 1 && missing.some(isDoubtful);
    const madeUp = (port: SamplePort, i: number): [string, Tensor] => {
      const value = madeUpValue(port, size, 1 + run * ports.length + i, fail);
      return [port.name, isDark && isDoubtful(port) ? value.divide(255) : value];
    };
    const taken = ([name, column]: [string, Column]): [string, Tensor] => [name, takeRun(column, run, size)];
    return { isDark, inputs: () => new Map([...Array.from(columns, taken), ...missing.map(madeUp)]) };
  };
  const available =
    columns.size > 0
      ? Math.max(...Array.from(columns.values(), (column) => runsOf(column, size)))
      : GUIDING_RUNS + MEASURING_RUNS;
  const count = Math.min(available, GUIDING_RUNS + MEASURING_RUNS);
  // Both kinds are taken from all through the samples, which may be sorted by class.
  const runs = countTo(count).map((i) => Math.floor((i * available) / count));
  const every = count < 8 ? 2 : (GUIDING_RUNS + MEASURING_RUNS) / MEASURING_RUNS;
  const [measuring, guiding] = [true, false].map((isMeasured) =>
    runs.filter((_, i) => (i % every === 0) === isMeasured).map((run) => sample(run)),
  );
  const report = {
    guiding: guiding.length * size,
    measuring: measuring.length * size,
    madeUp: missing.map(describeMadeUp),
  };
  return {
    guiding,
    measuring,
    report: { source: columns.size > 0 && missing.length === 0 ? 'calibration' : 'made up', ...report },
  };
}
