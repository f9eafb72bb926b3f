// The part of the model race that runs beside one contender, in its process or page.
import { samplerOf } from '../lib/timing.mjs';
import { readBytes, readJson } from './files.mjs';

/** Of an output's largest value. */
const TOLERANCE = 2e-3;

/** @type {import('../lib/timing.mjs').Sampler} */
let sampler;

/** @param {ArrayLike<number>} actual @param {Float32Array} expected */
function isClose(actual, expected) {
  const largest = expected.reduce((most, value) => Math.max(most, Math.abs(value)), 1e-3);
  return actual.length === expected.length && expected.every((x, i) => Math.abs(actual[i] - x) <= TOLERANCE * largest);
}

/** Loads a library and a model, and runs it once. @param {string} url @param {string} folder */
async function runOnce(url, folder) {
  const description = await readJson(`${folder}case.json`);
  const input = (await readBytes(`${folder}input.bin`)).slice().buffer;
  const values = description.dtype === 'int32' ? new Int32Array(input) : new Float32Array(input);
  const start = performance.now();
  /** @type {{ loadModel: import('../race/contender.js').ModelLoader, peakBytes?: () => number }} */
  const library = await import(url);
  const infer = await library.loadModel(folder, description);
  const outputs = await infer(values);
  const nanoseconds = (performance.now() - start) * 1e6;

  // Libraries order the outputs as they like.
  let expected = new Float32Array((await readBytes(`${folder}outputs.bin`)).slice().buffer);
  let problem;
  for (const length of description.lengths) {
    const wanted = expected.subarray(0, length);
    expected = expected.subarray(length);
    if (!outputs.some((output) => isClose(output, wanted))) problem = `no output like TensorFlow's ${length} values`;
  }
  return { call: () => infer(values), nanoseconds, problem, peakBytes: library.peakBytes?.() };
}

export const modelCommands = {
  /** Nanoseconds from the import to a model's first result. @param {string} url @param {string} folder */
  startModel: async (url, folder) => (await runOnce(url, folder)).nanoseconds,

  /** Gets a model ready for `sampleModel`. @param {string} url @param {string} folder */
  async prepareModel(url, folder) {
    const { call, problem, peakBytes } = await runOnce(url, folder);
    sampler = await samplerOf(async (calls) => {
      for (let i = 0; i < calls; i++) await call();
    });
    return { problem, peakBytes };
  },

  sampleModel: () => sampler(),
};
