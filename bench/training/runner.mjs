// The part of the training race that runs beside one contender, in its process or page.
import { samplerOf } from '../lib/timing.mjs';
import { problemFor } from './networks.mjs';

/** The losses of these steps are compared between libraries. */
const CHECKED_STEPS = 3;

/** @type {import('../lib/timing.mjs').Sampler} */
let sampler;

export const trainingCommands = {
  /**
   * Gets a step ready for `sampleStep`, and gives its first losses, or else why the library cannot take it.
   * @param {string} url
   * @param {Parameters<typeof problemFor>} choice
   * @returns {Promise<{ losses?: number[], refusal?: string }>}
   */
  async prepareStep(url, ...choice) {
    /** @type {{ trainer: import('./networks.mjs').Trainer }} */
    const { trainer } = await import(url);
    const step = trainer(problemFor(...choice));
    const losses = [];
    try {
      while (losses.length < CHECKED_STEPS) losses.push(await step());
    } catch (error) {
      return { refusal: String(error) };
    }
    const repeat = async (/** @type {number} */ steps) => {
      for (let i = 0; i < steps; i++) await step();
    };
    sampler = await samplerOf(repeat, { batchMs: 30, warmUpMs: 500 });
    return { losses };
  },

  sampleStep: () => sampler(),
};
