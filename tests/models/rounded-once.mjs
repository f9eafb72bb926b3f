// Products whose results show whether a multiplication and an addition were rounded once, or twice.
import { attr, constant, FLOAT, floats, graphDef, input, message, node } from './proto.mjs';

/** LEFT times RIGHT is 2^-24 if the last product is not rounded before it is added, and 0 if it is. */
const NEAR_ONE = 1 + 2 ** -12;
const [LEFT, RIGHT] = [
  [1, NEAR_ONE],
  [-(1 + 2 ** -11), NEAR_ONE],
];
/** Enough for several threads. */
const ROWS = 20_000;
const COLUMNS = 28;

const right = RIGHT.flatMap((value) => new Array(COLUMNS).fill(value));
const ones = message([1, message([3, 1], [3, 1], [3, 1], [3, 1])]);
const bytes = graphDef([
  ...['rows', 'image', 'right'].map((name) => input(name)),
  constant('matrix', FLOAT, [2, COLUMNS], floats(...right)),
  constant('filter', FLOAT, [1, 2, COLUMNS, 1], floats(...right)),
  node('dense', 'MatMul', ['rows', 'matrix']),
  node('batched', 'BatchMatMulV2', ['rows', 'right']),
  node('shaped', 'EnsureShape', ['image'], { shape: attr.shape([-1, 1, 2, COLUMNS]) }),
  node('depthwise', 'DepthwiseConv2dNative', ['shaped', 'filter'], { strides: ones, padding: attr.text('VALID') }),
]);

/** For each way to run the graph and each kind of product, the share of its results that were rounded once. */
export async function countRoundedOnce(tf) {
  const rows = tf.broadcastTo(LEFT, [ROWS, 2]);
  const image = tf.broadcastTo(tf.reshape(rows, [ROWS, 1, 2, 1]), [ROWS, 1, 2, COLUMNS]);
  const feeds = { rows, image, right: tf.constant(right, 'float32', [2, COLUMNS]) };
  const names = ['dense', 'depthwise', 'batched'];
  const shares = (results) =>
    Object.fromEntries(
      names.map((name) => [name, results[name].data().filter((value) => value === 2 ** -24).length / (ROWS * COLUMNS)]),
    );
  const fetches = Object.fromEntries(names.map((name) => [name, name]));
  return {
    model: shares((await tf.loadModel(bytes)).run(feeds)),
    reproducible: shares((await tf.loadModel(bytes, { reproducible: true })).run(feeds)),
    graph: shares(new tf.Session(tf.importGraphDef(bytes)).run(fetches, feeds)),
  };
}
