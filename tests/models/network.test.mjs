// Models on servers that are slow, flaky, locked or particular about their URLs.
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { inspect, promisify } from 'node:util';
import * as tf from 'tensorcast';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { serve } from './server.mjs';
import { expectCalls, expectRejection, folderOf, models, prefixed } from './support.mjs';

const saved = models['keras/dense'];
const graph = models['tfjs/float32'];
const SECRETS = /hunter2|s3cret/;
const locked = (url) => `${url.replace('//', '//user:hunter2@')}?token=s3cret#s3cret`;

describe('a password and a token', () => {
  const expectSilent = async (promise) => {
    const error = await promise.catch((caught) => caught);
    expect(error).toBeInstanceOf(tf.TensorcastError);
    expect(inspect(error, { depth: null, showHidden: true })).not.toMatch(SECRETS);
  };

  test('reach the server, the password as a header', async () => {
    const { url, requests } = await serve(graph.files);
    expectCalls(await tf.loadModel(`${url.replace('//', '//user:p%40ss@')}model.json?token=a`), graph);
    for (const { url, headers } of requests) {
      expect([url.split('?')[1], headers.authorization]).toEqual(['token=a', `Basic ${btoa('user:p@ss')}`]);
    }
  });

  test('are in no error, whatever goes wrong', async () => {
    const { url } = await serve(new Map(), (path, response, request) => {
      if (path === 'cut.json') return request.socket.destroy();
      if (path === 'astray.json') return response.writeHead(302, { location: 'http://[?token=s3cret' }).end();
      return path === 'echo.json' && response.writeHead(401, request.url).end(request.url);
    });
    const mistyped = ['http://user:hunter2@[bad/m.json?token=s3cret', 'http:/user:hunter2@host/m?token=s3cret'];
    const sources = [
      ...['model', 'model.json', 'cut.json', 'astray.json', 'echo.json'].map((name) => locked(url + name)),
      ...mistyped,
      'user:hunter2@host/model.json',
      'host/model.json?token=s3cret',
      [locked(url)],
    ];
    await Promise.all([
      ...sources.flatMap((source) => [tf.loadModel(source), tf.readTensorFlowCheckpoint(source)]).map(expectSilent),
      expectSilent(tf.loadModel(url, { fetchOptions: { headers: { authorization: 'Bearer s3cret\n!' } } })),
      expectSilent(tf.loadModel(url, { resolveUrl: () => mistyped[0] })),
    ]);
  });

  test("are in none of the command's reports", async () => {
    const { url } = await serve(prefixed(saved.files, 'm/'));
    const [source, out] = [locked(`${url}m`), `${folderOf([])}/out`];
    const cli = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));
    for (const args of [
      ['inspect', source],
      ['cast', source, out, '--to', 'float16'],
      ['compare', source, source, '--value', 'x=[[1,2,3]]'],
    ]) {
      const { stdout, stderr } = await promisify(execFile)(process.execPath, [cli, ...args, '--json']);
      expect(stdout).toContain(`${url}m`);
      expect(stdout + stderr).not.toMatch(SECRETS);
    }
  }, 30_000);
});

describe("in a folder's URL", () => {
  const answering = (...answer) =>
    serve(
      graph.files,
      (path, response) => path === 'saved_model.pb' && response.writeHead(...answer.slice(0, 2)).end(answer[2]),
    );

  test.concurrent.for([503, 429, 500, 401, 403])('HTTP %i does not pass for absent', async (status, context) => {
    const { url, requests } = await serve(
      graph.files,
      (path, response) => path === 'saved_model.pb' && response.writeHead(status).end(),
      context,
    );
    await expectRejection(tf.loadModel(url), 'INVALID_FILE', 'saved_model.pb', `HTTP ${status}`);
    expect(requests.map(({ url }) => url)).toEqual(
      Array(status === 401 || status === 403 ? 1 : 4).fill('/saved_model.pb'),
    );
  });

  test('a damaged file does not pass for absent', async () => {
    const { url } = await answering(200, {}, saved.files.get('saved_model.pb').subarray(0, 99));
    await expectRejection(tf.loadModel(url), 'INVALID_FILE', 'saved_model.pb', 'truncated');
  });

  test.each([[410], [403, { 'content-type': 'application/xml' }, '<Error><Code>AccessDenied</Code></Error>']])(
    "HTTP %i moves on, as a bucket's answer for a missing key",
    async (...answer) => expectCalls(await tf.loadModel((await answering(...answer)).url), graph),
  );
});

