import { copyFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import * as tf from 'tensorcast';
import { beforeAll, describe, expect, test } from 'vitest';
import { APPS, fetchedSize } from '../../scripts/lib/budgets.mjs';
import { root } from '../../scripts/lib/shell.mjs';
import { Consumer, expected, manifest } from './consumer.mjs';

const app = new Consumer();
const installed = (...parts) => app.path('node_modules/tensorcast', ...parts);
const printsOnly = (line) => ({ stdout: `${line}\n`, stderr: '' });
// A Node too old to have this flag has no require(esm) to turn off.
const withoutRequireEsm = ['--no-experimental-require-module'].filter((flag) =>
  process.allowedNodeEnvironmentFlags.has(flag),
);
let tarball;

beforeAll(async () => {
  tarball = await app.pack();
  await app.install(tarball);
});

test('the job that every install must repeat is right', () => {
  const { dtypes, rounded, refusal } = JSON.parse(expected);
  expect(dtypes).toEqual(['int16', 'float64', 'int8']);
  expect(refusal).toBe('INVALID_DTYPE');
  expect(rounded.flat().map((value, i) => Math.abs(value - (10 * (i + 1)) / 6) < 1)).toEqual(Array(6).fill(true));
});

describe('the tarball', () => {
  test('holds the built package, with nothing to compile or to find at run time', () => {
    expect(readdirSync(installed('dist'))).toEqual(
      expect.arrayContaining(['cli.js', 'index.cjs', 'index.d.cts', 'index.d.ts', 'index.js']),
    );
    expect(readdirSync(installed(), { recursive: true }).filter((name) => /\.(wasm|cpp|h|gyp)$/.test(name))).toEqual(
      [],
    );
    expect(Object.keys(manifest.scripts).filter((name) => /^(pre|post)?install$/.test(name))).toEqual([]);
  });

  test('has a browser entry that imports only its own files', async () => {
    const options = { bundle: true, format: 'esm', metafile: true, write: false, absWorkingDir: installed() };
    const { metafile, outputFiles } = await build({ entryPoints: ['dist/index.js'], ...options });
    expect(Object.keys(metafile.inputs).filter((path) => !path.startsWith('dist/'))).toEqual([]);
    expect(outputFiles[0].text.match(/["'`]node:\w+|\brequire\(/g)).toBeNull();
  });

  test.each(APPS)('keeps this small: $title', async ({ code, ceiling }) => {
    expect(await fetchedSize(code, installed('../..'))).toBeLessThan(ceiling);
  });

  test('satisfies publint', async () => {
    expect((await app.tool('publint', 'run', tarball, '--strict')).stdout).toContain('All good');
  });

  test('satisfies Are the Types Wrong', async () => {
    expect((await app.tool('attw', tarball, '--no-definitely-typed')).stdout).toContain('No problems found');
  });
});

describe('Node', () => {
  test.each([
    ['import', ['print.js']],
    ['require', ['print.cjs']],
    ['require, without require(esm)', [...withoutRequireEsm, 'print.cjs']],
  ])('runs the job by %s', async (_, args) => {
    expect(await app.node(...args)).toEqual(printsOnly(expected));
  });

  test('gives require the exports that import has', async () => {
    const script = `console.log(Object.keys(require('tensorcast')).sort().join())`;
    expect(await app.node(...withoutRequireEsm, '-e', script)).toEqual(printsOnly(Object.keys(tf).sort().join()));
  });

  test.runIf(process.features.require_module)('gives import and require one runtime', async () => {
    const script = `import('tensorcast').then((tf) => console.log(require('tensorcast').ones([]) instanceof tf.Tensor))`;
    expect(await app.node('-e', script)).toEqual(printsOnly(true));
  });

  test.each(['esm', 'cjs'])('runs the job bundled by esbuild as %s', async (format) => {
    const bundle = format === 'esm' ? 'bundle.mjs' : 'bundle.cjs';
    await app.tool('esbuild', 'print.js', '--bundle', '--platform=node', `--format=${format}`, `--outfile=${bundle}`);
    expect(await app.node(bundle)).toEqual(printsOnly(expected));
  });
});

describe('an engine without wasm SIMD is told so when it loads the package', () => {
  const engines = [
    ['simulated', ['--require', './without-simd.cjs']],
    ['with no WebAssembly at all', ['--no-expose-wasm']],
    // V8 needs SSE4.1 for wasm SIMD.
    ...(process.arch === 'x64' ? [['on an old processor', ['--no-enable-sse4-1']]] : []),
  ];
  describe.each(engines)('%s', (_, flags) => {
    test.each([`await import('tensorcast')`, `require('tensorcast')`])('%s', async (load) => {
      const script = `(async () => ${load})().catch((error) => console.log(error.code, error.message))`;
      const { stdout } = await app.node(...flags, ...withoutRequireEsm, '-e', script);
      expect(stdout).toMatch(/^UNSUPPORTED_ENGINE .*WebAssembly SIMD/);
    });
  });
});

describe('the tensorcast command', () => {
  const tensorcast = (...args) => app.run(app.path('node_modules/.bin/tensorcast'), ...args);

  test('knows its version', async () => {
    expect(await tensorcast('--version')).toEqual(printsOnly(manifest.version));
  });

  test('casts a file', async () => {
    copyFileSync(join(root, 'samples/hidden-kernel.npy'), app.path('weights.npy'));
    await tensorcast('cast', 'weights.npy', 'half.npy', '--to', 'float16');
    const [weights, half] = ['weights.npy', 'half.npy'].map((name) => tf.readNpy(readFileSync(app.path(name))));
    expect(half.dtype).toBe('float16');
    expect(half.bytes()).toEqual(tf.cast(weights, 'float16').bytes());
  });
});

describe('strict TypeScript, with its default libraries and none skipped', () => {
  const tsc = (...args) => app.tool('tsc', '--strict', '--target', 'es2022', ...args);

  test.each(['m', 'c'])('compiles and runs .%sts under nodenext', async (kind) => {
    copyFileSync(app.path('typed.ts'), app.path(`typed.${kind}ts`));
    await tsc('--module', 'nodenext', `typed.${kind}ts`);
    expect(await app.node(`typed.${kind}js`)).toEqual(printsOnly('float64 int8 2'));
  });

  test('checks under bundler resolution', async () => {
    const { stdout } = await tsc('--module', 'esnext', '--moduleResolution', 'bundler', '--noEmit', 'typed.ts');
    expect(stdout).toBe('');
  });
});
