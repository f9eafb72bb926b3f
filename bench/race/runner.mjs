// The part of the race that runs beside one contender, in its process or page.
import { kerasCommands } from '../keras/runner.mjs';
import { samplerOf } from '../lib/timing.mjs';
import { modelCommands } from '../models/runner.mjs';
import { trainingCommands } from '../training/runner.mjs';
import { SMALL, works } from './works.mjs';

/** @type {import('./contender.js').Contender} */
let contender;
/** @type {unknown[]} */
let resident = [];
/** @type {import('../lib/timing.mjs').Sampler} */
let sampler;

/** Sets a work up and checks one result. @param {import('./works.mjs').WorkName} name @param {number} size */
async function tryOnce(name, size) {
  const side = Math.sqrt(size);
  const inputs = works[name].inputs(size);
  resident = inputs.map((values) => contender.upload(values, side));
  const work = /** @type {(...inputs: unknown[]) => unknown} */ (contender.works[name]).bind(undefined, ...resident);
  const call = (await contender.compile?.(work())) ?? work;
  const start = performance.now();
  const pending = call();
  const result = await pending;
  const elapsedMs = performance.now() - start;
  const problem = works[name].check(contender.read(result), inputs, size);
  contender.free(result);
  return { call, isAsync: pending instanceof Promise, elapsedMs, problem };
}

/** @param {number} size @param {number} firstCallMs */
function warmUpMs(size, firstCallMs) {
  // Small calls are mostly JavaScript, which the engine takes longer to optimize.
  if (size === SMALL) return 120;
  return firstCallMs > 200 ? 0 : 30;
}

const commands = {
  ...kerasCommands,
  ...modelCommands,
  ...trainingCommands,

  /** @param {string} url */
  async load(url) {
    ({ contender } = await import(url));
  },

  /** Nanoseconds from the import to a first result that has been read. @param {string} url */
  async start(url) {
    const start = performance.now();
    await commands.load(url);
    const { problem } = await tryOnce('divide', SMALL);
    if (problem) throw new Error(`the first result is wrong: ${problem}`);
    return (performance.now() - start) * 1e6;
  },

  /**
   * Gets a work ready for `sample`, or says why it cannot be timed.
   * @param {import('./works.mjs').WorkName} name
   * @param {number} size
   * @returns {Promise<{ missing?: true, problem?: string }>}
   */
  async prepare(name, size) {
    if (!contender.works[name]) return { missing: true };
    const { call, isAsync, elapsedMs, problem } = await tryOnce(name, size);
    if (problem) return { problem };
    const { free } = contender;
    sampler = await samplerOf(
      isAsync
        ? async (calls) => {
            for (let i = 0; i < calls; i++) free(await call());
          }
        : (calls) => {
            for (let i = 0; i < calls; i++) free(call());
          },
      { warmUpMs: warmUpMs(size, elapsedMs) },
    );
    return {};
  },

  sample: () => sampler(),

  async finish() {
    for (const tensor of resident.splice(0)) contender.free(tensor);
    await contender.release?.();
  },
};

/** @typedef {[name: keyof typeof commands, ...args: (string | number)[]]} Request */
/** @typedef {(...request: Request) => Promise<import('./contender.js').Untyped>} Send has a process or page obey */

/** @param {Request} request */
export const obey = ([name, ...args]) => Reflect.apply(commands[name], undefined, args);
