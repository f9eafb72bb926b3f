import * as tf from 'tensorcast';

/** What follows an op's first tensor. */
export type SecondArgument = 'tensor' | 'dtype' | 'none';

type Op = (...operands: never[]) => unknown;

// Each function is named here, since looking one up in `tf` would make the first view load the whole package.
const GROUPS: { group: string; second: SecondArgument; ops: Record<string, Op> }[] = [
  {
    group: 'Arithmetic',
    second: 'tensor',
    ops: {
      divide: tf.divide,
      floorDiv: tf.floorDiv,
      floorMod: tf.floorMod,
      divideNoNan: tf.divideNoNan,
      add: tf.add,
      subtract: tf.subtract,
      multiply: tf.multiply,
      maximum: tf.maximum,
      minimum: tf.minimum,
      matmul: tf.matmul,
    },
  },
  {
    group: 'Comparison and logic',
    second: 'tensor',
    ops: {
      equal: tf.equal,
      notEqual: tf.notEqual,
      less: tf.less,
      lessEqual: tf.lessEqual,
      greater: tf.greater,
      greaterEqual: tf.greaterEqual,
      logicalAnd: tf.logicalAnd,
      logicalOr: tf.logicalOr,
    },
  },
  {
    group: 'To a dtype',
    second: 'dtype',
    ops: {
      cast: tf.cast,
      saturateCast: tf.saturateCast,
      bitcast: tf.bitcast,
      onesLike: tf.onesLike,
      zerosLike: tf.zerosLike,
    },
  },
  {
    group: 'One tensor',
    second: 'none',
    ops: {
      negative: tf.negative,
      abs: tf.abs,
      square: tf.square,
      sqrt: tf.sqrt,
      floor: tf.floor,
      ceil: tf.ceil,
      round: tf.round,
      exp: tf.exp,
      log: tf.log,
      tanh: tf.tanh,
      sigmoid: tf.sigmoid,
      relu: tf.relu,
      softmax: tf.softmax,
      isNan: tf.isNan,
      isFinite: tf.isFinite,
      logicalNot: tf.logicalNot,
      real: tf.real,
      imag: tf.imag,
    },
  },
  {
    group: 'Reductions',
    second: 'none',
    ops: {
      reduceSum: tf.reduceSum,
      reduceMean: tf.reduceMean,
      reduceMax: tf.reduceMax,
      reduceMin: tf.reduceMin,
      argMax: tf.argMax,
      argMin: tf.argMin,
      cumsum: tf.cumsum,
      size: tf.size,
    },
  },
];

export const OP_GROUPS = GROUPS.map(({ group, ops }) => ({ group, choices: Object.keys(ops) }));

const groupOf = (op: string) => GROUPS.find(({ ops }) => Object.hasOwn(ops, op));

export function secondArgumentOf(op: string): SecondArgument {
  return groupOf(op)?.second ?? 'none';
}

export function callOp(op: string, ...operands: unknown[]): tf.Tensor {
  return groupOf(op)?.ops[op](...(operands as never[])) as tf.Tensor;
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
