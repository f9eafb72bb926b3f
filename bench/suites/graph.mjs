// What a session gains over eager calls, and how its cost grows with the graph.
import * as tf from 'tensorcast';
import { bytesBeyondOutput } from '../lib/allocation.mjs';
import { byteSize, duration, figure, table, verdict } from '../lib/format.mjs';
import { timeCalls } from '../lib/timing.mjs';

const ELEMENTS = 4_194_304;

/** @type {((x: tf.Operand) => tf.Tensor | tf.GraphNode)[]} */
const CHAIN = [
  (x) => tf.subtract(x, 0.5),
  (x) => tf.multiply(x, 3),
  (x) => tf.abs(x),
  (x) => tf.add(x, 1),
  (x) => tf.square(x),
  (x) => tf.minimum(x, 4),
];

/** Frees each intermediate at once, which is eager code at its best. @param {tf.Tensor} x */
function chainEagerly(x) {
  return CHAIN.reduce((value, step) => {
    const next = /** @type {tf.Tensor} */ (step(value));
    if (value !== x) value.dispose();
    return next;
  }, x);
}

/** @param {number} rounds */
async function chain(rounds) {
  const x = tf.random.statelessUniform([ELEMENTS], 1);
  const graph = new tf.Graph();
  const input = graph.asDefault(() => tf.placeholder('float32', [ELEMENTS]));
  const output = CHAIN.reduce((value, step) => /** @type {tf.GraphNode} */ (step(value)), input);
  const session = new tf.Session(graph);
  const feeds = new Map([[input, x]]);
  const inSession = () => session.run(output, feeds);
  if (tf.tidy(() => Buffer.compare(inSession().bytes(), chainEagerly(x).bytes()))) {
    throw new Error('the session and the eager calls give different results');
  }
  const [eager, planned] = await timeCalls([() => chainEagerly(x), inSession], { rounds });
  const extra = bytesBeyondOutput(inSession);
  for (const owner of [session, graph, x]) owner.dispose();
  return [
    [
      'Six float32 elementwise ops on 4,194,304 elements',
      `${duration(planned)} in a session, ${duration(eager)} eagerly: ${figure(eager / planned)}×`,
      verdict('at least 1.5×', eager / planned >= 1.5),
    ],
    ['What that run allocates beyond its output', byteSize(extra), verdict('at most 1 MB', extra <= 1e6)],
  ];
}

/** @param {number} length */
function buildAndRun(length) {
  const graph = new tf.Graph();
  const input = graph.asDefault(() => tf.placeholder('int32', [], 'input'));
  let node = input;
  for (let i = 1; i < length; i++) node = tf.add(node, input);
  const session = new tf.Session(graph);
  const result = session.run(node, { input: 1 });
  if (result.item() !== length) throw new Error(`${length} nodes gave ${result.item()}`);
  session.dispose();
  graph.dispose();
  return result;
}

/** @param {number} rounds */
async function nodes(rounds) {
  const [small, large] = await timeCalls([() => buildAndRun(10_000), () => buildAndRun(100_000)], { rounds });
  return [
    [
      'Building and running 100,000 nodes, against 10,000',
      `${duration(large)} against ${duration(small)}: ${figure(large / small)}×`,
      verdict('about 10×, at most 15×', large / small <= 15),
    ],
  ];
}

/** @type {import('../lib/suite.js').Suite} */
export async function run({ wants, rounds = 9 }) {
  const rows = [...(wants('chain') ? await chain(rounds) : []), ...(wants('nodes') ? await nodes(rounds) : [])];
  return { details: table(['Graph', 'Measured', 'Target'], rows) };
}
