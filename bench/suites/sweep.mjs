// Looks for cliffs: any dtype or layout that is far slower per byte than its neighbours.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as tf from 'tensorcast';
import { announce, root, stop } from '../../scripts/lib/shell.mjs';
import { count, figure, paragraphs, table, verdict } from '../lib/format.mjs';
import { median, timeCalls } from '../lib/timing.mjs';
import { gridsOf } from './sweep-grids.mjs';

/** A cell is an outlier when it costs this many times the median of its row or of its column. */
const CLIFF = 4;
const OUTLIERS_SHOWN = 15;
const GRIDS_FILE = 'build/bench/sweep.md';

/** @typedef {{ op: string, dtype: tf.DType, column: string, cost: number, excess: number }} Measured */

/** @param {tf.Tensor} tensor */
const bytesOf = (tensor) => tensor.size * (tf.dtypeInfo(tensor.dtype).bytes ?? 0);

/** Values in no order, which every dtype holds and none of which is a zero divisor. @param {number[]} shape @param {tf.DType} dtype @param {number} seed */
function operand(shape, dtype, seed) {
  return tf.tidy(() => {
    const values = tf.random.statelessUniform(shape, seed, 1, 6);
    return dtype === 'bool' ? tf.less(values, 3.5) : tf.cast(values, dtype);
  });
}

/**
 * A cell's call and the bytes that it reads and writes, unless the op refuses the dtype or has nothing to compute.
 * @param {import('./sweep-grids.mjs').Cell} cell
 * @param {tf.DType} rowDType
 * @param {Map<string, tf.Tensor>} operands shared by the cells of a row
 */
function prepare(cell, rowDType, operands) {
  let bytes = 0;
  let position = 0;
  const call = cell((shape, dtype = rowDType) => {
    const key = `${position++} ${dtype} ${shape}`;
    const tensor = operands.get(key) ?? operand(shape, dtype, position);
    operands.set(key, tensor);
    bytes += bytesOf(tensor);
    return tensor;
  }, rowDType);
  try {
    const before = tf.memory().numBytes;
    const written = tf.tidy(() => bytesOf(call()) * Number(tf.memory().numBytes > before));
    return written > 0 ? { call, bytes: bytes + written } : undefined;
  } catch (error) {
    if (error instanceof tf.TensorcastError && error.code === 'INVALID_DTYPE') return undefined;
    throw error;
  }
}

/** @param {string} op @param {import('./sweep-grids.mjs').Grid} grid @param {number} rounds */
async function measure(op, { dtypes, columns, multiplyAdds }, rounds) {
  /** @type {Map<string, tf.Tensor>} */
  const operands = new Map();
  const cells = dtypes.flatMap((dtype) =>
    Object.entries(columns).flatMap(([column, cell]) => {
      const prepared = prepare(cell, dtype, operands);
      return prepared ? [{ dtype, column, ...prepared }] : [];
    }),
  );
  const times = await timeCalls(
    cells.map(({ call }) => call),
    { rounds, batchMs: 1, warmUpMs: 0.5 },
  );
  for (const tensor of operands.values()) tensor.dispose();
  const costs = cells.map(({ bytes }, i) => times[i] / (multiplyAdds ?? bytes));
  return cells.map(({ dtype, column }, i) => {
    const ofRow = median(costs.filter((_, other) => cells[other].dtype === dtype));
    const ofColumn = median(costs.filter((_, other) => cells[other].column === column));
    return { op, dtype, column, cost: costs[i], excess: costs[i] / Math.min(ofRow, ofColumn) };
  });
}

/** @param {Measured[]} cells of one op @param {string} unit */
function gridTable(cells, unit) {
  const columns = [...new Set(cells.map(({ column }) => column))];
  const rows = [...new Set(cells.map(({ dtype }) => dtype))].map((dtype) => [
    dtype,
    ...columns.map((column) => {
      const cell = cells.find((other) => other.dtype === dtype && other.column === column);
      return cell ? cell.cost.toPrecision(2) + (cell.excess > CLIFF ? ' !' : '') : '';
    }),
  ]);
  return table([`${cells[0]?.op}, ns a ${unit}`, ...columns], rows);
}

