import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

/** The number that ends each line that an example prints. */
function figuresOf(name) {
  const script = fileURLToPath(new URL(`../../examples/${name}`, import.meta.url));
  return execFileSync(process.execPath, [script], { encoding: 'utf8' }).match(/\d\.\d+$/gm);
}

test('stochastic bfloat16 trains as well as float32, and the manual has the losses', () => {
  const losses = figuresOf('train-digits.mjs');
  const [wide, nearest, stochastic] = losses.map(Number);
  expect(Math.abs(stochastic / wide - 1)).toBeLessThan(0.03);
  expect(nearest / wide).toBeGreaterThan(1.3);
  const manual = readFileSync(new URL('../../docs/training.md', import.meta.url), 'utf8');
  expect(manual.match(/(?<=^\| b?float.* \| )\d\.\d+/gm)).toEqual(losses);
});

test('a new head learns, and comes back from its checkpoint', () => {
  const [before, after, restored] = figuresOf('train-new-head.mjs').map(Number);
  expect([before < 0.6, after > 0.93, restored]).toEqual([true, true, after]);
});

test('a session trains a classifier', () => {
  expect(Number(figuresOf('train-in-session.mjs').at(-1))).toBeGreaterThan(0.9);
});

test('a loaded Keras model is fine-tuned, and comes back from its file', () => {
  const [before, head, tuned, restored] = figuresOf('fine-tune-keras.mjs').map(Number);
  expect([before < 0.7, head > 0.9, tuned > 0.9, restored]).toEqual([true, true, true, tuned]);
});
