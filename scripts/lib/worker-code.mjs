// The code that tensorcast/worker runs, as modules that each export some of it as text. No bundler needs telling about
// text, where each has its own way, or none, to find a worker's file.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'rolldown';
import { root } from './shell.mjs';

export const WORKER_CODE = join(root, 'build/worker');

/** @param {string} input @param {import('rolldown').InputOptions} options @param {import('rolldown').OutputOptions} output */
async function chunksOf(input, options, output) {
  // An application's minifier does not look inside text.
  const minify = {
    compress: { keepNames: { function: false, class: true } },
    mangle: { keepNames: { function: false, class: true } },
  };
  const built = await build({ ...options, input, write: false, output: { ...output, minify } });
  return built.output.filter((file) => file.type === 'chunk');
}

/** @param {import('rolldown').InputOptions} options */
export async function writeWorkerCode(options) {
  const [bootstrap] = await chunksOf('src/js/worker/bootstrap.ts', options, { format: 'iife' });
  const chunks = await chunksOf('src/js/worker/host.ts', options, {
    format: 'cjs',
    entryFileNames: '[name]',
    chunkFileNames: '[name]',
    dynamicImportInCjs: false,
    codeSplitting: { groups: [{ name: 'main', tags: ['$initial'] }] },
  });
  rmSync(WORKER_CODE, { recursive: true, force: true });
  mkdirSync(WORKER_CODE, { recursive: true });
  const rows = chunks.map(({ fileName, imports, code }) => {
    writeFileSync(join(WORKER_CODE, `worker-${fileName}.js`), `export default ${JSON.stringify(code)};\n`);
    return `  ${JSON.stringify(fileName)}: [${JSON.stringify(imports)}, () => import('./worker-${fileName}.js')],\n`;
  });
  const index = `export const bootstrap = ${JSON.stringify(bootstrap.code)};\nexport const chunks = {\n${rows.join('')}};\n`;
  writeFileSync(join(WORKER_CODE, 'index.js'), index);
}
