// TFLite_Detection_PostProcess, the end of an SSD: decodes boxes from their anchors, and suppresses overlapping ones.
import { checkLimit, MOST_OUTPUTS } from '../../../../formats/limits.js';
import type { Value } from '../../../../graph/dispatch/bind.js';
import * as ops from '../../../../lib/ops.js';
import { inDType } from '../../../../lib/scalars.js';
import { readFlexNumbers } from '../file/flexbuffer.js';
import type { Operation } from '../operation.js';

const DEFAULTS: Readonly<Record<string, number>> = { detections_per_class: 100, use_regular_nms: 0 };

type Option = (name: string) => number;

/** The detections in order, as the anchor, the class and the score of each; and how many boxes they have. */
interface Detections {
  readonly anchors: Value;
  readonly classes: Value;
  readonly scores: Value;
  readonly count: Value;
}

/** From offsets and log sizes, as [y, x, height, width], to [top, left, bottom, right]. */
function decodeBoxes(encodings: Value, anchors: Value, option: Option): Value {
  const scales = Float32Array.from(['y', 'x', 'h', 'w'], (axis) => option(`${axis}_scale`));
  const halves = (x: Value): Value[] => ops.split(x, 1, undefined, { count: 2 });
  const [offsets, logSizes] = halves(ops.divide(ops.slice(encodings, [0, 0], [-1, 4]), scales));
  const [anchorCenters, anchorSizes] = halves(anchors);
  const centers = ops.add(ops.multiply(offsets, anchorSizes), anchorCenters);
  const radii = ops.multiply(ops.multiply(ops.exp(logSizes), anchorSizes), 0.5);
  return ops.concat([ops.subtract(centers, radii), ops.add(centers, radii)], 1);
}

/** The indices of the boxes that are kept. A score at the threshold counts, unlike in the op itself. */
function suppress(boxes: Value, scores: Value, most: number, option: Option): Value {
  const eligible = ops.where(ops.greaterEqual(scores, option('nms_score_threshold')), scores, -Infinity);
  return ops.nonMaxSuppression(boxes, eligible, most, option('nms_iou_threshold'), -Infinity, 0)[0];
}

/** Suppresses once, by each box's best score. */
function detectFast(boxes: Value, scores: Value, classCount: number, option: Option): Detections {
  const kept = suppress(boxes, ops.reduceMax(scores, 1), option('max_detections'), option);
  const [best, classes] = ops.topK(
    ops.gather(scores, kept, 0),
    Math.min(option('max_classes_per_detection'), classCount),
  );
  const anchors = ops.broadcastTo(ops.expandDims(kept, 1), ops.shape(classes));
  const flat = (x: Value): Value => ops.reshape(x, [-1]);
  return { anchors: flat(anchors), classes: flat(classes), scores: flat(best), count: ops.size(kept) };
}

/** Suppresses within each class, and keeps the best of all. */
function detectByClass(boxes: Value, scores: Value, classCount: number, option: Option): Detections {
  const byClass = ops.unstack(scores, { count: classCount, axis: 1 });
  const kept = byClass.map((column) => suppress(boxes, column, option('detections_per_class'), option));
  const anchors = ops.concat(kept, 0);
  const classes = ops.concat(
    kept.map((each, index) => ops.fill(index, ops.shape(each))),
    0,
  );
  const count = ops.minimum(ops.size(anchors), option('max_detections'));
  const [best, order] = ops.topK(ops.gatherNd(scores, ops.stack([anchors, classes], { axis: 1 })), count);
  return { anchors: ops.gather(anchors, order, 0), classes: ops.gather(classes, order, 0), scores: best, count };
}

/** Gives the boxes, classes and scores, each padded with zeros, and the number of detections. */
export function detect(op: Operation): Value[] {
  const given = readFlexNumbers(op.operator.customOptions, op.fail);
  const option: Option = (name) => given.get(name) ?? DEFAULTS[name] ?? op.fail(`its option ${name} is missing`);
  const [encodings, predictions] = op.inputs(2).map((input) => ops.squeeze(input.real(), { axes: [0] }));
  const classCount = option('num_classes');
  checkLimit(classCount, MOST_OUTPUTS / 16, 'classes', op.fail);
  // The first column may be the background.
  const skipped = ops.subtract(ops.gather(ops.shape(predictions), 1, 0), classCount);
  const scores = ops.slice(predictions, [0, skipped], [-1, classCount]);
  const boxes = decodeBoxes(encodings, op.input(2).real(), option);
  const found = (option('use_regular_nms') ? detectByClass : detectFast)(boxes, scores, classCount, option);
  const length = option('max_detections') * option('max_classes_per_detection');
  const lacking = ops.subtract(length, ops.size(found.anchors));
  const padded = (x: Value, ...inner: number[]): Value =>
    ops.reshape(ops.pad(inDType(x, 'float32'), 0, [[0, lacking], ...inner.map(() => Int32Array.of(0, 0))]), [
      1,
      length,
      ...inner,
    ]);
  const count = ops.reshape(inDType(found.count, 'float32'), [1]);
  return [padded(ops.gather(boxes, found.anchors, 0), 4), padded(found.classes), padded(found.scores), count];
}
