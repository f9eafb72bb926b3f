// The rule of cropAndResize, each of whose samples blends the pixels around a place that its box decides.

import type { Value } from '../../graph/dispatch/bind.js';
import { atMost, both, less, minus, negative, over, plus, times, where, zerosLike } from '../../lib/algebra.js';
import * as ops from '../../lib/ops.js';
import { countUpTo, inDType, sizeAlong } from '../../lib/scalars.js';
import { addAll } from '../../lib/sums.js';
import type { Rule } from './rule.js';
import { asIndices, integers, shapedLike } from './shapes.js';

/** A pixel that each sample along one axis reads, its weight, and that weight's derivative by the sample's place. */
interface Tap {
  readonly pixel: Value;
  readonly weight: Value;
  readonly slope: Value;
}

/** The samples along the height (0) or the width (1), laid out to broadcast against [box, row, column]. */
class Samples {
  readonly taps: Tap[];
  readonly #edge: Value;
  /** How far each is from its box's first edge to the second. */
  readonly #along: Value;

  constructor(images: Value, boxes: Value, crops: Value, axis: number, nearest: boolean) {
    const count = sizeAlong(crops, 1 + axis);
    const [from, to] = [axis, axis + 2].map((side) => ops.reshape(ops.gather(boxes, side, 1), [-1, 1, 1]));
    const edge = inDType(minus(sizeAlong(images, 1 + axis), 1), 'float32');
    const index = ops.reshape(countUpTo(count, 'float32'), axis === 0 ? [-1, 1] : [-1]);
    const gaps = inDType(ops.maximum(minus(count, 1), 1), 'float32');
    // The kernel's own steps, since a rounding decides whether the last sample is inside.
    const spaced = plus(times(from, edge), times(index, over(times(minus(to, from), edge), gaps)));
    const exact = where(less(1, count), spaced, times(times(plus(from, to), 0.5), edge));
    const isInside = both(atMost(0, exact), atMost(exact, edge));
    const [place, inside] = [where(isInside, exact, 0), inDType(isInside, 'float32')];
    const before = ops.floor(place);
    const share = minus(place, before);
    this.#edge = edge;
    this.#along = where(less(1, count), over(index, gaps), 0.5);
    this.taps = nearest
      ? [{ pixel: plus(before, inDType(atMost(0.5, share), 'float32')), weight: inside, slope: zerosLike(inside) }]
      : [
          { pixel: before, weight: times(inside, minus(1, share)), slope: negative(inside) },
          { pixel: ops.ceil(place), weight: share, slope: inside },
        ];
  }

  /** The gradients of each box's two edges, from those of its samples' places. */
  toEdges(places: Value): Value[] {
    const shares = [minus(1, this.#along), this.#along];
    return shares.map((share) => ops.reduceSum(times(places, times(share, this.#edge)), integers([1, 2])));
  }
}

export const cropAndResize: Rule = (g, { inputs: [images, boxes, owners], outputs: [crops], attributes }) => {
  const [rows, columns] = [0, 1].map(
    (axis) => new Samples(images, boxes, crops, axis, attributes.method === 'nearest'),
  );
  const [batch, height, width, channels] = [0, 1, 2, 3].map((axis) => sizeAlong(images, axis));
  const pixelCount = times(times(batch, height), width);
  const firstRow = times(ops.reshape(owners, [-1, 1, 1]), height);
  const corners = rows.taps.flatMap((y) =>
    columns.taps.map((x) => ({ y, x, at: plus(times(plus(firstRow, asIndices(y.pixel)), width), asIndices(x.pixel)) })),
  );
  return [
    () => {
      const sums = corners.map(({ y, x, at }) => {
        const weight = ops.expandDims(times(y.weight, x.weight), integers(-1));
        return ops.unsortedSegmentSum(times(g, weight), at, pixelCount);
      });
      return inDType(shapedLike(addAll(sums), images), images.dtype);
    },
    () => {
      const pixels = ops.reshape(inDType(images, 'float32'), [pixelCount, channels]);
      const pulls = corners.map(({ at }) => ops.reduceSum(times(g, ops.gather(pixels, at, 0)), integers(-1)));
      const [top, bottom] = rows.toEdges(
        addAll(corners.map(({ y, x }, i) => times(pulls[i], times(y.slope, x.weight)))),
      );
      const [left, right] = columns.toEdges(
        addAll(corners.map(({ y, x }, i) => times(pulls[i], times(y.weight, x.slope)))),
      );
      return ops.stack([top, left, bottom, right], { axis: 1 });
    },
  ];
};
