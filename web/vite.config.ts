import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { defineConfig, type Plugin } from 'vite';

const SCRIPT_TEXT = '?script-text';
const fromHere = (path: string) => fileURLToPath(new URL(path, import.meta.url));

/**
 * `import text from './file.ts?script-text'` gives that file and all it imports as one classic script.
 * The Code view's sandbox may load nothing, so its worker has to arrive as text.
 */
function scriptText(): Plugin {
  return {
    name: 'script-text',
    enforce: 'pre',
    async load(id) {
      if (!id.endsWith(SCRIPT_TEXT)) return;
      const { outputFiles } = await build({
        entryPoints: [id.slice(0, -SCRIPT_TEXT.length)],
        bundle: true,
        format: 'iife',
        target: 'es2022',
        define: { 'import.meta.url': 'location.href' },
        minify: true,
        keepNames: true,
        write: false,
        // The package's modules import chunks that have no side effects, and dropping those is right.
        logOverride: { 'ignored-bare-import': 'silent' },
      });
      return `export default ${JSON.stringify(outputFiles[0].text)};`;
    },
  };
}

export default defineConfig({
  root: fromHere('.'),
  // Relative addresses let the built folder work under any sub-path.
  base: './',
  plugins: [scriptText()],
  assetsInclude: ['**/*.npz', '**/*.safetensors', '**/digits-cnn/**'],
  server: { fs: { allow: ['.', '../dist', '../node_modules', '../samples', '../src/js'].map(fromHere) } },
  worker: {
    format: 'es',
    // WebKit runs a worker's entry again when a chunk imports from it, so the entry must hold nothing that they share.
    rolldownOptions: {
      output: { codeSplitting: { groups: [{ name: 'shared', tags: ['$initial'], test: /modules/ }] } },
    },
  },
  build: {
    outDir: fromHere('../build/web'),
    emptyOutDir: true,
    target: 'es2022',
    // Every view's entry is called view.ts, so its chunk takes the name of its folder.
    rolldownOptions: {
      output: {
        chunkFileNames: ({ facadeModuleId }) =>
          `assets/${facadeModuleId?.match(/(\w+)\/view\.ts$/)?.[1] ?? '[name]'}-[hash].js`,
      },
    },
    // The package is one module with its WebAssembly inside, so it cannot be split.
    chunkSizeWarningLimit: 2000,
  },
});
