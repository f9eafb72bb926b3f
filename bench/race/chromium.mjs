import { copyFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { root } from '../../scripts/lib/shell.mjs';
import { chromiumPath, serveFolder } from '../../tests/support/browser.mjs';
import { peersFolder } from './contenders.mjs';

/** Threads need these, and they make the clock finer. */
const ISOLATION = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' };

const site = join(root, 'build/bench');

/** Bundles each contender alone, as an application would ship it. @param {import('./contenders.mjs').Entry[]} entries */
async function buildSite(entries) {
  await build({
    entryPoints: [
      { in: fileURLToPath(new URL('runner.mjs', import.meta.url)), out: 'runner' },
      ...entries.map(({ id, module }) => ({ in: module, out: id })),
    ],
    outdir: site,
    bundle: true,
    minify: true,
    format: 'esm',
    logLevel: 'error',
  });
  for (const { library = '', files = [] } of entries) {
    for (const file of files)
      copyFileSync(join(peersFolder, 'node_modules', library, file), join(site, basename(file)));
  }
  const script = `import { obey } from './runner.js'; globalThis.obey = obey;`;
  writeFileSync(join(site, 'index.html'), `<!doctype html><title>Race</title><script type="module">${script}</script>`);
}

/** Each contender gets a browser context, and so a process and an empty cache. @type {import('./race.mjs').StartEngine} */
export async function startChromium(flags, entries) {
  await buildSite(entries);
  const browser = await chromium.launch({
    executablePath: chromiumPath,
    args: ['--disable-gpu', '--disable-quic', `--js-flags=${flags.join(' ')}`],
  });
  const server = await serveFolder(site, { headers: ISOLATION });
  return {
    title: `Chromium ${browser.version().split('.')[0]}`,
    async open({ id }) {
      const page = await browser.newPage();
      await page.goto(server.url);
      return {
        url: `${server.url}${id}.js`,
        send: (...request) => page.evaluate(`obey(${JSON.stringify(request)})`),
        close: () => page.close(),
      };
    },
    async close() {
      await browser.close();
      await server.close();
    },
  };
}
