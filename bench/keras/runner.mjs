// The part of the Keras suite that runs beside one contender, in its process.
import { samplerOf } from '../lib/timing.mjs';

/** @type {import('../lib/timing.mjs').Sampler} */
let sampler;

export const kerasCommands = {
  /**
   * Gets one of a module's works ready for `sampleWork`. It gives that work's first result, or else why it cannot be done.
   * @param {string} url
   * @param {string} name
   * @param {string} argument
   * @returns {Promise<{ first?: number[], refusal?: string }>}
   */
  async prepareWork(url, name, argument) {
    const module = await import(url);
    let work;
    let first;
    try {
      work = await module[name](argument);
      first = Array.from(await work()).slice(0, 100);
    } catch (error) {
      return { refusal: String(error) };
    }
    const repeat = async (/** @type {number} */ calls) => {
      for (let i = 0; i < calls; i++) await work();
    };
    sampler = await samplerOf(repeat, { batchMs: 30, warmUpMs: 500 });
    return { first };
  },

  sampleWork: () => sampler(),

  /** What one of a module's functions gives. @param {string} url @param {string} name @param {string} argument */
  callOnce: async (url, name, argument) => (await import(url))[name](argument),
};
