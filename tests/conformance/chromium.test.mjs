import { expect, test } from 'vitest';
import { chromiumPath, launchChromium } from '../support/browser.mjs';
import { compareWithNode } from './engines.mjs';

test("Chromium passes every case, with Node's bits", async ({ skip }) => {
  skip(!chromiumPath, 'Chromium was not found');
  const { count, failures, different, browserHash, nodeHash } = await compareWithNode(async (url) => {
    const browser = await launchChromium();
    await (await browser.newPage()).goto(url, { waitUntil: 'commit' });
    return () => browser.close();
  });
  expect(count).toBeGreaterThan(0);
  expect(failures).toEqual([]);
  expect(different).toEqual([]);
  expect(browserHash).toBe(nodeHash);
});
