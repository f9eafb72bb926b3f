// The first view loads only tensorcast/core. The few ops that it lacks are fetched when one is picked.
import * as tf from 'tensorcast/core';

/** What follows an op's first tensor. */
export type SecondArgument = 'tensor' | 'dtype' | 'none';

export type Argument = tf.Tensor | tf.DTypeLike;

/** Runs and explains ops by name. */
export interface Ops {
  explain: typeof tf.explain;
  call(op: string, ...operands: Argument[]): tf.Tensor;
}

const group = (label: string, second: SecondArgument, names: string) => ({
  group: label,
  second,
  choices: names.split(' '),
});

export const OP_GROUPS = [
  group('Arithmetic', 'tensor', 'divide floorDiv floorMod divideNoNan add subtract multiply maximum minimum matmul'),
  group('Comparison and logic', 'tensor', 'equal notEqual less lessEqual greater greaterEqual logicalAnd logicalOr'),
  group('To a dtype', 'dtype', 'cast saturateCast bitcast onesLike zerosLike'),
  group(
    'One tensor',
    'none',
    'negative abs square sqrt floor ceil round exp log tanh sigmoid relu softmax isNan isFinite logicalNot real imag',
  ),
  group('Reductions', 'none', 'reduceSum reduceMean reduceMax reduceMin argMax argMin cumsum size'),
];

const groupOf = (op: string) => OP_GROUPS.find(({ choices }) => choices.includes(op));

export function secondArgumentOf(op: string): SecondArgument {
  return groupOf(op)?.second ?? 'none';
}

const coreFunctions = tf as unknown as Record<string, (...operands: Argument[]) => tf.Tensor>;
const coreOps: Ops = { explain: tf.explain, call: (op, ...operands) => coreFunctions[op](...operands) };
let otherOps: Ops | undefined;

/** What runs `op`, or undefined until `loadOtherOps` has finished. */
export const opsFor = (op: string): Ops | undefined => (op in coreFunctions ? coreOps : otherOps);

export async function loadOtherOps(): Promise<void> {
  ({ otherOps } = await import('./other-ops.js'));
}

/** The package's messages name its functions bare. Here they are written as the code beside them is, so that they run. */
export function withNamespace(message: string): string {
  return message.replace(/(?<![\w.])(\w+)\(/g, (call, name) =>
    groupOf(name) || name === 'constant' ? `tf.${call}` : call,
  );
}

/** The enum's numbers in order, without the `_REF` forms that start at 101. */
export const ENUM_NUMBERS = Object.values<number>(tf.DataType)
  .filter((number) => number > 0 && number < 100)
  .sort((a, b) => a - b);
