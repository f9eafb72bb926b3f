// Installs the chained methods. The functions need the classes, so the classes cannot import the functions.
import { Typed } from '../values/literal.js';
import { gather } from './arrays/indexing.js';
import { index } from './arrays/slicing.js';
import { cast } from './casts.js';
import {
  abs,
  add,
  ceil,
  clipByValue,
  divide,
  equal,
  exp,
  floor,
  floorDiv,
  floorMod,
  greater,
  greaterEqual,
  less,
  lessEqual,
  log,
  logicalAnd,
  logicalNot,
  logicalOr,
  maximum,
  minimum,
  multiply,
  negative,
  notEqual,
  pow,
  reciprocal,
  relu,
  round,
  rsqrt,
  sigmoid,
  sign,
  sqrt,
  square,
  subtract,
  tanh,
} from './elementwise.js';
import { matmul } from './matmul.js';
import type { Methods } from './method-types.js';
import {
  argMax,
  argMin,
  cumsum,
  reduceAll,
  reduceAny,
  reduceMax,
  reduceMean,
  reduceMin,
  reduceProd,
  reduceSum,
  softmax,
} from './reductions.js';
import { broadcastTo, expandDims, reshape, slice, squeeze, transpose } from './shapes.js';

// biome-ignore format: a line for each name would only be longer.
const functions: Record<keyof Methods, (...args: never[]) => unknown> = {
  abs, add, argMax, argMin, broadcastTo, cast, ceil, clipByValue, cumsum, divide, equal, exp, expandDims, floor,
  floorDiv, floorMod, gather, greater, greaterEqual, index, less, lessEqual, log, logicalAnd, logicalNot, logicalOr,
  matmul, maximum, minimum, multiply, negative, notEqual, pow, reciprocal, reduceAll, reduceAny, reduceMax,
  reduceMean, reduceMin, reduceProd, reduceSum, relu, reshape, round, rsqrt, sigmoid, sign, slice, softmax, sqrt,
  square, squeeze, subtract, tanh, transpose,
};

for (const [name, call] of Object.entries(functions)) {
  Object.defineProperty(Typed.prototype, name, {
    value(this: never, ...args: never[]): unknown {
      return call(this, ...args);
    },
    configurable: true,
    writable: true,
  });
}
