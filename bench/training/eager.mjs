import { trainerWith } from './tensorcast.mjs';

/** @type {import('./networks.mjs').Trainer} */
export const trainer = (problem) => trainerWith(problem, (step) => step);
