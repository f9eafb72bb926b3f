// One build and one browser serve the tests of every view.
import { describe } from 'vitest';
import { chromiumPath } from '../support/browser.mjs';
import { usePlayground } from './harness.mjs';
import { codeTests } from './views/code.mjs';
import { dtypesTests } from './views/dtypes.mjs';
import { engineTests } from './views/engines.mjs';
import { modelTests } from './views/model.mjs';
import { modelReadingTests } from './views/model-readings.mjs';
import { roundingTests } from './views/rounding.mjs';
import { shellTests } from './views/shell.mjs';
import { weightsTests } from './views/weights.mjs';

if (!chromiumPath) {
  process.stderr.write(
    "\nSkipping the playground's browser tests: no Chromium on PATH. Install it, or set CHROMIUM.\n",
  );
}

describe.skipIf(!chromiumPath)('playground', () => {
  const playground = usePlayground();
  describe('Dtypes', () => dtypesTests(playground));
  describe('Rounding', () => roundingTests(playground));
  describe('Weights', () => weightsTests(playground));
  describe('Model', () => modelTests(playground));
  describe('Model, reading inputs and outputs', () => modelReadingTests(playground));
  describe('Code', () => codeTests(playground));
  describe('every view', () => shellTests(playground));
  describe('other engines', () => engineTests(playground));
});
