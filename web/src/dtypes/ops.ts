import * as tf from 'tensorcast';

/** What follows an op's first tensor. */
export type SecondArgument = 'tensor' | 'dtype' | 'none';

type OpName = keyof typeof tf;

export const OP_GROUPS: { group: string; second: SecondArgument; choices: OpName[] }[] = [
  {
    group: 'Arithmetic',
    second: 'tensor',
    choices: [
      'divide',
      'floorDiv',
      'floorMod',
      'divideNoNan',
      'add',
      'subtract',
      'multiply',
      'maximum',
      'minimum',
      'matmul',
    ],
  },
  {
    group: 'Comparison and logic',
    second: 'tensor',
    choices: ['equal', 'notEqual', 'less', 'lessEqual', 'greater', 'greaterEqual', 'logicalAnd', 'logicalOr'],
  },
  { group: 'To a dtype', second: 'dtype', choices: ['cast', 'saturateCast', 'bitcast', 'onesLike', 'zerosLike'] },
  {
    group: 'One tensor',
    second: 'none',
    choices: [
      'negative',
      'abs',
      'square',
      'sqrt',
      'floor',
      'ceil',
      'round',
      'exp',
      'log',
      'tanh',
      'sigmoid',
      'relu',
      'softmax',
      'isNan',
      'isFinite',
      'logicalNot',
      'real',
      'imag',
    ],
  },
  {
    group: 'Reductions',
    second: 'none',
    choices: ['reduceSum', 'reduceMean', 'reduceMax', 'reduceMin', 'argMax', 'argMin', 'cumsum', 'size'],
  },
];

export function secondArgumentOf(op: string): SecondArgument {
  return OP_GROUPS.find(({ choices }) => choices.includes(op as OpName))?.second ?? 'none';
}

/** Calls the package's function of that name. */
export function callOp(op: string, ...operands: unknown[]): tf.Tensor {
  return (tf as unknown as Record<string, (...operands: unknown[]) => tf.Tensor>)[op](...operands);
}

/** The enum's numbers in order, without the `_REF` forms that start at 101. */
export const ENUM_NUMBERS = Object.values<number>(tf.DataType)
  .filter((number) => number > 0 && number < 100)
  .sort((a, b) => a - b);
