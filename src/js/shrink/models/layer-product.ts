// Sees a layer as one matrix product: rows of its input, times its weights as [inputs, outputs].

import * as tf from '../../api/index.js';
import { elementCount } from '../../formats/tensor-def.js';
import type { Application } from '../../graph/dispatch/bind.js';
import { knownNumbers } from '../../graph/dispatch/known.js';
import type { GraphNode } from '../../graph/node.js';
import type { Tensor } from '../../runtime/tensor.js';
import { countTo } from '../count-to.js';
import { opOf } from '../walk.js';
import { isConstant, type LayerWeight } from './layer-weights.js';

export interface LayerProduct {
  /** The node whose values the weights multiply, and how many of them each output sums over. */
  readonly input: GraphNode;
  readonly depth: number;
  /** From the stored tensor's layout to [depth, outputs], and back. */
  toMatrix(stored: Tensor): Tensor;
  fromMatrix(matrix: Tensor): Tensor;
  /** About `most` rows of a value of `input`, as [rows, depth]. `turn` varies which. */
  rowsOf(x: Tensor, most: number, turn: number): Tensor;
}

/** A transpose of a tensor that is first given a shape. */
interface Move {
  readonly shape: readonly number[];
  readonly order: readonly number[];
}

/** A scale for each output, as a folded batch norm gives, does not change which rounding is best. */
const KEEPS_ORDER = /^(|identity|stopGradient|ensureShape|cast|reshape|expandDims|squeeze|multiply)$/;

const fixedShape = ({ shape }: GraphNode): number[] | undefined =>
  shape?.includes(null) === false ? (shape as number[]) : undefined;

/** Spreads `most` picks over `count` by the golden ratio, which keeps clear of any period. */
function spread(count: number, most: number, turn: number): number[] {
  return count <= most
    ? countTo(count)
    : countTo(most).map((i) => Math.floor((((turn * most + i) * 0.6180339887498949) % 1) * count));
}

/** The windows at some pixels of NHWC images. Each group of channels gives a row, so all groups share one rounding. */
function patchesOf(
  x: Tensor,
  [height, width, depth]: readonly number[],
  { attributes }: Application,
  most: number,
  turn: number,
): Tensor {
  const [batch, rows, columns, channels] = x.shape;
  const rates = [attributes.dilations ?? 1].flat() as number[];
  const [down, across] = [rates[0], rates[rates.length - 1]];
  const spans = [(height - 1) * down, (width - 1) * across];
  // Without padding a window lies inside the image. With it, any pixel may be a window's centre.
  const isPadded = attributes.padding === 'SAME' || attributes.padding === 'EXPLICIT';
  const [tops, lefts] = isPadded ? [rows, columns] : [rows - spans[0], columns - spans[1]];
  const groups = channels / depth;
  const outside = batch * rows * columns;
  const sources = spread(batch * tops * lefts, Math.ceil(most / groups), turn).flatMap((place) =>
    countTo(height * width).map((tap) => {
      const row = (Math.floor(place / lefts) % tops) + Math.floor(tap / width) * down - (isPadded ? spans[0] >> 1 : 0);
      const column = (place % lefts) + (tap % width) * across - (isPadded ? spans[1] >> 1 : 0);
      const isInside = row >= 0 && row < rows && column >= 0 && column < columns;
      return isInside ? (Math.floor(place / lefts / tops) * rows + row) * columns + column : outside;
    }),
  );
  const pixels = tf.pad(x.reshape([outside, channels]), [
    [0, 1],
    [0, 0],
  ]);
  const windows = tf.gather(pixels, Int32Array.from(sources)).reshape([-1, height * width, groups, depth]);
  return tf.transpose(windows, [0, 2, 1, 3]).reshape([-1, height * width * depth]);
}

/** The axes that a product sums over, in its weight and in its other input, where they count from the last. */
function summedAxes({ op, attributes }: Application, index: number, rank: number): [number[], number[]] | undefined {
  if (op.name === 'conv2d.inputGradient') return [[3], [-1]];
  if (op.name === 'matmul') {
    const axes = [attributes.transposeA ? -2 : -1, attributes.transposeB ? -1 : -2];
    return [[rank + axes[index]], [axes[1 - index]]];
  }
  const [operands = '', result] = String(attributes.equation).split('->');
  const [own, other] = [index, 1 - index].map((i) => operands.split(',')[i]);
  if (op.name !== 'einsum' || own.length !== rank) return undefined;
  const summed = [...own].filter((label) => other.includes(label) && !result.includes(label));
  if (summed.length === 0 || summed.some((label) => other.indexOf(label) < other.indexOf('...'))) return undefined;
  return [summed.map((label) => own.indexOf(label)), summed.map((label) => other.indexOf(label) - other.length)];
}

/** The transposes on the way from the stored tensor to the layer, unless it is cut, joined or repeated there. */
function movesOf({ def, path, order: first }: LayerWeight): Move[] | undefined {
  const moves: Move[] = first ? [{ shape: def.shape, order: first }] : [];
  for (let i = 1; i < path.length - 1; i++) {
    const [shape, after] = [fixedShape(path[i - 1]), fixedShape(path[i])];
    if (!shape || !after || elementCount(after) !== elementCount(def.shape)) return undefined;
    if (KEEPS_ORDER.test(opOf(path[i]))) continue;
    const [, given] = path[i].record.operands;
    const order =
      opOf(path[i]) === 'transpose' && (given ? knownNumbers(given as GraphNode) : countTo(shape.length).reverse());
    if (!order) return undefined;
    moves.push({ shape, order: order.map((axis) => (axis + shape.length) % shape.length) });
  }
  return moves;
}

/** Undefined for a layer that is no such product, as an embedding is not. */
export function layerProduct(weight: LayerWeight): LayerProduct | undefined {
  const [operand, layer] = weight.path.slice(-2);
  const application = layer.record.application as Application;
  const index = application.inputs.indexOf(operand);
  const input = application.inputs[1 - index] as GraphNode;
  const [shape, moves] = [fixedShape(operand), movesOf(weight)];
  const isConvolution = application.op.name === 'conv2d';
  const isPair = application.op.name !== 'einsum' || application.inputs.length === 2;
  if (!shape || !moves || !isPair || isConstant(input)) return undefined;
  const window = [shape[0], shape[1], application.attributes.depthwise ? 1 : shape[2]];
  const [own, others] = isConvolution ? [[], []] : (summedAxes(application, index, shape.length) ?? []);
  if (!own || !others) return undefined;
  const depth = elementCount(isConvolution ? window : own.map((axis) => shape[axis]));
  moves.push({ shape, order: [...own, ...countTo(shape.length).filter((axis) => !own.includes(axis))] });
  return {
    input,
    depth,
    toMatrix: (stored) =>
      moves.reduce((x, move) => tf.transpose(x.reshape(move.shape), move.order), stored).reshape([depth, -1]),
    fromMatrix: (matrix) =>
      moves
        .reduceRight(
          (x, { shape: from, order }) =>
            tf.transpose(
              x.reshape(order.map((axis) => from[axis])),
              order.map((_, axis) => order.indexOf(axis)),
            ),
          matrix,
        )
        .reshape(weight.def.shape),
    rowsOf(x, most, turn) {
      if (isConvolution) return patchesOf(x, window, application, most, turn);
      const summed = others.map((axis) => axis + x.rank);
      const rows = tf
        .transpose(x, [...countTo(x.rank).filter((axis) => !summed.includes(axis)), ...summed])
        .reshape([-1, depth]);
      return tf.gather(rows, Int32Array.from(spread(rows.shape[0], most, turn)));
    },
  };
}
