import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { writeLink } from '../../../web/src/link.ts';
import { eventually, text, texts } from '../harness.mjs';

const press = (page, name) => page.getByRole('button', { name, exact: true }).click();

async function run(page) {
  await press(page, 'Run');
  await eventually(() => text(page, '#run-status')).not.toBe('Running…');
  return texts(page, '.entry');
}

export function codeTests({ open }) {
  const openCode = (code) => open(writeLink('code', { code }));

  test('every example runs, and prints what it should', async () => {
    const page = await open('#v=1&view=code');
    const expected = {
      'Dividing integers': /0\.333333.*float64.*float32.*int32/,
      'onesLike with any dtype': /bfloat16.*bool.*int16.*string/,
      'Stochastic rounding': /int8.*mean, nearest: 0 mean, stochastic: 0\.(29|30)/,
      'Quantizing in blocks': /^int8 4\d\.\d dB float8_e4m3fn 3\d\.\d dB int4 2\d\.\d dB/,
      'Running a model': /'image'.*'scores'.*It reads 1$/,
      'Running an int8 model': /^\d+ bytes became \d+, with the scores at [3-9]\d dB It reads 1$/,
      'Training a Keras model': /^accuracy (0\.9[5-9]|1\.00)$/,
      Slicing: /\[\[ 4, 6\], \[ 8, 10\]\].*shape=\[3, 1\].*\[9, 10, 11\]/,
      'A gradient': /\[2, 4, 6\].*loss 14 loss 3\.5 loss 0\.875$/,
      'Feeding a scalar':
        /init float32 \[\].*weights float32 \[100, 300\].*\[-0\.09360325336456299, 0\.3575996160507202, -0\.44460415840148926\]/,
      'Feed mistake: no shape': /init float32 unknown rank.*TensorcastError: .*init.*\[\].*\(line 10\)$/,
      'Feed mistake: shape [0]': /^TensorcastError: (?=.*\[100, 300\])(?=.*\[0\]).*\[\].*\(line 8\)$/,
    };
    expect(await texts(page, '#example option')).toEqual([...Object.keys(expected), 'Your code']);
    for (const [title, output] of Object.entries(expected)) {
      await page.selectOption('#example', title);
      expect((await run(page)).join(' ')).toMatch(output);
      expect(await text(page, '#run-status')).toBe(title.includes('mistake') ? 'Ended with an error.' : 'Finished.');
    }
  });

  test('code from a version 1 link waits for Run', async () => {
    const page = await open('#v=1&view=code&code=console.log%28tf.add%2840%2C+2%29.item%28%29%29');
    expect(await text(page, '.cm-content')).toBe('console.log(tf.add(40, 2).item())');
    expect(await text(page, '#run-status')).toContain('Press Run');
    expect(page.frames()).toHaveLength(1);
    expect(await run(page)).toEqual(['42']);
  });

  test('typed code runs by keyboard, reaches the link, and outlives a look at an example', async () => {
    const page = await openCode('');
    await page.locator('.cm-content').pressSequentially('console.log(1n, "<b>")');
    await page.keyboard.press('ControlOrMeta+Enter');
    await eventually(() => texts(page, '.entry')).toEqual(['1n <b>']);
    await eventually(() => page.url()).toContain('%3Cb%3E%22%29');
    await page.keyboard.press('Tab');
    expect(await page.locator('.cm-content:focus').count()).toBe(0);
    await page.selectOption('#example', 'Stochastic rounding');
    await page.selectOption('#example', 'Your code');
    expect(await text(page, '.cm-content')).toBe('console.log(1n, "<b>")');
  });

  test.each([
    [
      "import {\n  size as count,\n} from 'tensorcast';\nconsole.log(count([1, 2]).item());\nnope();",
      ['2', 'ReferenceError: nope is not defined (line 5)'],
    ],
    ['1;\nconst = 2;', [expect.stringMatching(/^SyntaxError.*line 2\)$/)]],
    ['const a = 1;\n\nconst a = 2;', [expect.stringMatching(/^SyntaxError.*already been declared \(line 3\)$/)]],
    ['1;\nconsole.log(“a”);', [expect.stringMatching(/^SyntaxError.*straight quotes \(line 2\)$/)]],
    ['if (true) {\n  1;\n', [expect.stringMatching(/^SyntaxError.*\(line 2\)$/)]],
    [
      'new tf.Graph().asDefault(() => {\n  const x = tf.placeholder(1, [2]);\n  tf.add(x, [1, 2, 3]);\n});',
      [expect.stringMatching(/^TensorcastError.*\(line 3\)$/)],
    ],
    ['1;\n2;\n});\n4;\n5;', [expect.stringMatching(/^SyntaxError: Unexpected }; it has no opening.*\(line 3\)$/)]],
    [
      `async function main() {
        for (let i = 0; i < 300; i++) await (await new Blob(['x']).slice()).text();
        await crypto.subtle?.digest('SHA-256', new Uint8Array(1e8));
        console.log('late');
        throw new Error('boom');
      }
      main();`,
      ['late', 'Error: boom (line 5)'],
    ],
    ['console.log(new tf.Variable([1.5, 2]));', [expect.stringMatching(/^Variable.*1\.5, +2/)]],
    ["import fs from 'node:fs';", [expect.stringMatching(/^Only 'tensorcast'.*line 1/)]],
    ["await 0; setTimeout(() => console.log('late'), 100);", ['late']],
    ["setTimeout(() => { throw new Error('late'); });", ['Error: late (line 1)']],
    ['const a = { m: new Map([[1, [-0]]]) }; a.a = a; console.log(a);', ['{ m: Map { 1 => [-0] }, a: [Circular] }']],
  ])('%j', async (code, output) => {
    expect(await run(await openCode(code))).toEqual(output);
  });

  test('what a callback prints or throws after the end is still shown', async () => {
    const page = await openCode(`const { port1, port2 } = new MessageChannel();
      const end = Date.now() + 300;
      port1.onmessage = () => {
        if (Date.now() < end) return port2.postMessage(0);
        console.log('late');
        throw new Error('boom');
      };
      port2.postMessage(0);`);
    await press(page, 'Run');
    await eventually(() => texts(page, '.entry')).toEqual(['late', 'Error: boom (line 6)']);
    expect(await text(page, '#run-status')).toBe('Ended with an error.');
  });

  test('a loss curve is drawn while the program runs', async () => {
    const page = await openCode("plot('<b>loss', 2); plot('<b>loss', 0.5); await new Promise(() => {});");
    await press(page, 'Run');
    await eventually(() => page.locator('#plot .chart').getAttribute('aria-label')).toBe(
      'After 2 points, <b>loss is 0.5.',
    );
    expect(await text(page, '#plot .u-legend')).toContain('<b>loss');
    expect(await text(page, '#run-status')).toBe('Running…');
  });

  test('the cursor stays clear of the toolbar', async () => {
    const page = await open(writeLink('code', { code: '1;\n'.repeat(120) }), { viewport: { width: 900, height: 500 } });
    await page.locator('.cm-content').press('ControlOrMeta+End');
    for (let i = 0; i < 50; i++) await page.keyboard.press('ArrowUp');
    const gap = async () => {
      const [cursor, toolbar] = await Promise.all(
        ['.cm-cursor', '.pinned'].map((each) => page.locator(each).boundingBox()),
      );
      return cursor.y - toolbar.y - toolbar.height;
    };
    await eventually(gap).toBeGreaterThanOrEqual(0);
  });

  test('no program is lost to an example, a link or a reload, and nor are the other views’ settings', async () => {
    const page = await open('#v=1&view=rounding&value=7.25');
    await page.getByRole('link', { name: 'Code', exact: true }).click();
    await page.locator('.cm-content').fill('mine();');
    await page.selectOption('#example', 'Stochastic rounding');
    await page.locator('.cm-content').press('X');
    await eventually(() => page.url()).toContain('X');
    await page.reload();
    await eventually(() => text(page, '.cm-content')).toContain('X');
    await page.getByRole('link', { name: 'Rounding' }).click();
    expect(await page.inputValue('#value')).toBe('7.25');
    await page.getByRole('link', { name: 'Open in editor' }).click();
    await page.selectOption('#example', 'Your code');
    expect(await text(page, '.cm-content')).toBe('mine();');
    await page.selectOption('#example', 'Your code 2');
    expect(await text(page, '.cm-content')).toContain('X');
  });

  test('on a phone the output wraps, and Run brings it and a last error into view', async () => {
    const code = `${'\n'.repeat(60)}for (let i = 0; i < 80; i++) console.log(tf.divide([1, 2, 3, 4], 7));\nnope();`;
    const page = await open(writeLink('code', { code }), { viewport: { width: 390, height: 700 } });
    await run(page);
    expect(await page.locator('#output').evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
    for (const selector of ['.entry.error', '#run-status', '.primary']) {
      const { y, height } = await page.locator(selector).boundingBox();
      expect(y >= 0 && y + height <= 700, selector).toBe(true);
    }
  });

  test('an endless loop that prints is capped, and Stop ends its worker', async () => {
    const page = await openCode('for (let i = 0; ; i++) console.log(i);');
    await press(page, 'Run');
    await eventually(() => text(page, '.entry:last-child')).toContain('not shown');
    expect(await page.locator('.entry').count()).toBe(1000);
    await press(page, 'Stop');
    expect(await text(page, '#run-status')).toBe('Stopped.');
    const browserSession = await page.context().browser().newBrowserCDPSession();
    const targets = async () => (await browserSession.send('Target.getTargets')).targetInfos.map(({ type }) => type);
    await eventually(targets).not.toContain('worker');
    await page.selectOption('#example', 'Dividing integers');
    expect(await run(page)).toHaveLength(4);
  });

  test('code reaches neither the network, nor the page, nor its storage', async () => {
    let connections = 0;
    const server = createServer((_, response) => response.writeHead(200, { 'Access-Control-Allow-Origin': '*' }).end());
    server.on('connection', () => connections++);
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => server.close());

    const attempts = {
      fetch: "fetch(url, { mode: 'no-cors' })",
      import: 'import(url)',
      importScripts: 'importScripts(url)',
      XMLHttpRequest: "{ const request = new XMLHttpRequest(); request.open('GET', url, false); request.send(); }",
      WebSocket: "opened(new WebSocket(url.replace('http', 'ws')))",
      EventSource: 'opened(new EventSource(url))',
      font: "new FontFace('f', 'url(' + url + ')').load()",
      nestedWorker: `opened(new Worker(URL.createObjectURL(new Blob(['importScripts("' + url + '"); postMessage(1)']))))`,
      indexedDB: "indexedDB.open('x')",
      caches: "caches.open('x')",
      files: 'navigator.storage.getDirectory()',
      localStorage: 'localStorage.length',
      document: 'document.title',
      parent: 'parent.location',
    };
    const page = await openCode(`
      const url = 'http://127.0.0.1:${server.address().port}/';
      const opened = (target) => new Promise((resolve, reject) => {
        target.onopen = target.onmessage = resolve;
        target.onerror = (event) => { event.preventDefault(); reject(); };
      });
      const attempts = { ${Object.entries(attempts).map(([name, body]) => `${name}: async () => ${body}`)} };
      for (const [name, attempt] of Object.entries(attempts)) {
        console.log(name, await attempt().then(() => 'worked', () => 'failed'));
      }
      console.log(origin);`);
    expect(await run(page)).toEqual([...Object.keys(attempts).map((name) => `${name} failed`), 'null']);
    expect(connections).toBe(0);
  });
}
