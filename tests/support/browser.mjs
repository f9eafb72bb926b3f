// Real Chromium and a static file server, for every test that needs a browser.
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { findProgram } from '../../scripts/lib/shell.mjs';

const CHROMIUM_NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

/** @type {Record<string, string>} */
const MIME_TYPES = {
  '.css': 'text/css; charset=utf-8',
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.json': 'application/json',
  '.map': 'application/json',
  '.mjs': 'text/javascript; charset=utf-8',
  '.png': 'image/png',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};

/**
 * The CHROMIUM setting, or else the first Chromium on PATH.
 * @type {string | undefined}
 */
export const chromiumPath = process.env.CHROMIUM || findProgram(...CHROMIUM_NAMES);

/**
 * Starts headless Chromium with its background traffic turned off.
 * @returns {Promise<import('playwright-core').Browser>}
 */
export function launchChromium() {
  if (!chromiumPath) throw new Error('Chromium was not found. Put it on PATH, or set CHROMIUM to its path.');
  return chromium.launch({ executablePath: chromiumPath, args: ['--disable-gpu', '--disable-quic'] });
}

/**
 * Serves a folder on a free port of 127.0.0.1.
 * @param {string} folder
 * @param {{ base?: string, headers?: Record<string, string> }} [options] `base` is the URL path of the folder.
 * @returns {Promise<{ url: string, close: () => Promise<void> }>} `url` includes `base` and ends in a slash.
 */
export async function serveFolder(folder, { base = '/', headers = {} } = {}) {
  const prefix = path.posix.join('/', base, '/');
  const server = createServer(async (request, response) => {
    try {
      const requested = path.posix.normalize(decodeURIComponent((request.url ?? '/').split('?')[0] ?? '/'));
      if (!requested.startsWith(prefix)) throw new Error('outside the served folder');
      const file = path.join(folder, requested.slice(prefix.length), requested.endsWith('/') ? 'index.html' : '');
      const body = await readFile(file);
      const type = MIME_TYPES[path.extname(file)] ?? 'application/octet-stream';
      response.writeHead(200, { 'Content-Type': type, 'Content-Length': body.length, ...headers }).end(body);
    } catch {
      response.writeHead(404, headers).end('Not found');
    }
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', () => resolve(undefined)));
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  return {
    url: `http://127.0.0.1:${port}${prefix}`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
