import { writeDeclarations } from './declarations.mjs';
import { installDependencies } from './dependencies.mjs';
import { buildNative } from './native.mjs';
import { writeOpTypes } from './op-types.mjs';
import { announce } from './shell.mjs';
import { isStale } from './stale.mjs';

/**
 * Installs what is missing, and brings dist/ up to date.
 * @param {{ types?: boolean, variants?: boolean }} [options] the variants are tensorcast/core and tensorcast/threads
 */
export async function buildPackage({ types = true, variants = types } = {}) {
  installDependencies();
  buildNative('wasm', variants ? 'core eager threaded' : 'core');
  announce('Bundling');
  // esbuild may have only just been installed.
  const { bundleMain, bundleVariants } = await import('./bundle.mjs');
  await bundleMain();
  await writeOpTypes();
  if (variants) await bundleVariants();
  const sources = ['src/js', 'build/wasm/core.d.ts', 'tsconfig.json', 'scripts/lib/declarations.mjs'];
  if (types && isStale('dist/threads.d.cts', sources)) await writeDeclarations();
}
