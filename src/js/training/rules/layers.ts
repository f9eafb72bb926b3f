// The rules of convolution, pooling and resizing. Their backward ops are linear, so each family is closed under them.

import type { AttributesOf } from '../../graph/dispatch/attributes.js';
import { bind, type Value } from '../../graph/dispatch/bind.js';
import { zerosLike } from '../../lib/algebra.js';
import * as ops from '../../lib/ops.js';
import { inDType } from '../../lib/scalars.js';
import { cropAndResize } from './crop.js';
import { sumInto, undoneBy } from './movement.js';
import type { Rules } from './rule.js';
import { integers, shapeOf } from './shapes.js';

const inputGradient = (g: Value, filter: Value, input: Value, attributes: AttributesOf<'conv2d'>): Value =>
  ops.conv2dInputGradient(g, filter, shapeOf(input), attributes);

const filterGradient = (input: Value, g: Value, filter: Value, attributes: AttributesOf<'conv2d'>): Value =>
  ops.conv2dFilterGradient(input, g, shapeOf(filter), attributes);

export const layerRules = (): Rules => ({
  conv2d: (g, { inputs: [x, filter], attributes }) => [
    () => inputGradient(g, filter, x, attributes),
    () => filterGradient(x, g, filter, attributes),
  ],
  'conv2d.inputGradient': (g, { inputs: [y, filter], attributes }) => [
    () => ops.conv2d(g, filter, attributes),
    () => filterGradient(g, y, filter, attributes),
  ],
  'conv2d.filterGradient': (g, { inputs: [x, y], attributes }) => [
    () => inputGradient(y, g, x, attributes),
    () => ops.conv2d(x, g, attributes),
  ],
  maxPool: (g, { inputs: [x, ...window], attributes }) => [
    () => bind('maxPool.gradient', [x, g, ...window], attributes),
  ],
  'maxPool.gradient': (g, { inputs: [x, , ...window], attributes }) => [
    () => zerosLike(x),
    () => bind('maxPool.take', [x, g, ...window], attributes),
  ],
  'maxPool.take': (g, { inputs: [x, , ...window], attributes }) => [
    () => zerosLike(x),
    () => bind('maxPool.gradient', [x, g, ...window], attributes),
  ],
  avgPool: (g, { inputs: [x, ...window], attributes }) => [
    () => bind('avgPool.gradient', [g, ...window, shapeOf(x)], attributes),
  ],
  'avgPool.gradient': (g, { inputs: [, size, strides], attributes }) => [
    () => ops.avgPool(g, size, strides, attributes),
  ],
  dilation2d: (g, { inputs, attributes }) => {
    const places = ops.dilation2dArgMax(inputs[0], inputs[1], attributes);
    return inputs.map((x, i) => () => sumInto(x, g, places[i]));
  },
  sumNeighbors: undoneBy('sumNeighbors'),
  resize: (g, { inputs: [x], attributes }) => [
    () => {
      const wide = x.dtype === 'float64' ? inDType(g, x.dtype) : g;
      return inDType(ops.resizeGradient(wide, shapeOf(x), attributes), x.dtype);
    },
  ],
  resizeNearest: (g, { inputs: [x], attributes }) => [() => ops.resizeGradient(g, shapeOf(x), attributes)],
  'resize.gradient': (g, { inputs: [y], attributes: { method = 'nearest', ...grid } }) => [
    () => {
      const size = ops.slice(shapeOf(y), integers([1]), integers([2]));
      if (method === 'nearest') return ops.resizeNearest(g, size, grid);
      return inDType(ops.resize(g, size, { method, ...grid }), y.dtype);
    },
  ],
  // The weights come from sizes alone, so only the images have a gradient.
  bandedProduct: (g, { inputs: [, weights, reads], attributes }) => [
    () => ops.bandedProduct(g, ops.transpose(weights), ops.transpose(reads), attributes),
  ],
  cropAndResize,
});
