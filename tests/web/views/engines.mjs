// The built playground, served from a subfolder, in the other engines and by touch.
import { once } from 'node:events';
import { copyFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { firefoxPath, openInFirefox } from '../../support/firefox.mjs';
import { openInWebKit, webKitDriverPath } from '../../support/webkit.mjs';
import { eventually, text } from '../harness.mjs';

/** Drives the playground in a frame, and posts the failures to `collector`. */
const driverPage = (
  collector,
) => `<!doctype html><iframe src="./" width="1000" height="700"></iframe><script type="module">
  import { followMainPaths } from './main-paths.mjs';
  const failures = await followMainPaths(frames[0]).catch((error) => [String(error)]);
  fetch('${collector}', { method: 'POST', mode: 'no-cors', body: JSON.stringify(failures) });
</script>`;

export function engineTests(playground) {
  test.for([
    ['Firefox', firefoxPath, openInFirefox],
    ['WebKit', webKitDriverPath, openInWebKit],
  ])('the main path of each view works in %s', { timeout: 400_000 }, async ([name, path, open], { skip }) => {
    skip(!path && !process.env.TENSORCAST_ALL_ENGINES, `${name} was not found`);
    const collector = createServer(async (request, response) => {
      if (request.method === 'POST' && request.url === '/') collector.emit('outcome', await json(request));
      response.writeHead(404).end();
    });
    await once(collector.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => collector.close().closeAllConnections());
    const { port } = collector.address();
    const site = join(playground.scratch, 'site');
    copyFileSync(new URL('../main-paths.mjs', import.meta.url), join(site, 'main-paths.mjs'));
    writeFileSync(join(site, 'driver.html'), driverPage(`http://127.0.0.1:${port}/`));
    const outcome = once(collector, 'outcome');
    onTestFinished(await open(`${playground.url}driver.html`, port));
    expect((await outcome)[0]).toEqual([]);
  });

  test('the main path of each view works by touch', async () => {
    const page = await playground.open('', { hasTouch: true, isMobile: true, viewport: { width: 390, height: 700 } });
    const tap = (role, name) => page.getByRole(role, { name, exact: true }).tap();
    await tap('button', 'int16 → float32');
    expect(await text(page, '.signature')).toContain('(int16, int16)');

    await tap('link', 'Rounding');
    await tap('button', 'Train');
    await page.locator('#training .figures').waitFor();
    await tap('button', 'Stop');

    await tap('link', 'Weights');
    await tap('button', 'Use the sample');
    await eventually(() => text(page, '#summary')).toContain('489 of 497');

    await tap('link', 'Model');
    const scores = () => text(page, '#outputs:not([aria-busy]) .scores');
    await eventually(scores).toMatch(/\d/);
    const before = await scores();
    await page
      .locator('canvas')
      .first()
      .tap({ position: { x: 20, y: 20 } });
    await eventually(async () => ![before, ''].includes(await scores())).toBe(true);

    await tap('link', 'Code');
    await tap('button', 'Run');
    await eventually(() => text(page, '#output')).toContain('float64');
  });
}
