// What a page pays around a model: the worker, the cache, and pictures against TensorFlow.js on wasm.
import { copyFileSync, cpSync, rmSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { installDependencies } from '../../scripts/lib/dependencies.mjs';
import { root } from '../../scripts/lib/shell.mjs';
import { launchChromium, serveFolder } from '../../tests/support/browser.mjs';
import { duration, paragraphs, table, verdict } from '../lib/format.mjs';
import { modelsFolder, prepareModels } from '../models/prepare.mjs';
import { peersFolder } from '../race/contenders.mjs';

const site = join(root, 'build/bench-page');
const WASM = 'tfjs-backend-wasm-simd.wasm';

async function buildSite() {
  prepareModels(['MobileNetV2']);
  installDependencies(peersFolder);
  rmSync(site, { recursive: true, force: true });
  const options = /** @type {const} */ ({
    bundle: true,
    splitting: true,
    format: 'esm',
    outdir: site,
    logLevel: 'error',
  });
  await build({ ...options, entryPoints: [join(root, 'bench/page/measure.mjs')] });
  const contents = "import './tfjs.mjs'; export * from '@tensorflow/tfjs-core';";
  await build({ ...options, stdin: { contents, resolveDir: peersFolder }, entryNames: 'tfjs' });
  copyFileSync(join(peersFolder, 'node_modules/@tensorflow/tfjs-backend-wasm/dist', WASM), join(site, WASM));
  cpSync(join(modelsFolder, 'MobileNetV2/saved'), join(site, 'model'), { recursive: true });
  writeFileSync(join(site, 'index.html'), '<!doctype html><title>Page</title>');
}

/** @type {import('../lib/suite.js').Suite} */
export async function run() {
  await buildSite();
  const [browser, server] = [await launchChromium(), await serveFolder(site, { headers: { ETag: '"1"' } })];
  try {
    const page = await browser.newPage();
    await page.goto(server.url);
    /** @param {string} call @returns {Promise<any>} */
    const measure = (call) => page.evaluate(`import('./measure.js').then(async (measure) => measure.${call})`);
    const { waits, runs, bare } = await measure("worker('model')");
    const [first, later] = await measure("cache('model')");
    const { video, imageData, toPixels } = await measure("pictures(await import('./tfjs.js'))");
    /** @param {string} title @param {number[]} times */
    const row = (title, times) => [title, ...times.map(duration)];
    const section = paragraphs(
      table(
        ['MobileNetV2', 'In a worker', 'On the main thread'],
        [
          row("The page's longest wait, over a load and 20 runs", waits),
          row('A run', runs),
          row('A call that sends the input and computes nothing', bare),
        ],
      ),
      table(['MobileNetV2', 'First visit', 'Later visit'], [row('`loadModel` with `cache: true`', [first, later])]),
      table(
        ['1280 by 720', 'tensorcast', 'TensorFlow.js on wasm'],
        [
          row('A video frame to a normalized 224 by 224 input', video),
          row('An `ImageData` to the same', imageData),
          row('`toPixels` of floats', toPixels),
        ],
      ),
      `Chromium ${browser.version().split('.')[0]} with no GPU, on ${cpus().length} cores of ${cpus()[0].model}.`,
    );
    const targets = [
      verdict('No task over 50 ms with a worker', waits[0] < 50e6),
      verdict('A call in a worker costs under 1 ms more', bare[0] - bare[1] < 1e6),
      verdict(
        'A frame becomes an input faster than in TensorFlow.js',
        video[0] < video[1] && imageData[0] < imageData[1],
      ),
    ];
    return { page: 'page.md', sections: { page: section }, details: targets.join('\n') };
  } finally {
    await Promise.all([browser.close(), server.close()]);
  }
}
