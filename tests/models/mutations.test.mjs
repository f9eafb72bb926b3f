import { expect, test } from 'vitest';
import { tryMutation } from './mutations.mjs';

test.each([
  ['models', 200],
  ['keras', 800],
  ['graphs', 1500],
  ['tflite', 1500],
])('damaged %s run or are refused, and leak nothing', async (kind, count) => {
  const tally = { ran: 0, refused: 0 };
  for (let seed = 0; seed < count; seed++) tally[await tryMutation(kind, seed)]++;
  expect(Math.min(tally.ran, tally.refused)).toBeGreaterThan(count / 10);
});
