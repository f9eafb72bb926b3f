import { join } from 'node:path';
import axe from 'axe-core';
import { createServer } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import { configFile, eventually, text } from '../harness.mjs';

const TITLES = ['Dtypes', 'Rounding', 'Weights', 'Model', 'Code'];

/** Goes to a view by keyboard, and brings it to its fullest. */
async function visit(page, title) {
  await page.getByRole('link', { name: title, exact: true }).press('Enter');
  await eventually(() => page.title()).toContain(title);
  if (title === 'Weights') await eventually(() => text(page, '#summary')).toContain('489 of 497');
  if (title === 'Rounding') {
    await page.getByRole('button', { name: 'Train' }).press('Enter');
    await page.locator('#training .figures').waitFor();
    await page.keyboard.press('Enter');
  }
  if (title === 'Model') await page.locator('#outputs:not([aria-busy]) .scores').waitFor();
  if (title === 'Code') {
    await page.selectOption('#example', 'Feed mistake: no shape');
    await page.getByRole('button', { name: 'Run' }).press('Enter');
    await eventually(() => text(page, '#output')).toContain('TensorcastError');
  }
}

export function shellTests(playground) {
  const { open } = playground;

  test.each([
    ['light', 1280],
    ['dark', 390],
    ['light', 390],
    ['dark', 1280],
  ])('in %s at %i px, axe finds nothing and nothing scrolls sideways', async (colorScheme, width) => {
    const page = await open('', { colorScheme, viewport: { width, height: 800 } });
    await page.evaluate(axe.source);
    for (const title of TITLES) {
      await visit(page, title);
      const { violations } = await page.evaluate(() => window.axe.run());
      expect(violations.map(({ id, nodes }) => `${title}: ${id} at ${nodes[0].target}`)).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), title).toBeLessThanOrEqual(width);
    }
  });

  test('the URL and the copied link follow edits, and Back returns to them', async () => {
    const page = await open('#v=1&view=rounding', { permissions: ['clipboard-read', 'clipboard-write'] });
    await page.fill('#value', '2.7');
    await page.selectOption('#target', 'int8');
    await page.getByRole('button', { name: 'Copy link' }).click();
    await page.getByText('Copied').waitFor();
    const link = await page.evaluate(() => navigator.clipboard.readText());
    await eventually(() => page.url()).toBe(link);
    const shown = await text(page, 'main');
    expect(await text(await open(new URL(link).hash), 'main')).toBe(shown);

    await visit(page, 'Dtypes');
    await page.goBack();
    await eventually(() => text(page, 'main')).toBe(shown);
  });

  test('a link that cannot be followed says so', async () => {
    expect(await text(await open('#v=2&view=code'), '#notice')).toContain('format 2');
    const page = await open('#v=1&view=dtypes&op=constructor');
    expect(await text(page, '#notice')).toContain("link's op could not be used");
    expect(await text(page, '.signature')).toContain('divide');
  });

  test('the server of `npm start` runs every view too', async () => {
    const options = { server: { host: '127.0.0.1', port: 0 }, cacheDir: join(playground.scratch, 'vite') };
    const server = await createServer({ configFile, logLevel: 'warn', ...options });
    onTestFinished(() => server.close());
    await server.listen();
    const page = await open('', { url: server.resolvedUrls.local[0] });
    for (const title of TITLES) await visit(page, title);
  });
}
