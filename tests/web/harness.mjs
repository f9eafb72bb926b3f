// The harness of the browser tests: the built playground under a sub-path, in real Chromium.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'vite';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { launchChromium, serveFolder } from '../support/browser.mjs';

export const configFile = fileURLToPath(new URL('../../web/vite.config.ts', import.meta.url));

const PATIENCE_MS = 60_000;

/** Retries an assertion on `read()`, since results come from workers. */
export const eventually = (read) => expect.poll(read, { timeout: PATIENCE_MS });

/** The text of every match, with its white space made single spaces. */
export async function texts(page, selector) {
  return (await page.locator(selector).allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').trim());
}

export const text = async (page, selector) => (await texts(page, selector)).join(' ');

/** A file for `setInputFiles`. */
export const upload = (name, bytes, mimeType = 'application/octet-stream') => ({
  name: name.split('/').at(-1),
  mimeType,
  buffer: Buffer.from(bytes),
});

/** The bytes behind the page's Download link. */
export async function download(page) {
  const [started] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'Download' }).click(),
  ]);
  return readFileSync(await started.path());
}

/** Registers the hooks. After each test they check that no page threw, or asked for anything outside its folder. */
export function usePlayground() {
  const contexts = [];
  const faults = [];
  let browser;
  let server;

  const playground = {
    /** For the tests' own files. */
    scratch: '',
    get url() {
      return server.url;
    },
    /** Opens a fragment in a new browser profile, and waits for its view. */
    async open(fragment = '', { url = server.url, ...options } = {}) {
      const context = await browser.newContext(options);
      contexts.push(context);
      context.setDefaultTimeout(PATIENCE_MS);
      context.on('weberror', (error) => faults.push(error.error().message));
      context.on('requestfinished', (request) => {
        const isOwn = request.url().startsWith(url) || /^(blob|data):/.test(request.url());
        if (!isOwn || request.method() !== 'GET') faults.push(`${request.method()} ${request.url()}`);
      });
      context.on('requestfailed', (request) => {
        if (!/^(blob|data):|^http:\/\/127\.0\.0\.1:/.test(request.url())) faults.push(request.url());
      });
      const page = await context.newPage();
      await page.goto(url + fragment);
      await page.locator('h1').waitFor();
      return page;
    },
  };

  beforeAll(async () => {
    playground.scratch = mkdtempSync(join(tmpdir(), 'tensorcast-web-'));
    const outDir = join(playground.scratch, 'site');
    await build({ configFile, logLevel: 'warn', build: { outDir } });
    server = await serveFolder(outDir, { base: '/some/sub-path/' });
    browser = await launchChromium();
  });

  afterEach(async () => {
    await Promise.all(contexts.splice(0).map((context) => context.close()));
    expect(faults.splice(0)).toEqual([]);
  });

  afterAll(async () => {
    await browser?.close();
    await server?.close();
    rmSync(playground.scratch, { recursive: true, force: true });
  });

  return playground;
}
