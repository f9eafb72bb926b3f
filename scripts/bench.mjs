// npm run bench. See docs/performance.md.
import { parseArgs } from 'node:util';
import { setFlagsFromString } from 'node:v8';
import { paragraphs } from '../bench/lib/format.mjs';
import { publish } from '../bench/lib/publish.mjs';
import { installDependencies } from './lib/dependencies.mjs';
import { buildPackage } from './lib/package.mjs';
import { announce, stop } from './lib/shell.mjs';

const SUITES = [
  'models',
  'race',
  'training',
  'keras',
  'tflite',
  'page',
  'size',
  'sweep',
  'scaling',
  'graph',
  'memory',
  'convert',
  'shrink',
];

const USAGE = `Usage: npm run bench -- [SUITE...] [OPTION...]

Suites: ${SUITES.join(', ')}, or all. The default is the first three.

  --work NAMES     only these works, such as divide,import or 'cast.*', or these models
  --size COUNTS    elements; in the race 16, 65536, 4194304, and 262144 for matmul
  --peer NAMES     race only against these: tfjs, tfjs-cpu, litert, threads, eager, jax, numpy, onnx, loop; or tensorcast, to run alone
  --engine NAMES   race only in these: node, current-node, chromium
  --dtype NAMES    sweep only these dtypes
  --rounds COUNT   more rounds give a steadier median
  --no-build       measure dist/ as it is
  --write          put the results of whole suites into docs/performance.md and its charts`;

function parseCommandLine() {
  const text = /** @type {const} */ ({ type: 'string' });
  const flag = /** @type {const} */ ({ type: 'boolean' });
  const filters = { work: text, size: text, peer: text, engine: text, dtype: text };
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: { ...filters, rounds: text, 'no-build': flag, write: flag, help: flag },
    });
    if (values.write && Object.keys(filters).some((name) => name in values)) throw new Error('--write takes no filter');
    const unknown = positionals.find((name) => name !== 'all' && !SUITES.includes(name));
    if (unknown) throw new Error(`There is no suite ${unknown}`);
    const pattern = new RegExp(`^(${values.work?.replaceAll(',', '|') ?? '.*'})$`, 'i');
    /** @type {import('../bench/lib/suite.js').Options} */
    const options = {
      wants: (work) => pattern.test(work),
      sizes: values.size?.split(',').map(toCount),
      peers: values.peer?.split(','),
      engines: values.engine?.split(','),
      dtypes: values.dtype?.split(','),
      rounds: values.rounds === undefined ? undefined : toCount(values.rounds),
    };
    const named = positionals.length ? positionals : SUITES.slice(0, 3);
    return { ...values, suites: named.includes('all') ? SUITES : named, options };
  } catch (error) {
    return stop(`${error instanceof Error ? error.message : error}\n\n${USAGE}`);
  }
}

/** @param {string} text */
function toCount(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new Error(`${text} is not a whole number above 0`);
  return Number(text);
}

const command = parseCommandLine();
if (command.help) {
  console.log(USAGE);
  process.exit();
}
installDependencies();
if (!command['no-build']) await buildPackage();
// For the suites that run in this process: wasm is optimized from its first call.
setFlagsFromString('--no-liftoff');
for (const name of command.suites) {
  announce(`Benchmark: ${name}`);
  /** @type {{ run: import('../bench/lib/suite.js').Suite }} */
  const suite = await import(`../bench/suites/${name}.mjs`);
  const report = await suite.run(command.options);
  console.log(
    `\n${paragraphs(report.details ?? '', ...Object.values(report.sections ?? {})) || `Nothing in ${name} matches --work.`}`,
  );
  if (command.write && process.exitCode) stop('tensorcast gave a wrong result, so the docs were left as they are.');
  if (command.write) publish(report);
}
