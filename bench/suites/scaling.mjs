// Time per element should be flat from 4M to 40M elements.
import * as tf from 'tensorcast';
import { count, figure, table, verdict } from '../lib/format.mjs';
import { timeCalls } from '../lib/timing.mjs';

const COLUMNS = 2048;
const SIZES = [1, 2.5, 5, 10].map((times) => times * COLUMNS * COLUMNS);
const FLAT = 1.25;

/** @type {Record<string, (x: tf.Tensor, y: tf.Tensor) => tf.Tensor>} */
const WORKS = {
  stochasticCast: (x) => tf.stochasticCast(x, 'int8', { seed: 1 }),
  uniform: (x) => tf.random.uniform(x.shape),
  divide: (x, y) => tf.divide(x, y),
  onesLike: (x) => tf.onesLike(x),
  castFloat16: (x) => tf.cast(x, 'float16'),
  reduceSum: (x) => tf.reduceSum(x),
  sumAxis0: (x) => tf.reduceSum(x, 0),
  exp: (x) => tf.exp(x),
  transpose: (x) => tf.transpose(x),
};

/** @type {import('../lib/suite.js').Suite} */
export async function run({ wants, rounds = 5 }) {
  const pairs = SIZES.map((size) =>
    [1, 2].map((seed) => tf.random.statelessUniform([size / COLUMNS, COLUMNS], seed, 1, 9)),
  );
  const rows = [];
  for (const [name, work] of Object.entries(WORKS).filter(([name]) => wants(name))) {
    const times = await timeCalls(
      pairs.map(
        ([x, y]) =>
          () =>
            work(x, y),
      ),
      { rounds },
    );
    const perElement = times.map((time, i) => time / SIZES[i]);
    const growth = perElement[SIZES.length - 1] / perElement[0];
    rows.push([name, ...perElement.map(figure), `${figure(growth)}×`, verdict(`${FLAT}×`, growth <= FLAT)]);
  }
  for (const tensor of pairs.flat()) tensor.dispose();
  return { details: table(['float32, ns an element', ...SIZES.map(count), 'Growth', 'At most'], rows) };
}
