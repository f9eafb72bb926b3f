import * as tf from 'tensorcast';
import { type Job, type Losses, STEPS } from './protocol.js';
import { startRace } from './race.js';

const STEPS_PER_MESSAGE = 20;

addEventListener('message', ({ data: { digits, seed } }: MessageEvent<Job>) => {
  const step = startRace(tf.readNpz(digits, { include: ['pixels', 'labels'] }), seed);
  for (let done = 0; done < STEPS; done += STEPS_PER_MESSAGE) {
    const losses: Losses = Array.from({ length: STEPS_PER_MESSAGE }, step);
    postMessage(losses);
  }
});
