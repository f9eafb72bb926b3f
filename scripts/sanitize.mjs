// Runs the kernels under AddressSanitizer and UndefinedBehaviorSanitizer: through the C++ tests, and then through the
// JavaScript tests that reach every op, damaged models among them.
import { join } from 'node:path';
import { installDependencies } from './lib/dependencies.mjs';
import { buildNative } from './lib/native.mjs';
import { announce, run, runTool } from './lib/shell.mjs';

const TESTS = [
  'tests/models/graphs',
  'tests/models/models',
  'tests/models/mutations',
  'tests/functions/cases',
  'tests/training/rules',
  'tests/training/optimizers',
  'tests/js/control-flow',
];

installDependencies();
const folder = buildNative('sanitize', 'tensorcast_tests sanitized', ['-DTENSORCAST_SANITIZE=ON']);
announce('Running the C++ tests under the sanitizers');
run(process.execPath, [join(folder, 'tests/cpp/tensorcast_tests.cjs')]);

announce('Running JavaScript tests on the sanitized core');
const { bundleSanitized } = await import('./lib/bundle.mjs');
runTool('vitest', ['run', ...TESTS], { env: { ...process.env, TENSORCAST_ENTRY: await bundleSanitized(folder) } });
