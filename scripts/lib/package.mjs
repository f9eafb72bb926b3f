import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { writeDeclarations } from './declarations.mjs';
import { installDependencies } from './dependencies.mjs';
import { buildNative } from './native.mjs';
import { announce, root } from './shell.mjs';
import { isStale } from './stale.mjs';

/**
 * Serves the wasm as a string with a character for each byte, which gzips a quarter smaller than base64. Most bytes
 * are near 0, so shifting them to '0' spares their escapes.
 * @type {import('esbuild').Plugin}
 */
const embedWasm = {
  name: 'embed-wasm',
  setup(build) {
    build.onLoad({ filter: /\.wasm$/ }, ({ path }) => {
      const shifted = Buffer.from(readFileSync(path).map((byte) => byte + '0'.charCodeAt(0)));
      return { contents: JSON.stringify(shifted.toString('latin1')), loader: 'json' };
    });
  },
};

async function bundle() {
  const { build } = await import('esbuild');
  /** @type {import('esbuild').BuildOptions} */
  const common = {
    absWorkingDir: root,
    bundle: true,
    target: 'es2022',
    // fflate's entry for Node loads worker_threads, which its synchronous functions do not need.
    alias: { '#core': './build/wasm/core.js', '#wasm-text': './build/wasm/core.wasm', fflate: 'fflate/browser' },
    plugins: [embedWasm],
    // Names are kept, for stack traces and profiles.
    minifyWhitespace: true,
    minifySyntax: true,
  };
  // The wasm is inside the module, so nothing is looked up by URL. An invalid one would cost Chromium 8 ms to refuse.
  const library = { ...common, entryPoints: ['src/js/index.ts'], define: { 'import.meta.url': '"file:///"' } };
  await build({ ...library, format: 'esm', outfile: 'dist/index.js' });
  await build({ ...library, format: 'cjs', platform: 'node', outfile: 'dist/index.cjs' });
  await build({
    ...common,
    entryPoints: ['src/js/cli/main.ts'],
    format: 'esm',
    platform: 'node',
    external: Object.keys(JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).dependencies),
    outfile: 'dist/cli.js',
  });
}

/** Installs what is missing, and brings dist/ up to date. @param {{ types?: boolean }} [options] */
export async function buildPackage({ types = true } = {}) {
  installDependencies();
  buildNative('wasm', 'core');
  announce('Bundling');
  await bundle();
  const sources = ['src/js', 'build/wasm/core.d.ts', 'tsconfig.json', 'scripts/lib/declarations.mjs'];
  if (types && isStale('dist/index.d.cts', sources)) await writeDeclarations();
  const size = gzipSync(readFileSync(join(root, 'dist/index.js'))).length;
  announce(`dist/index.js is ${(size / 1000).toFixed(1)} kB gzipped, wasm included`);
}
