// Turns src/js and the linked wasm modules into the files of dist/.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { root } from './shell.mjs';
import { wasmAsText } from './wasm-text.mjs';

/** @type {import('esbuild').Plugin} */
const embedWasm = {
  name: 'embed-wasm',
  setup(build) {
    build.onLoad({ filter: /\.wasm$/ }, ({ path }) => ({
      contents: JSON.stringify(wasmAsText(readFileSync(path))),
      loader: 'json',
    }));
  },
};

/** fflate fills its tables as it loads, in a tenth of our import's time. This waits for a call. @type {import('esbuild').Plugin} */
const deferFflate = {
  name: 'defer-fflate',
  setup(build) {
    const wrappers = ['inflateSync', 'deflateSync'].map(
      (name) => `export const ${name} = (...args) => require('fflate:${name}').${name}(...args);`,
    );
    build.onResolve({ filter: /^fflate(:|$)/ }, ({ path }) => ({ path, namespace: 'deferred' }));
    build.onLoad({ filter: /./, namespace: 'deferred' }, ({ path }) => ({
      // Its entry for Node loads worker_threads, which these functions do not need.
      contents: path === 'fflate' ? wrappers.join('') : `export { ${path.split(':')[1]} } from 'fflate/browser';`,
      resolveDir: root,
    }));
  },
};

/** Leaves the imports between our own files as they are. @type {import('esbuild').Plugin} */
const keepModules = {
  name: 'keep-modules',
  setup(build) {
    build.onResolve({ filter: /^[.]/ }, ({ path, importer }) =>
      importer.startsWith(join(root, 'src/js')) && !path.includes('build/wasm') ? { path, external: true } : undefined,
    );
  },
};

/** @param {string} wasm the name of a CMake target @returns {import('esbuild').BuildOptions & { alias: object }} */
const optionsFor = (wasm) => ({
  absWorkingDir: root,
  bundle: true,
  target: 'es2022',
  alias: { '#core': `./build/wasm/${wasm}.js`, '#binary': `./build/wasm/${wasm}.wasm` },
  plugins: [embedWasm, deferFflate],
  // Names are kept for stack traces, and lines because Node prints the whole of one that throws.
  minifySyntax: true,
});

// The wasm is inside the module, so nothing is looked up by URL. An invalid one would cost Chromium 8 ms to refuse.
const define = { 'import.meta.url': '"file:///"' };

/** One file that imports nothing, for each module system. @param {string} name @param {string} source @param {import('esbuild').BuildOptions} options */
async function bundleEntry(name, source, options) {
  const library = { ...options, entryPoints: [source], define };
  await build({ ...library, format: 'esm', outfile: `dist/${name}.js` });
  await build({ ...library, format: 'cjs', platform: 'node', outfile: `dist/${name}.cjs` });
}

/** The main entry again with a file for each source, from which bundlers can drop more. */
async function writeModules() {
  const sources = readdirSync(join(root, 'src/js'), { recursive: true, encoding: 'utf8' });
  rmSync(join(root, 'dist/modules'), { recursive: true, force: true });
  await build({
    ...optionsFor('core'),
    entryPoints: sources
      .filter((path) => /(?<![.]d)[.]ts$/.test(path) && !/^(cli|entries|runtime\/threads)\b/.test(path))
      .map((path) => `src/js/${path}`),
    plugins: [embedWasm, deferFflate, keepModules],
    define,
    format: 'esm',
    outdir: 'dist/modules',
  });
}

/** The main entry and the command. */
export async function bundleMain() {
  await bundleEntry('index', 'src/js/index.ts', optionsFor('core'));
  await writeModules();
  await build({
    ...optionsFor('core'),
    entryPoints: ['src/js/cli/main.ts'],
    format: 'esm',
    platform: 'node',
    external: Object.keys(JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).dependencies),
    outfile: 'dist/cli.js',
  });
}

/** tensorcast/core and tensorcast/threads. */
export async function bundleVariants() {
  await bundleEntry('core', 'src/js/entries/core.ts', optionsFor('eager'));
  const options = optionsFor('threaded');
  const alias = { '#core': './src/js/runtime/threads/shared-core.ts', '#threaded-core': './build/wasm/threaded.js' };
  await bundleEntry('threads', 'src/js/entries/threads.ts', { ...options, alias: { ...options.alias, ...alias } });
}

/** The main entry on a core for Node that has the sanitizers. @param {string} folder where that was built */
export async function bundleSanitized(folder) {
  const options = optionsFor('core');
  const alias = { '#core': join(folder, 'sanitized.cjs'), '#binary': join(folder, 'sanitized.wasm') };
  const outfile = join(folder, 'dist/index.js');
  await build({
    ...options,
    alias: { ...options.alias, ...alias },
    entryPoints: ['src/js/index.ts'],
    format: 'esm',
    platform: 'node',
    define: { __dirname: '"."', __filename: '"."' },
    banner: { js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);" },
    outfile,
  });
  return outfile;
}
