// Installs the chained methods that tensorcast/core has too. The functions need the classes, so the classes cannot
// import the functions.
import { Typed } from '../runtime/values/literal.js';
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
import { reshape } from './shapes.js';

// biome-ignore format: a line for each name would only be longer.
const functions = {
  abs, add, cast, ceil, clipByValue, divide, equal, exp, floor, floorDiv, floorMod, greater, greaterEqual, less,
  lessEqual, log, logicalAnd, logicalNot, logicalOr, maximum, minimum, multiply, negative, notEqual, pow, reciprocal,
  relu, reshape, round, rsqrt, sigmoid, sign, sqrt, square, subtract, tanh,
};

export type ElementwiseMethod = keyof typeof functions;

export function installMethods(table: Record<string, (...args: never[]) => unknown>): void {
  for (const [name, call] of Object.entries(table)) {
    Object.defineProperty(Typed.prototype, name, {
      value(this: never, ...args: never[]): unknown {
        return call(this, ...args);
      },
      configurable: true,
      writable: true,
    });
  }
}

installMethods(functions);