/** Each op once, by its worst cell. @param {Measured[]} cells */
function outlierSummary(cells) {
  const outliers = cells.filter(({ excess }) => excess > CLIFF).sort((a, b) => b.excess - a.excess);
  const worst = outliers.filter(({ op }, i) => outliers.findIndex((other) => other.op === op) === i);
  const rows = worst
    .slice(0, OUTLIERS_SHOWN)
    .map(({ op, dtype, column, cost, excess }) => [
      `\`${op}\``,
      count(outliers.filter((other) => other.op === op).length),
      `${dtype}, ${column}`,
      figure(cost),
      `${figure(excess)}×`,
    ]);
  return paragraphs(
    `Of ${count(cells.length)} cells, ${count(outliers.length)} cost over ${CLIFF} times the median of their row or column.`,
    table(['Op', 'Outliers', 'The worst', 'Its cost', 'Against the median'], rows),
  );
}

/** Stochastic casts that must stay within twice the time of float32 to int8. @param {number} size @param {number} rounds */
async function stochasticBound(size, rounds) {
  const narrow = tf.numericDTypes.filter((dtype) => /^(bfloat16|float8|float4)/.test(dtype));
  /** @type {tf.DType[]} */
  const sources = ['float32', 'float16', 'bfloat16'];
  /** @type {tf.DType[]} */
  const targets = ['int8', ...narrow];
  const inputs = sources.map((dtype) => operand([size], dtype, 1));
  const calls = targets.flatMap((target) => inputs.map((x) => () => tf.stochasticCast(x, target, { seed: 1 })));
  const times = await timeCalls(calls, { rounds: 3 * rounds, batchMs: 2 });
  for (const x of inputs) x.dispose();
  const rows = targets.map((target, row) => {
    const ratios = sources.map((_, column) => times[row * sources.length + column] / times[0]);
    return [`to ${target}`, ...ratios.map((ratio) => `${figure(ratio)}×`), verdict('2×', Math.max(...ratios) <= 2)];
  });
  return table(
    ['`stochasticCast`, against float32 to int8', ...sources.map((dtype) => `from ${dtype}`), 'At most'],
    rows,
  );
}

/** @type {import('../lib/suite.js').Suite} */
export async function run({ wants, dtypes, sizes: [size] = [65_536], rounds = 5 }) {
  const grids = Object.entries(gridsOf(size));
  const chosen = grids.filter(([op]) => wants(op));
  if (chosen.length === 0) stop(`Nothing in the sweep matches. Its works: ${grids.map(([op]) => op).join(', ')}.`);
  const rowDTypes = dtypes?.map((dtype) => tf.asDType(/** @type {tf.DType} */ (dtype)));
  /** @type {Measured[]} */
  const cells = [];
  const tables = [];
  for (const [op, grid] of chosen) {
    const rows = grid.dtypes.filter((dtype) => rowDTypes?.includes(dtype) ?? true);
    const measured = await measure(op, { ...grid, dtypes: rows }, rounds);
    cells.push(...measured);
    tables.push(gridTable(measured, grid.multiplyAdds ? 'multiply-add' : 'byte'));
    if (measured.length > 0) console.error(`\n${tables.at(-1)}`);
  }
  mkdirSync(join(root, 'build/bench'), { recursive: true });
  writeFileSync(join(root, GRIDS_FILE), `${paragraphs(...tables)}\n`);
  announce(`These grids are also in ${GRIDS_FILE}`);
  const bound = wants('stochasticCast') ? await stochasticBound(size, rounds) : '';
  return { details: paragraphs(outlierSummary(cells), bound) };
}
