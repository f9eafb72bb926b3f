import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { preprocess } from '../../examples/image-pipeline.mjs';
import { logMel } from '../../examples/log-mel.mjs';
import { generate, logitsOf } from '../../examples/transformer.mjs';
import { check, leakedBytes, MODES, needsSizes, readCases } from './check.mjs';

describe.each(['calls', 'options', 'families'])('the suite %s', (suite) => {
  const cases = readCases(suite);

  test.each(MODES)("gives TensorFlow's results: %s", (mode) => {
    const chosen = cases.filter((testCase) => mode !== 'ranks' || !needsSizes(testCase));
    expect(chosen.length).toBeGreaterThan(suite === 'families' ? 80 : 250);
    expect(chosen.map((testCase) => [testCase.id, check(testCase, mode)]).filter(([, problem]) => problem)).toEqual([]);
  });

  test('leaves no intermediate tensor behind', () => {
    expect(cases.filter((testCase) => leakedBytes(testCase) !== 0).map(({ id }) => id)).toEqual([]);
  });
});

describe('the ported examples', () => {
  const programs = { preprocess, logMel, logitsOf, generate };

  test.each(readCases('ports'))("$call gives the Python program's results", (testCase) => {
    expect(check(testCase, 'eager', programs)).toBeUndefined();
    expect(check(testCase, 'graph', programs)).toBeUndefined();
  });

  test.each([
    ['image-pipeline', /shape \[2, 3, 32, 32\]/],
    ['log-mel', /each frame:( \d+){23}\n/],
    ['transformer', /^seed 1: (3 1 4( \d+){13})\nseed 2: (?!\1).*\nseed 1: \1\n/],
  ])('%s runs by itself', (name, printout) => {
    const file = fileURLToPath(new URL(`../../examples/${name}.mjs`, import.meta.url));
    expect(execFileSync(process.execPath, [file], { encoding: 'utf8' })).toMatch(printout);
  });
});
