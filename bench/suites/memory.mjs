// What forgetting `dispose` costs, and that nobody else pays for it.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import * as tf from 'tensorcast';
import { bytesBeyondOutput } from '../lib/allocation.mjs';
import { byteSize, duration, figure, table, verdict } from '../lib/format.mjs';

/** @param {string} name @param {number} bytes of each tensor */
function trial(name, bytes) {
  const script = fileURLToPath(new URL('memory-trials.mjs', import.meta.url));
  return JSON.parse(
    execFileSync(process.execPath, ['--no-liftoff', script, name, String(bytes)], { encoding: 'utf8' }),
  );
}

/** @param {string} name of the trial @param {string} what is forgotten @param {number[]} tensorBytes */
function forgetting(name, what, tensorBytes) {
  /** @param {number} bytes */
  function measure(bytes) {
    const { residentBytes } = trial(name, bytes);
    return [
      `Forgetting 10 GB of ${what}, ${byteSize(bytes)} a tensor`,
      `${byteSize(residentBytes)} resident at most`,
      verdict('under 1 GB', residentBytes < 1e9),
    ];
  }
  return { tensorBytes, measure };
}

/** @type {Record<string, { tensorBytes: number[], measure(bytes: number): string[] }>} */
const WORKS = {
  forget: {
    tensorBytes: [4e3, 256e3, 16e6, 100e6],
    measure(bytes) {
      const { nanoseconds, intact, residentBytes } = trial('forget', bytes);
      if (!intact) throw new Error('a tensor held from before the loop has changed');
      return [
        `Forgetting 10 GB of ${byteSize(bytes)} tensors`,
        `${byteSize(residentBytes)} resident at most, in ${duration(nanoseconds)}`,
        verdict('under 1 GB', residentBytes < 1e9),
      ];
    },
  },
  forgetSessions: forgetting('forgetSessions', 'graphs and sessions', [4e6]),
  forgetTraining: forgetting('forgetTraining', 'variables, tapes, optimizers and traced functions', [256e3, 16e6]),
  live: {
    tensorBytes: [256e3, 16e6],
    measure(bytes) {
      const { first, large, small } = trial('live', bytes);
      return [
        `An op on each ${byteSize(bytes)} tensor of a live 2 GB, against a live 128 MB`,
        `${figure(large / small)}× the time; ${figure(first / small)}× on the first pass`,
        verdict('at most 1.25×', large / small <= 1.25),
      ];
    },
  },
  dispose: {
    tensorBytes: [64, 256e3],
    measure(bytes) {
      const { pressed, fresh } = trial('dispose', bytes);
      return [
        `An op and \`dispose\` on ${byteSize(bytes)}, after 2 GB were forgotten, against a fresh heap`,
        `${duration(pressed)} against ${duration(fresh)}`,
        verdict('at most 1.1×', pressed / fresh <= 1.1),
      ];
    },
  },
  stochasticCast: {
    tensorBytes: [16e6],
    measure(bytes) {
      const x = tf.random.statelessUniform([bytes / 4], 1);
      const extra = bytesBeyondOutput(() => tf.stochasticCast(x, 'int8', { seed: 1 }));
      x.dispose();
      return [
        `What \`stochasticCast\` of ${byteSize(bytes)} allocates beyond its output`,
        byteSize(extra),
        verdict('its key and counter, under 1 kB', extra < 1e3),
      ];
    },
  },
};

/** @type {import('../lib/suite.js').Suite} */
export async function run({ wants, sizes }) {
  const rows = Object.entries(WORKS)
    .filter(([name]) => wants(name))
    .flatMap(([, { tensorBytes, measure }]) => (sizes?.map((size) => size * 4) ?? tensorBytes).map(measure));
  return { details: table(['Memory', 'Measured', 'Target'], rows) };
}
