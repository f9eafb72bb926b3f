// Each frontend is imported when a file needs it. That must work however the package is loaded, with no configuration.
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import webpack from 'webpack';
import { root } from '../../scripts/lib/shell.mjs';
import { chromiumPath, launchChromium, serveFolder } from '../support/browser.mjs';
import { Consumer } from './consumer.mjs';

const DIGITS = '5,5,5';
const app = new Consumer();

beforeAll(async () => {
  await app.install(await app.pack());
  cpSync(join(root, 'samples'), app.path('samples'), { recursive: true });
});

test('require loads a frontend only when a model needs it', async () => {
  const script = `const tf = require('./node_modules/tensorcast/dist/index.cjs');
    const hasLite = () => Object.keys(require.cache).some((path) => /tflite/.test(path));
    const before = hasLite();
    import('./formats.js')
      .then(({ readWithEachFormat }) => readWithEachFormat(tf, (name) => 'samples/' + name, require('node:fs').readFileSync))
      .then((digits) => console.log(before, digits, hasLite()));`;
  expect(await app.node('-e', script)).toEqual({ stdout: `false ${DIGITS} true\n`, stderr: '' });
});

describe.skipIf(!chromiumPath)('in a page and in its own worker, every format runs from', () => {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  function writePage(folder, script) {
    mkdirSync(app.path(folder), { recursive: true });
    const html = `<!doctype html><link rel="icon" href="data:,"><script type="module" src="${script}"></script>`;
    writeFileSync(app.path(folder, 'index.html'), html);
  }

  async function expectDigits(folder) {
    const [server, page] = [await serveFolder(app.folder), await browser.newPage()];
    onTestFinished(() => Promise.all([page.close(), server.close()]));
    const printed = [];
    page.on('console', (message) => printed.push(message.text()));
    page.on('pageerror', (error) => printed.push(String(error)));
    await page.goto(`${server.url}${folder}/`);
    await expect.poll(() => printed.length, { timeout: 60_000 }).toBeGreaterThanOrEqual(2);
    expect(printed).toEqual([DIGITS, DIGITS]);
  }

  test('Vite', async () => {
    writePage('.', './formats-in-worker.js');
    await app.tool('vite', 'build', '--base=./', '--outDir=by-vite');
    await expectDigits('by-vite');
  });

  test('webpack', async () => {
    const options = { context: app.folder, entry: './formats-in-worker.js', output: { path: app.path('by-webpack') } };
    // Minifying changes nothing about the chunks, and takes most of a minute.
    const stats = await promisify(webpack)({
      ...options,
      mode: 'production',
      performance: false,
      optimization: { minimize: false },
    });
    expect(stats.toJson('errors-warnings')).toMatchObject({ errors: [], warnings: [] });
    writePage('by-webpack', 'main.js');
    await expectDigits('by-webpack');
  });

  test.each([[[]], [['--splitting']]])('esbuild %j', async (flags) => {
    const folder = `by-esbuild${flags.length}`;
    const options = ['--bundle', '--format=esm', `--outdir=${folder}`, '--log-level=warning', ...flags];
    expect((await app.tool('esbuild', 'formats-in-worker.js', 'formats-here.js', ...options)).stderr).toBe('');
    writePage(folder, 'formats-in-worker.js');
    await expectDigits(folder);
  });
});
