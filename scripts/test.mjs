// Builds the package and runs every test. Arguments go to Vitest, and then only the tests that they match are run.
import { join } from 'node:path';
import { buildNative } from './lib/native.mjs';
import { buildPackage } from './lib/package.mjs';
import { announce, run, runTool } from './lib/shell.mjs';

const filters = process.argv.slice(2);
await buildPackage();

if (filters.length === 0) {
  const folder = buildNative('wasm', 'tensorcast_tests');
  announce('C++ tests');
  run(process.execPath, [join(folder, 'tests/cpp/tensorcast_tests.cjs')]);
  announce('Conformance cases, run eagerly');
  run(process.execPath, ['tests/conformance/run.mjs']);
  announce('Conformance cases, run in graphs');
  run(process.execPath, ['tests/conformance/run.mjs', '--graph']);
}

const { chromiumPath } = await import('../tests/support/browser.mjs');
announce('JavaScript tests');
runTool('vitest', ['run', ...filters]);
if (!chromiumPath) announce('The browser tests were skipped: put Chromium on PATH, or set CHROMIUM to its path.');
