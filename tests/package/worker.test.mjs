// tensorcast/worker from the installed tarball, under each bundler with no configuration and no special headers.
import { cpSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { createServer } from 'vite';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import webpack from 'webpack';
import { chromiumPath, launchChromium, serveFolder } from '../support/browser.mjs';
import { Consumer } from './consumer.mjs';

const PRINTED = 'true 2,10 2.000';
const app = new Consumer();

beforeAll(async () => {
  await app.install(await app.pack());
  cpSync(app.path('node_modules/tensorcast/samples'), app.path('samples'), { recursive: true });
});

test('it runs in Node', async () => {
  expect(await app.node('off-thread.js')).toEqual({ stdout: `${PRINTED}\n`, stderr: '' });
});

test("its types are the main entry's", async () => {
  const program = `import * as tf from 'tensorcast';
    import { loadModel } from 'tensorcast/worker';
    export const run = async (): Promise<tf.Tensor> => (await (await loadModel('m', { cache: true })).run(tf.ones([1]))).y;`;
  for (const name of ['worker-types.mts', 'worker-types.cts']) writeFileSync(app.path(name), program);
  await app.tool(
    'tsc',
    '--strict',
    '--noEmit',
    '--skipLibCheck',
    '--module',
    'nodenext',
    'worker-types.mts',
    'worker-types.cts',
  );
});

describe.skipIf(!chromiumPath)('in Chromium, it runs from', () => {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  const writePage = (name, script, head = '') =>
    writeFileSync(
      app.path(name),
      `<!doctype html><link rel="icon" href="data:,"><base href="/">${head}<script type="module" src="/${script}"></script>`,
    );

  async function expectPrinted(url) {
    const page = await browser.newPage();
    onTestFinished(() => page.close());
    const printed = [];
    page.on('console', (message) => message.type() !== 'debug' && printed.push(message.text()));
    page.on('pageerror', (error) => printed.push(String(error)));
    await page.goto(url);
    await expect.poll(() => printed, { timeout: 60_000 }).not.toEqual([]);
    expect(printed).toEqual([PRINTED]);
  }

  async function expectServed(name) {
    const server = await serveFolder(app.folder);
    onTestFinished(server.close);
    await expectPrinted(server.url + name);
  }

  test('a plain module script', async () => {
    const imports = {
      tensorcast: '/node_modules/tensorcast/dist/index.js',
      'tensorcast/worker': '/node_modules/tensorcast/dist/worker.js',
    };
    writePage('plain.html', 'off-thread.js', `<script type="importmap">${JSON.stringify({ imports })}</script>`);
    await expectServed('plain.html');
  });

  test("Vite's development server, and a Vite build", async () => {
    writePage('index.html', 'off-thread.js');
    await app.tool('vite', 'build', '--base=/by-vite/', '--outDir=by-vite');
    await expectServed('by-vite/');
    const options = { root: app.folder, optimizeDeps: { entries: 'index.html' }, logLevel: 'warn' };
    const server = await createServer({ ...options, server: { host: '127.0.0.1', port: 0 } });
    onTestFinished(() => server.close());
    await server.listen();
    await expectPrinted(server.resolvedUrls.local[0]);
  });

  test('a webpack build', async () => {
    const output = { path: app.path('by-webpack'), publicPath: '/by-webpack/' };
    const options = { mode: 'production', context: app.folder, entry: './off-thread.js', output, performance: false };
    const stats = await promisify(webpack)({ ...options, optimization: { minimize: false } });
    expect(stats.toJson('errors-warnings')).toMatchObject({ errors: [], warnings: [] });
    writePage('webpack.html', 'by-webpack/main.js');
    await expectServed('webpack.html');
  });

  test.each([['--format=iife'], ['--format=esm', '--splitting']])('an esbuild bundle, %s', async (...form) => {
    const options = ['--bundle', '--minify', ...form, '--outdir=by-esbuild', '--log-level=warning'];
    expect((await app.tool('esbuild', 'off-thread.js', ...options)).stderr).toBe('');
    writePage('esbuild.html', 'by-esbuild/off-thread.js');
    await expectServed('esbuild.html');
  });
});
