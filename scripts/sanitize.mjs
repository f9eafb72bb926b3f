// Runs the C++ tests under AddressSanitizer and UndefinedBehaviorSanitizer. Arguments go to Catch2.
import { join } from 'node:path';
import { installDependencies } from './lib/dependencies.mjs';
import { buildNative } from './lib/native.mjs';
import { announce, run } from './lib/shell.mjs';

installDependencies();
const folder = buildNative('sanitize', 'tensorcast_tests', ['-DTENSORCAST_SANITIZE=ON']);
announce('Running the C++ tests under the sanitizers');
run(process.execPath, [join(folder, 'tests/cpp/tensorcast_tests.cjs'), ...process.argv.slice(2)]);
