import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { createServer } from 'vite';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import webpack from 'webpack';
import { chromiumPath, launchChromium, serveFolder } from '../support/browser.mjs';
import { Consumer, expected } from './consumer.mjs';

const POLICY = { 'Content-Security-Policy': "script-src 'self' 'wasm-unsafe-eval'" };

if (!chromiumPath) console.warn('Chromium was not found, so installs for the browser are not tested.');

describe.skipIf(!chromiumPath)('in Chromium, the job runs from', () => {
  const app = new Consumer();
  let browser;

  beforeAll(async () => {
    await app.install(await app.pack());
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  function writePage(name, script) {
    mkdirSync(dirname(app.path(name)), { recursive: true });
    const html = `<!doctype html><link rel="icon" href="data:,"><script type="module" src="${script}"></script>`;
    writeFileSync(app.path(name), html);
  }

  async function serve(folder) {
    const server = await serveFolder(app.path(folder), { base: '/any/path/', headers: POLICY });
    onTestFinished(server.close);
    return server.url;
  }

  /** The page must print the job's outcome `times` times, and no warning or error. */
  async function expectOutcome(url, times = 1) {
    const page = await browser.newPage();
    onTestFinished(() => page.close());
    const printed = [];
    page.on('console', (message) => message.type() !== 'debug' && printed.push(message.text()));
    page.on('pageerror', (error) => printed.push(String(error)));
    await page.goto(url);
    await expect.poll(() => printed.length, { timeout: 60_000 }).toBeGreaterThanOrEqual(times);
    expect(printed).toEqual(Array(times).fill(expected));
  }

  test('a plain module script, under a content security policy', async () => {
    writePage('unbundled.html', 'unbundled.js');
    await expectOutcome(`${await serve('.')}unbundled.html`);
  });

  test("Vite's development server, in the page and in a worker", async () => {
    writePage('index.html', './with-worker.js');
    const server = await createServer({ root: app.folder, logLevel: 'warn', server: { host: '127.0.0.1', port: 0 } });
    onTestFinished(() => server.close());
    await server.listen();
    await expectOutcome(server.resolvedUrls.local[0], 2);
  });

  test('a Vite build, in the page and in a worker', async () => {
    writePage('index.html', './with-worker.js');
    const { stderr } = await app.tool('vite', 'build', '--base=./', '--outDir=by-vite');
    // Every build warns of chunks over 500 kB, which is not about whether the package bundles.
    expect(stderr).not.toMatch(/tensorcast|externalized/);
    await expectOutcome(await serve('by-vite'), 2);
  });

  test('a webpack build, in the page and in a worker', async () => {
    const stats = await promisify(webpack)({
      mode: 'production',
      context: app.folder,
      entry: './with-worker.js',
      output: { path: app.path('by-webpack'), publicPath: './' },
      // Its advice on bundle sizes starts at 244 kB before compression.
      performance: false,
    });
    expect(stats.toJson('errors-warnings')).toMatchObject({ errors: [], warnings: [] });
    writePage('by-webpack/index.html', 'main.js');
    await expectOutcome(await serve('by-webpack'), 2);
  });

  test.each(['esm', 'iife'])('an esbuild bundle as %s', async (format) => {
    const folder = `by-esbuild-${format}`;
    const options = ['--bundle', '--minify', `--format=${format}`, `--outdir=${folder}`, '--log-level=warning'];
    expect((await app.tool('esbuild', 'print.js', ...options)).stderr).toBe('');
    writePage(`${folder}/index.html`, 'print.js');
    await expectOutcome(await serve(folder));
  });
});
