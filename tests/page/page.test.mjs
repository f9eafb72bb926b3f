// What an application does in a page: caching, pictures, the worker, and engines that lack Symbol.dispose.
import { transformSync } from 'esbuild';
import * as inNode from 'tensorcast';
import ts from 'typescript';
import { describe, expect, test } from 'vitest';
import { models, prefixed } from '../models/support.mjs';
import { chromiumPath } from '../support/browser.mjs';
import { serveSite, withChromium } from './support.mjs';

describe.skipIf(!chromiumPath)('in Chromium', () => {
  const open = withChromium();

  describe('cache: true', () => {
    const { files: original, calls } = models['tfjs/float32'];
    const shards = [...original.keys()].filter((path) => path.endsWith('.bin'));

    /** Reloads the page, and gives the model's outputs for ones. */
    async function visit(page, source, entry = 'tf') {
      await page.reload();
      return page.evaluate(
        async ([source, entry, inputs]) => {
          const model = await globalThis[entry].loadModel(source, { cache: true });
          const ones = Object.entries(inputs).map(([name, { shape }]) => [name, tf.ones(shape)]);
          return Object.values(await model.run(new Map(ones))).map((output) => output.toArray());
        },
        [source, entry, calls[0].inputs],
      );
    }

    test.each([
      ['its own site', 'tf', false],
      ['another site', 'tf', true],
      ['a worker', 'worker', false],
    ])('from %s, downloads once, works offline, and takes a new version whole', async (_, entry, isForeign) => {
      const files = prefixed(original, 'm/');
      const site = await serveSite(files);
      const page = await open(isForeign ? (await serveSite()).url : site.url);
      const again = () => visit(page, `${isForeign ? site.url : ''}m?token=s3cret`, entry);
      const first = await again();
      expect(site.downloads.splice(0)).toHaveLength(files.size);
      expect([await again(), site.downloads]).toEqual([first, []]);
      site.isDown = true;
      expect(await again()).toEqual(first);

      // Retraining changes a shard, and neither its length nor model.json.
      site.isDown = false;
      files.set(`m/${shards[0]}`, new Uint8Array(original.get(shards[0]).length));
      const second = await again();
      expect(second).not.toEqual(first);
      expect(new Set(site.downloads)).toEqual(new Set(files.keys()));
      site.isDown = true;
      expect(await again()).toEqual(second);
      const keys = await page.evaluate(async () =>
        (await (await caches.open('tensorcast-models-1')).keys()).map(({ url }) => url),
      );
      expect(keys).toEqual([expect.not.stringContaining('s3cret')]);
    });

    test('keeps the old version if the new one does not arrive whole', async () => {
      const files = new Map(original);
      const site = await serveSite(files);
      const page = await open(site.url);
      const first = await visit(page, 'model.json');
      files.set(shards[0], new Uint8Array(1));
      await expect(visit(page, 'model.json')).rejects.toThrow(shards[0]);
      site.isDown = true;
      expect(await visit(page, 'model.json')).toEqual(first);
    });

    test.each([
      ['missing', () => delete globalThis.caches],
      [
        'forbidden',
        () =>
          Object.assign(CacheStorage.prototype, { open: () => Promise.reject(new DOMException('', 'SecurityError')) }),
      ],
      [
        'full',
        () => Object.assign(Cache.prototype, { put: () => Promise.reject(new DOMException('', 'QuotaExceededError')) }),
      ],
      ['damaged', () => Object.assign(Cache.prototype, { match: async () => new Response('[["model.json"') })],
    ])('costs only the cache if the store is %s', async (_, sabotage) => {
      const site = await serveSite(original);
      const page = await open(site.url, sabotage);
      expect(await visit(page, 'model.json')).toEqual(await visit(page, 'model.json'));
      expect(site.downloads).toHaveLength(2 * original.size);
    });

    test('opens an entry of version 1', async () => {
      const site = Object.assign(await serveSite(), { isDown: true });
      const page = await open(site.url);
      const bytes = [...models['frozen/recurrence'].files.get('graph.pb')];
      const inputs = await page.evaluate(async (bytes) => {
        const listing = `[["",{"version":{"etag":null,"modified":null,"length":null},"size":${bytes.length}}]]`;
        const url = `${location.href}graph.pb`;
        const digest = new Uint32Array(await crypto.subtle.digest('SHA-256', new TextEncoder().encode(url)));
        const entry = new Response(new Blob([listing, Uint8Array.from(bytes)]), {
          headers: { 'x-listing-length': listing.length },
        });
        await (await caches.open('tensorcast-models-1')).put(`${url}?${digest.join('-')}`, entry);
        return (await tf.loadModel(url, { cache: true })).inputs.map(({ name }) => name);
      }, bytes);
      expect(inputs).toEqual(['x', 'training']);
    });
  });

  test('fromPixels reads every kind of picture at its own size, and says what is wrong with one that it cannot', async () => {
    const png = await (await open('about:blank')).screenshot({ clip: { x: 0, y: 0, width: 2, height: 2 } });
    const foreign = await serveSite(new Map([['a.png', png]]));
    const page = await open((await serveSite()).url);
    const { read, refused } = await page.evaluate(async (foreignUrl) => {
      const canvas = Object.assign(document.createElement('canvas'), { width: 32, height: 16 });
      const paint = () => Object.assign(canvas.getContext('2d'), { fillStyle: 'rgb(255 0 0)' }).fillRect(0, 0, 16, 16);
      const imageOf = async (src) => {
        const image = Object.assign(new Image(5, 5), { src });
        return image.decode().then(() => image);
      };
      const attempt = (source) => {
        try {
          const pixels = tf.image.fromPixels(source, 4);
          return [
            pixels.shape,
            ...[0, -1].map((x) => pixels.index(0, x).cast('float32').divide(255).round().toArray()),
          ];
        } catch ({ code, message }) {
          return `${code} ${message}`;
        }
      };
      const video = Object.assign(document.createElement('video'), {
        muted: true,
        width: 5,
        srcObject: canvas.captureStream(),
      });
      const refused = [attempt(video), attempt(new Image()), attempt(await imageOf(foreignUrl))];
      paint();
      await video.play();
      const offscreen = new OffscreenCanvas(32, 16);
      offscreen.getContext('2d').drawImage(canvas, 0, 0);
      const frame = new VideoFrame(canvas, { timestamp: 0 });
      const opaque = new ImageData(32, 16);
      const sources = [
        await createImageBitmap(new ImageData(opaque.data.fill(255), 32)),
        canvas,
        offscreen,
        frame,
        video,
      ];
      const read = [...sources, await createImageBitmap(canvas), await imageOf(canvas.toDataURL())]
        .map(attempt)
        .slice(1);
      frame.close();
      return { read, refused: [...refused, attempt(frame)] };
    }, `${foreign.url}a.png`);
    expect(read).toEqual(
      Array(6).fill([
        [16, 32, 4],
        [1, 0, 0, 1],
        [0, 0, 0, 0],
      ]),
    );
    expect(refused).toEqual(
      ['has no pixels', 'has no pixels', 'CORS', 'closed'].map((text) =>
        expect.stringMatching(`^INVALID_ARGUMENT .*${text}`),
      ),
    );
  });

  test('pixels make a round trip through resizing on either grid, and a canvas', async () => {
    const page = await open((await serveSite()).url);
    const rows = await page.evaluate(() =>
      [true, false].map((alignCorners) => {
        const resized = tf.compat.v1.image.resizeBilinear([[[0], [240]]], [1, 4], { alignCorners });
        const { data, width, height } = tf.image.toPixels(resized.divide(255));
        const context = new OffscreenCanvas(width, height).getContext('2d');
        context.putImageData(new ImageData(data, width, height), 0, 0);
        return [...tf.image.fromPixels(context.canvas, 1).data()];
      }),
    );
    expect(rows).toEqual([
      [0, 80, 160, 240],
      [0, 120, 240, 240],
    ]);
  });

  test('compiled `using` works where there is no Symbol.dispose', async () => {
    const program = 'let kept; { using x = tf.ones([2]); kept = x; } globalThis.freed.push(kept.isDisposed);';
    const compiled = [
      transformSync(program, { target: 'es2022' }).code,
      ts.transpile(program, { target: ts.ScriptTarget.ES2022 }),
    ];
    const page = await open((await serveSite()).url, () => {
      const others = Object.getOwnPropertyNames(Symbol).filter((name) => !/dispose|^name$|^length$/i.test(name));
      const real = Symbol;
      globalThis.Symbol = Object.assign(
        (text) => real(text),
        Object.fromEntries(others.map((name) => [name, real[name]])),
      );
      globalThis.freed = [];
    });
    for (const code of compiled) await page.evaluate(`(() => { ${code} })()`);
    expect(await page.evaluate(() => [freed, 'undefined' in tf.Tensor.prototype])).toEqual([[true, true], false]);
  });

  test("a model's state is reset, and its gradient is Node's, from a shared or resizable buffer too", async () => {
    const files = new Map([
      ...prefixed(models['module/counter'].files, 'counter/'),
      ...models['frozen/recurrence'].files,
    ]);
    const site = await serveSite(files);
    site.headers = { 'cross-origin-opener-policy': 'same-origin', 'cross-origin-embedder-policy': 'require-corp' };
    const page = await open(site.url);
    const saliency = async (tf, source) => {
      const [model, x, tape] = [
        await tf.loadModel(source, { reproducible: true }),
        tf.ones([2, 3]),
        new tf.GradientTape(),
      ];
      tape.watch(x);
      return tape
        .gradient(
          tape.record(() => model.run({ x }, { outputs: 'y' }).y),
          x,
        )
        .toArray();
    };
    const want = await saliency(inNode, files.get('graph.pb'));
    const got = await page.evaluate(`(async () => {
      const bytes = new Uint8Array(await (await fetch('graph.pb')).arrayBuffer());
      const buffers = [new SharedArrayBuffer(bytes.length), new ArrayBuffer(bytes.length, { maxByteLength: 1e6 })];
      for (const buffer of buffers) new Uint8Array(buffer).set(bytes);
      return Promise.all(buffers.map((buffer) => (${saliency})(tf, new Uint8Array(buffer))));
    })()`);
    expect(got).toEqual([want, want]);
    const counts = await page.evaluate(async () => {
      const counts = [];
      for (const model of [await tf.loadModel('counter'), await worker.loadModel('counter')]) {
        for (const step of ['run', 'run', 'resetState', 'run']) counts.push((await model[step]([1]))?.calls.item());
      }
      return counts;
    });
    expect(counts).toEqual([1, 2, undefined, 1, 1, 2, undefined, 1]);
  });

  test('the page goes on while a worker runs for ever, until that is cancelled', async () => {
    const page = await open((await serveSite(models['module/collatz'].files)).url);
    const outcome = await page.evaluate(async () => {
      const [model, controller] = [await worker.loadModel('.'), new AbortController()];
      const endless = model.run(0, { maxIterations: Infinity, signal: controller.signal });
      for (let frames = 0; frames < 5; frames++) await new Promise(requestAnimationFrame);
      controller.abort('enough');
      const refusal = await model.run([1, 2]).catch((error) => error);
      return [
        await endless.catch(String),
        refusal instanceof tf.TensorcastError && refusal.code,
        (await model.run(4)).path.toArray(),
      ];
    });
    expect(outcome).toEqual(['enough', 'INVALID_FEED', [2, 1]]);
  });

  test('a policy that forbids the worker is named, and one that allows blob: is enough', async () => {
    const site = await serveSite(models['keras/dense'].files);
    const load = async (sources) => {
      site.headers = { 'content-security-policy': `script-src 'self' 'unsafe-inline' 'wasm-unsafe-eval' ${sources}` };
      return (await open(site.url)).evaluate(() => worker.loadModel('.').then(({ inputs }) => inputs[0].name, String));
    };
    expect(await load('')).toContain('Content-Security-Policy');
    expect(await load('blob:')).toBe('x');
  });
});