test('an asset that cannot be reached is not taken for one that is missing', async () => {
  const { url } = await serve(
    models['module/vocabulary'].files,
    (path, response) => path.startsWith('assets') && response.writeHead(401).end(),
  );
  await expectRejection(tf.loadModel(url), 'INVALID_FILE', 'words.txt', 'HTTP 401');
});

describe('a transfer', () => {
  test('is tried again after Retry-After, or if it breaks off, and its bytes count once', async () => {
    const times = new Map();
    const { url } = await serve(saved.files, (path, response) => {
      times.set(path, [...(times.get(path) ?? []), performance.now()]);
      if (times.get(path).length > 1) return false;
      if (path === 'saved_model.pb') return response.writeHead(429, { 'retry-after': '1' }).end();
      response.write(saved.files.get(path).subarray(0, 50), () => setTimeout(() => response.destroy(), 20));
      return true;
    });
    const onProgress = vi.fn();
    expectCalls(await tf.loadModel(url, { onProgress }), saved);
    const [first, second] = times.get('saved_model.pb');
    expect(second - first).toBeGreaterThan(950);
    expect(onProgress).toHaveBeenLastCalledWith(
      1,
      [...saved.files.values()].reduce((sum, { length }) => sum + length, 0),
    );
  });

  test('does not wait for an hour, nor past its signal', async () => {
    const controller = new AbortController();
    const { url } = await serve(new Map(), (path, response) => {
      const later = new Date(Date.now() + 3_600_000).toUTCString();
      if (path === 'soon.json') setTimeout(() => controller.abort('enough'), 50);
      return response.writeHead(503, { 'retry-after': path === 'soon.json' ? '50' : later }).end();
    });
    await expectRejection(tf.loadModel(`${url}later.json`), 'INVALID_FILE', 'HTTP 503', 'asks to wait');
    await expect(tf.loadModel(`${url}soon.json`, { signal: controller.signal })).rejects.toBe('enough');
  });

  test.each(['before', 'after'])('is given up when it stalls %s its first bytes', async (when) => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => vi.useRealTimers());
    const wait = () => setImmediate(() => vi.advanceTimersByTime(30_000));
    const { url } = await serve(new Map(), (_, response) => (when === 'before' ? wait() : response.write('{') || true));
    await expectRejection(
      tf.loadModel(`${url}model.json`, { onProgress: wait }),
      'INVALID_FILE',
      'stalled',
      '30 seconds',
    );
  });
});

describe('resolveUrl', () => {
  const signing = (files) =>
    serve(
      files,
      (path, response, request) => !request.url.endsWith(`?sign=${path.length}`) && response.writeHead(401).end(),
    );
  const signed = (url, path) => `${url}${encodeURIComponent(path)}?sign=${path.length}`;

  test.each([
    ['module/vocabulary', 'saved_model.pb'],
    ['tfjs/float32', 'model.json'],
  ])('finds each file of %s, where each has a signature and its slashes are escaped', async (id, main) => {
    const { url } = await signing(prefixed(models[id].files, 'a/b/'));
    const resolveUrl = async (path) => signed(url, `a/b/${path}`);
    for (const source of [signed(url, `a/b/${main}`), `${url}a%2Fb%2F${main}`, `${url}a/b`, main]) {
      expectCalls(await tf.loadModel(source, { resolveUrl }), models[id]);
    }
  });

  test("sends the source's password to no other URL, and its own error is passed on", async () => {
    const [{ url }, other] = [await serve(graph.files), await serve(graph.files)];
    const source = locked(`${url}model.json`);
    expectCalls(await tf.loadModel(source, { resolveUrl: (path) => new URL(path, other.url) }), graph);
    expect(other.requests.map(({ headers }) => headers.authorization)).toEqual(
      Array(graph.files.size - 1).fill(undefined),
    );
    const error = new Error('signed out');
    await expect(tf.loadModel(source, { resolveUrl: () => Promise.reject(error) })).rejects.toBe(error);
    await expectRejection(tf.loadModel(source, { resolveUrl: () => 7 }), 'INVALID_ARGUMENT', 'must give a URL');
  });
});

test('indexeddb:// points to the cache, which costs nothing where there is no store', async () => {
  await expectRejection(tf.loadModel('indexeddb://my-model'), 'INVALID_ARGUMENT', 'cache: true');
  expectCalls(await tf.loadModel((await serve(saved.files)).url, { cache: true }), saved);
});
