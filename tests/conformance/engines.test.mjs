import { expect, test } from 'vitest';
import { chromiumPath, launchChromium } from '../support/browser.mjs';
import { firefoxPath, openInFirefox } from '../support/firefox.mjs';
import { openInWebKit, webKitDriverPath } from '../support/webkit.mjs';
import { compareWithNode } from './engines.mjs';

async function openInChromium(url) {
  const browser = await launchChromium();
  await (await browser.newPage()).goto(url, { waitUntil: 'commit' });
  return () => browser.close();
}

test.for([
  ['Chromium', chromiumPath, openInChromium],
  ['Firefox', firefoxPath, openInFirefox],
  ['WebKit', webKitDriverPath, openInWebKit],
])(
  "%s passes every case and runs the sample model, with Node's bits",
  { timeout: 400_000 },
  async ([name, path, open], { skip }) => {
    skip(!path && !process.env.TENSORCAST_ALL_ENGINES, `${name} was not found`);
    const { count, failures, different, browserHash, nodeHash } = await compareWithNode(open);
    expect(count).toBeGreaterThan(0);
    expect(failures).toEqual([]);
    expect(different).toEqual([]);
    expect(browserHash).toBe(nodeHash);
  },
);
