// Pages of the checkout in Chromium, with a server whose answers a test can change.
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { root } from '../../scripts/lib/shell.mjs';
import { serve } from '../models/server.mjs';
import { launchChromium } from '../support/browser.mjs';

const pageWith = (script) => `<!doctype html><link rel="icon" href="data:,"><script type="module">
  import * as tf from '/dist/index.js';
  import * as worker from '/dist/worker.js';
  Object.assign(globalThis, { tf, worker });
  ${script}
</script>`;

/** Serves a blank page with the package, and `files` with an ETag and a date, as a static host does. */
export async function serveSite(files = new Map()) {
  const site = { downloads: [], isDown: false, headers: {}, script: '', onPost() {} };
  const { url } = await serve(new Map(), async (path, response, request) => {
    // Firefox is told that this server is its proxy, so that it reaches nothing else.
    if (!request.url.startsWith('/')) return response.writeHead(404).end();
    if (request.method === 'POST') return site.onPost(request) ?? response.end();
    if (path === '')
      return response.writeHead(200, { 'content-type': 'text/html', ...site.headers }).end(pageWith(site.script));
    if (path.startsWith('dist/'))
      return response.writeHead(200, { 'content-type': 'text/javascript' }).end(await readFile(join(root, path)));
    if (site.isDown) return request.socket.destroy();
    if (!files.has(path)) return response.writeHead(404, { 'access-control-allow-origin': '*' }).end();
    const digest = createHash('sha1').update(files.get(path)).digest();
    const [etag, modified] = [`"${digest.toString('hex')}"`, new Date(1000 * digest.readUInt16BE()).toUTCString()];
    const headers = {
      etag,
      'last-modified': modified,
      'cache-control': 'no-store',
      'access-control-allow-origin': '*',
    };
    if (request.headers['if-none-match'] === etag) return response.writeHead(304, headers).end();
    if (request.method === 'GET') site.downloads.push(path);
    return response.writeHead(200, headers).end(files.get(path));
  });
  return Object.assign(site, { url });
}

/** Call it once in a file. Gives a function that opens a page, in which `tf` and `worker` are globals. */
export function withChromium() {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());
  return async (url, initScript) => {
    const page = await browser.newPage();
    onTestFinished(() => page.close());
    if (initScript) await page.addInitScript(initScript);
    await page.goto(url);
    return page;
  };
}
