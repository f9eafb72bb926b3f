// Turns src/js and the linked wasm modules into the files of dist/.
import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { build as transpile } from 'esbuild';
import { build } from 'rolldown';
import { root } from './shell.mjs';
import { wasmAsText } from './wasm-text.mjs';
import { WORKER_CODE, writeWorkerCode } from './worker-code.mjs';

/** @typedef {Record<string, string>} Aliases */

const TARGET = 'es2022';
// The wasm is inside the module, so nothing is looked up by URL. An invalid one would cost Chromium 8 ms to refuse.
const define = { 'import.meta.url': '"file:///"' };

const wasmModule = (/** @type {string} */ path) => `export default ${JSON.stringify(wasmAsText(readFileSync(path)))}`;

/** One other character makes V8 decode and keep all of a file as UTF-16, which slows the import. @type {import('rolldown').Plugin} */
const asciiOnly = {
  name: 'ascii-only',
  generateBundle(_, files) {
    const spell = (/** @type {string} */ character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
    for (const file of Object.values(files)) {
      if (file.type === 'chunk') file.code = file.code.replace(/[\x80-\uffff]/g, spell);
    }
  },
};

/** @param {string} target the name of a CMake target @returns {Aliases} */
const aliasesFor = (target) => ({
  '#core': join(root, `build/wasm/${target}.js`),
  '#binary': join(root, `build/wasm/${target}.wasm`),
  '#relaxed': join(root, 'build/wasm/relaxed.wasm'),
});

/** @param {Aliases} alias @returns {import('rolldown').InputOptions} */
const inputOptions = (alias) => ({
  cwd: root,
  platform: 'browser',
  // Its paths lead to declarations.
  tsconfig: false,
  resolve: { alias },
  transform: { target: TARGET, define },
  preserveEntrySignatures: 'strict',
  plugins: [{ name: 'embed-wasm', load: { filter: { id: /\.wasm$/ }, handler: wasmModule } }, asciiOnly],
  // `importGraphDef` cannot wait, so the whole package has TensorFlow's frontend from the start.
  checks: { ineffectiveDynamicImport: false, pluginTimings: false },
});

/**
 * Writes an entry point, and under chunks/ its code and what that imports when a model needs it.
 * @param {string} name
 * @param {string | Record<string, string>} source or several by name, which then share one core
 * @param {Aliases} alias
 * @param {{ formats?: ('esm' | 'cjs')[], dir?: string } & import('rolldown').InputOptions} [options]
 */
async function bundleEntry(name, source, alias, { formats = ['esm', 'cjs'], dir = 'dist', ...input } = {}) {
  rmSync(join(root, dir, 'chunks', name), { recursive: true, force: true });
  for (const format of formats) {
    const extension = format === 'esm' ? 'js' : 'cjs';
    await build({
      ...inputOptions(alias),
      input: typeof source === 'string' ? { [name]: source } : source,
      ...input,
      output: {
        dir,
        format,
        entryFileNames: `[name].${extension}`,
        chunkFileNames: `chunks/${name}/[name].${extension}`,
        // All that is needed at once is one file, so that a page makes no chain of requests.
        codeSplitting: {
          groups: [
            { name: 'main', tags: ['$initial'], test: (id) => !/[\\/]worker([\\/]|\.ts$)/.test(relative(root, id)) },
          ],
        },
        // Jest and older Nodes cannot import() from CommonJS.
        dynamicImportInCjs: false,
        comments: { legal: true, annotation: true, jsdoc: false },
        // Names are kept for stack traces, and lines because Node prints the whole of one that throws.
        minify: {
          compress: { keepNames: { function: true, class: true } },
          mangle: false,
          codegen: { removeWhitespace: false },
        },
      },
    });
  }
}

/** The main entry again with a file for each source, from which bundlers can drop more. */
async function writeModules() {
  const sources = readdirSync(join(root, 'src/js'), { recursive: true, encoding: 'utf8' });
  rmSync(join(root, 'dist/modules'), { recursive: true, force: true });
  /** @type {import('esbuild').Plugin} */
  const keepModules = {
    name: 'keep-modules',
    setup(build) {
      build.onLoad({ filter: /\.wasm$/ }, ({ path }) => ({ contents: wasmModule(path) }));
      build.onResolve({ filter: /^#worker-code$/ }, () => ({ path: './code/index.js', external: true }));
      build.onResolve({ filter: /^[.]/ }, ({ path, importer }) =>
        importer.startsWith(join(root, 'src/js')) ? { path, external: true } : undefined,
      );
    },
  };
  await transpile({
    absWorkingDir: root,
    entryPoints: sources
      .filter((path) => /(?<![.]d)[.]ts$/.test(path) && !/^(cli|entries\/(core|threads)|runtime\/threads)\b/.test(path))
      .map((path) => `src/js/${path}`),
    bundle: true,
    alias: aliasesFor('core'),
    plugins: [keepModules],
    target: TARGET,
    define,
    minifySyntax: true,
    format: 'esm',
    outdir: 'dist/modules',
  });
  cpSync(WORKER_CODE, join(root, 'dist/modules/worker/code'), { recursive: true });
}

/** The main entry, tensorcast/worker and the command. */
export async function bundleMain() {
  await writeWorkerCode(inputOptions({ ...aliasesFor('core'), '#binary': join(root, 'src/js/worker/page-wasm.ts') }));
  const entries = { index: 'src/js/index.ts', worker: 'src/js/entries/worker.ts' };
  await bundleEntry('index', entries, { ...aliasesFor('core'), '#worker-code': join(WORKER_CODE, 'index.js') });
  await writeModules();
  const external = Object.keys(JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).dependencies);
  await bundleEntry('cli', 'src/js/cli/main.ts', aliasesFor('core'), { formats: ['esm'], platform: 'node', external });
}

/** tensorcast/core and tensorcast/threads. */
export async function bundleVariants() {
  await bundleEntry('core', 'src/js/entries/core.ts', aliasesFor('eager'));
  await bundleEntry('threads', 'src/js/entries/threads.ts', {
    ...aliasesFor('threaded'),
    '#core': join(root, 'src/js/runtime/threads/shared-core.ts'),
    '#threaded-core': join(root, 'build/wasm/threaded.js'),
    '#relaxed': join(root, 'build/wasm/relaxed_threaded.wasm'),
  });
}

/** The main entry on a core for Node that has the sanitizers. @param {string} folder where that was built */
export async function bundleSanitized(folder) {
  const alias = {
    ...aliasesFor('core'),
    '#core': join(folder, 'sanitized.cjs'),
    '#binary': join(folder, 'sanitized.wasm'),
  };
  const dir = relative(root, join(folder, 'dist'));
  const transform = { define: { __dirname: '"."', __filename: '"."' } };
  await bundleEntry('index', 'src/js/index.ts', alias, { formats: ['esm'], dir, platform: 'node', transform });
  return join(root, dir, 'index.js');
}
