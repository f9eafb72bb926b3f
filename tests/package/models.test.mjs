// The sample SavedModel, from the installed tarball.
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { root } from '../../scripts/lib/shell.mjs';
import { chromiumPath, launchChromium, serveFolder } from '../support/browser.mjs';
import { Consumer } from './consumer.mjs';

const app = new Consumer();
let inNode;

beforeAll(async () => {
  await app.install(await app.pack());
  cpSync(join(root, 'samples'), app.path('samples'), { recursive: true });
  const script = `import * as tf from 'tensorcast';
    import { readFile } from 'node:fs/promises';
    import { classify } from './classify.js';
    console.log(await classify(tf, 'samples/digits-cnn', readFile));`;
  inNode = JSON.parse((await app.node('--input-type=module', '--eval', script)).stdout);
});

test("in Node, it gives TensorFlow's outputs", () => {
  expect(inNode.shape).toEqual([497, 10]);
  expect(inNode.error).toBeLessThan(1e-5);
});

test('the installed command runs it', async () => {
  const { stdout } = await app.run(
    app.path('node_modules/.bin/tensorcast'),
    'run',
    'samples/digits-cnn',
    '-i',
    'samples/digit.npy',
    '--json',
  );
  expect(JSON.parse(stdout).outputs.scores.values[0][5]).toBeGreaterThan(0.9);
});

test.skipIf(!chromiumPath)(
  'in Chromium, from a relative URL and from a picked folder, it gives the same bits',
  async () => {
    const [browser, server] = [await launchChromium(), await serveFolder(app.folder, { base: '/any/path/' })];
    onTestFinished(() => Promise.all([browser.close(), server.close()]));
    writeFileSync(
      app.path('model.html'),
      `<!doctype html><link rel="icon" href="data:,"><input type="file" webkitdirectory><script type="module">
      import * as tf from './node_modules/tensorcast/dist/index.js';
      import { classify } from './classify.js';
      const report = async (source) => console.log(await classify(tf, source, async (url) => (await fetch(url)).arrayBuffer()));
      document.querySelector('input').onchange = ({ target }) => report(target.files);
      report('samples/digits-cnn');
    </script>`,
    );
    const page = await browser.newPage();
    const printed = [];
    page.on('console', (message) => printed.push(message.text()));
    page.on('pageerror', (error) => printed.push(String(error)));
    await page.goto(`${server.url}model.html`);
    await page.setInputFiles('input', app.path('samples/digits-cnn'));
    await expect.poll(() => printed.length, { timeout: 60_000 }).toBe(2);
    expect(printed).toEqual(Array(2).fill(JSON.stringify(inNode)));
  },
);
