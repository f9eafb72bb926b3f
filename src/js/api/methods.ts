// Installs the rest of the chained methods.
import { gather } from './arrays/indexing.js';
import { index } from './arrays/slicing.js';
import { type ElementwiseMethod, installMethods } from './elementwise-methods.js';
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
import { broadcastTo, expandDims, slice, squeeze, transpose } from './shapes.js';

// biome-ignore format: a line for each name would only be longer.
const functions: Record<Exclude<keyof Methods, ElementwiseMethod>, (...args: never[]) => unknown> = {
  argMax, argMin, broadcastTo, cumsum, expandDims, gather, index, matmul, reduceAll, reduceAny, reduceMax, reduceMean,
  reduceMin, reduceProd, reduceSum, slice, softmax, squeeze, transpose,
};

installMethods(functions);
