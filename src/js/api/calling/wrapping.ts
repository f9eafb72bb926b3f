// Nobody who typed plain numbers asked for integers that wrap. Such a call is made again in floats, and compared.

import type { Arg, Value } from '../../graph/dispatch/bind.js';
import { eagerly, withObserver } from '../../graph/dispatch/context.js';
import { readInput } from '../../graph/dispatch/inputs.js';
import { GraphNode } from '../../graph/node.js';
import * as ops from '../../lib/ops.js';
import type { TypeRecord } from '../../runtime/dtypes.js';
import { refuse, TensorcastError } from '../../runtime/errors.js';
import { tidy } from '../../runtime/scope.js';
import { Tensor } from '../../runtime/tensor.js';
import { Literal, Typed } from '../../runtime/values/literal.js';

/** The functions whose integers can wrap, and the positions of their operands. */
// biome-ignore format: a line for each name would only be longer.
const OPERANDS: Readonly<Record<string, readonly number[] | undefined>> = {
  add: [0, 1], subtract: [0, 1], multiply: [0, 1], pow: [0, 1], squaredDifference: [0, 1], floorDiv: [0, 1],
  truncatediv: [0, 1], square: [0], negative: [0], abs: [0], reduceSum: [0], reduceProd: [0], cumsum: [0], cumprod: [0],
  segmentSum: [0], unsortedSegmentSum: [0], unsortedSegmentProd: [0], addN: [0], scatterNd: [1],
  tensorScatterNdAdd: [0, 2], matmul: [0, 1], tensordot: [0, 1], einsum: [1], 'linalg.matvec': [0, 1],
  'linalg.trace': [0], 'nn.biasAdd': [0, 1],
};
/** Their operands come as one list. */
const LISTS = ['addN', 'einsum'];

/** Whether a plain number beside such a tensor has to be watched. */
export const isNarrow = ({ info }: TypeRecord): boolean => info.bytes <= 2 && info.kind !== 'float';

const WRAPPING = new Set(Object.keys(OPERANDS));

/** The quick test that every call makes of its result. */
export function mayHaveWrapped(caller: string, result: unknown): result is Value {
  return (
    WRAPPING.has(caller) &&
    result instanceof Typed &&
    (result.type.info.kind === 'int' || result.type.info.kind === 'uint')
  );
}

function isPlain(value: unknown): boolean {
  const input = value instanceof Typed || readInput('', value);
  return input instanceof Literal && input.type === undefined;
}

/** The first true result that `result` does not hold. A wrapped one is off by a multiple of its dtype's range. */
function firstMisfit(result: Tensor, truth: Tensor): number | undefined {
  const error = ops.abs(ops.subtract(ops.cast(result, { dtype: truth.dtype }), truth));
  const at = (ops.less(error, 2 ** (result.type.info.bits - 2)) as Tensor).bytes().indexOf(0);
  return at < 0 ? undefined : truth.data()[at];
}

/** A graph keeps a refusal, such as of a zero divisor, for a run that needs the node. */
function unlessRefused(call: () => unknown): unknown {
  try {
    return call();
  } catch (error) {
    if (error instanceof TensorcastError) return undefined;
    throw error;
  }
}

/**
 * Refuses an integer `result` that has wrapped, if all the operands were plain, or a plain one met a tensor of 8 or 16
 * bits in an eager call. `call` is the function's body, and `args` are its required arguments and its options.
 */
export function refuseWrapping(
  caller: string,
  args: readonly unknown[],
  call: (...args: unknown[]) => unknown,
  result: Value,
): void {
  const positions = OPERANDS[caller] ?? [];
  const isList = LISTS.includes(caller);
  const plain = positions.flatMap((i) => (isList ? (args[i] as unknown[]) : [args[i]])).map(isPlain);
  const isAllPlain = plain.every(Boolean);
  if (!isAllPlain && !(result instanceof Tensor && isNarrow(result.type) && plain.includes(true))) return;
  if (args.flat().some((arg) => arg instanceof GraphNode)) return;
  const dtype = isAllPlain ? 'float64' : 'float32';
  const widen = (x: unknown): Value => ops.cast(x as Arg, { dtype });
  const compare = (): number | undefined => {
    const wide = args.map((arg, i) =>
      !positions.includes(i) ? arg : isList ? (arg as unknown[]).map(widen) : widen(arg),
    );
    const integers = result instanceof Tensor ? result : unlessRefused(() => call(...args));
    return integers === undefined ? undefined : firstMisfit(integers as Tensor, call(...wide) as Tensor);
  };
  const misfit = eagerly(() => withObserver(undefined, () => tidy(compare)));
  if (misfit === undefined) return;
  if (result instanceof Tensor) result.dispose();
  const remedy = isAllPlain
    ? "plain whole numbers are integers, so cast one first, as in cast(x, 'float64')"
    : "cast the tensor first, as in cast(x, 'float32')";
  refuse('INVALID_VALUE', caller, `the result ${misfit} does not fit ${result.dtype}, and would wrap; ${remedy}`);
}
