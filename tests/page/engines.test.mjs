// The worker, the cache, pictures and `using` in the engines that Playwright does not drive here.
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { models } from '../models/support.mjs';
import { firefoxPath, openInFirefox } from '../support/firefox.mjs';
import { openInWebKit, webKitDriverPath } from '../support/webkit.mjs';
import { serveSite } from './support.mjs';

async function visit(tf, worker) {
  const canvas = Object.assign(document.createElement('canvas'), { width: 3, height: 1 });
  Object.assign(canvas.getContext('2d'), { fillStyle: 'rgb(4 0 0)' }).fillRect(0, 0, 3, 1);
  const pixels = tf.image.fromPixels(canvas);
  const paths = [];
  for (const { loadModel } of [worker, tf]) {
    const model = await loadModel('.', { cache: true });
    paths.push((await model.run(pixels.index(0, 2, 0).cast('int32'))).path.toArray());
  }
  pixels[Symbol.dispose]();
  return { paths, isDisposed: pixels.isDisposed, hasStrayMethod: 'undefined' in pixels };
}

const ENGINES = [
  ['Firefox', firefoxPath, openInFirefox],
  ['WebKit', webKitDriverPath, openInWebKit],
];

for (const [name, isInstalled, open] of ENGINES) {
  test.skipIf(!isInstalled)(
    `in ${name}, a worker runs a model on a canvas's pixel, and the page finds it cached`,
    async () => {
      const { files } = models['module/collatz'];
      const site = await serveSite(files);
      site.script = `fetch('outcome', { method: 'POST', body: JSON.stringify(await (${visit})(tf, worker).catch(String)) });`;
      const outcome = new Promise((resolve) => {
        site.onPost = (request) => resolve(text(request));
      });
      onTestFinished(await open(site.url, Number(new URL(site.url).port)));
      expect(JSON.parse(await outcome)).toEqual({
        paths: [
          [2, 1],
          [2, 1],
        ],
        isDisposed: true,
        hasStrayMethod: false,
      });
      expect(site.downloads.filter((path) => path === 'saved_model.pb')).toHaveLength(1);
    },
  );
}
