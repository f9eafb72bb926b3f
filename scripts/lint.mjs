// Runs the formatters, linters and type checks. --fix rewrites what they can mend, and updates the API report.
// --tidy FILE... checks only those C++ files.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { lintCpp, lintTools } from './lib/cpp-lint.mjs';
import { extractApi } from './lib/declarations.mjs';
import { installDependencies } from './lib/dependencies.mjs';
import { buildPackage } from './lib/package.mjs';
import { announce, root, run, runTool, stop } from './lib/shell.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { fix: { type: 'boolean' }, tidy: { type: 'boolean' } },
});
const { fix = false } = values;
if (values.tidy) {
  await lintCpp({ only: positionals });
  process.exit(0);
}

// The build checks the types of src/js, and writes the declarations that the other projects import.
await buildPackage();

announce('Biome');
runTool('biome', ['check', '--error-on-warnings', ...(fix ? ['--write'] : [])]);

announce('The layers of src/js');
// TypeScript, which reads the imports, may have only just been installed.
const { checkLayers, readImports } = await import('./lib/layers.mjs');
const problems = checkLayers(readImports(join(root, 'src/js')));
if (problems.length > 0) stop(problems.join('\n'));

announce('Ruff');
const ruff = join(lintTools(), 'ruff');
run(ruff, ['check', ...(fix ? ['--fix'] : [])]);
run(ruff, ['format', ...(fix ? [] : ['--check'])]);

announce('Types of the playground, scripts, examples and benchmarks');
installDependencies(join(root, 'bench/peers'));
for (const project of ['web', 'scripts', 'bench']) runTool('tsc', ['--project', project]);

announce('API report');
await extractApi(fix ? 'update' : 'check');

await lintCpp({ fix });
