// Runs the kernels under AddressSanitizer and UndefinedBehaviorSanitizer: through the C++ tests, and then through the
// JavaScript tests that reach every op, damaged models among them.
import { join } from 'node:path';
import { buildNative } from './lib/native.mjs';
import { buildPackage } from './lib/package.mjs';
import { announce, run, runTool } from './lib/shell.mjs';

const TESTS = [
  'tests/models/graphs',
  'tests/models/models',
  'tests/models/mutations',
  'tests/functions/cases',
  'tests/training/gradients',
  'tests/training/optimizers',
  'tests/js/control-flow',
];

// Some of the tests start examples, which use the ordinary build.
await buildPackage({ types: false });
const folder = buildNative('sanitize', 'tensorcast_tests sanitized', ['-DTENSORCAST_SANITIZE=ON']);
announce('Running the C++ tests under the sanitizers');
run(process.execPath, [join(folder, 'tests/cpp/tensorcast_tests.cjs')]);

announce('Running JavaScript tests on the sanitized core');
const { bundleSanitized } = await import('./lib/bundle.mjs');
const env = { ...process.env, TENSORCAST_ENTRY: await bundleSanitized(folder) };
runTool('vitest', ['run', '--testTimeout=900000', ...TESTS], { env });
