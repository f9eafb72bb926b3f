import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync, zipSync } from 'fflate';
import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { foreignFiles, models } from '../../models/cases.mjs';
import { download, eventually, text, texts } from '../harness.mjs';
import { bestScore, choose, echo, FILE_LINK, feed, inRepository, SAMPLE, STRING, settled } from './model-support.mjs';

async function draw(page, points) {
  await page.getByRole('button', { name: 'Clear' }).click();
  const { x, y, width } = await page.locator('#pad').boundingBox();
  for (const [i, [right, down]] of points.entries()) {
    await page.mouse.move(x + right * width, y + down * width);
    if (i === 0) await page.mouse.down();
  }
  await page.mouse.up();
}

export function modelTests(playground) {
  const { open } = playground;

  test('the sample opens with TensorFlow’s scores, its layers and signatures, and int8 beside it', async () => {
    const page = await open('#v=1&view=model');
    await settled(page);
    const expected = tf.readNpy(readFileSync(inRepository('samples/digits-cnn-scores.npy'))).toArray()[0];
    expect(await texts(page, '.scores td:nth-child(2)')).toEqual(
      expected.sort((a, b) => b - a).map((score) => `${(100 * score).toFixed(1)}%`),
    );
    expect(await texts(page, '.scores thead th')).toEqual(['Class', 'Original', 'int8']);
    expect(await text(page, '#layers tbody')).toMatch(/conv2d.* float32 \[1, 8, 8, \d+\] \d+\.\d+ ms/);
    expect(await text(page, '#signatures tbody')).toContain('image input of serving_default float32 [?, 8, 8, 1]');
    expect(await text(page, '#cost dl')).toMatch(
      /^Size .* kB .*% of .* kB A run .* ms.* Memory .*B Signal to noise of scores \d+\.\d dB/,
    );
  });

  test('reads a digit drawn anywhere in the square, and its link shows it again', async () => {
    const page = await open('#v=1&view=model&format=');
    await settled(page);
    const ring = Array.from({ length: 13 }, (_, i) => [
      0.6 + 0.13 * Math.sin((i * Math.PI) / 6),
      0.6 - 0.25 * Math.cos((i * Math.PI) / 6),
    ]);
    for (const [digit, points] of [
      ['0', ring],
      [
        '1',
        [
          [0.2, 0.1],
          [0.2, 0.5],
        ],
      ],
      [
        '2',
        [
          [0.3, 0.25],
          [0.5, 0.1],
          [0.68, 0.3],
          [0.3, 0.85],
          [0.75, 0.85],
        ],
      ],
    ]) {
      await draw(page, points);
      await settled(page);
      expect(await bestScore(page)).toBe(digit);
    }
    const link = await page.getByRole('link', { name: 'Model', exact: true }).getAttribute('href');
    const again = await open(link);
    await eventually(() => text(again, '.scores')).toBe(await text(page, '.scores'));
    await again.getByRole('button', { name: 'Next example' }).press('Enter');
    await eventually(() => bestScore(again)).toBe('5');
  });

  test.each(['float16', 'int4'])(
    'a dropped folder as %s downloads as what the command writes, and runs',
    async (format) => {
      const page = await open(FILE_LINK + format);
      expect(await text(page, '#model-status')).toContain('made with a model');
      const session = await page.context().newCDPSession(page);
      const data = { items: [], files: [SAMPLE], dragOperationsMask: 1 };
      for (const type of ['dragEnter', 'dragOver', 'drop'])
        await session.send('Input.dispatchDragEvent', { type, x: 300, y: 200, data });
      await settled(page);
      await feed(page, 'digit.npy', readFileSync(inRepository('samples/digit.npy')));
      await settled(page);
      expect(await bestScore(page)).toBe('5');

      const zip = await download(page);
      const [, action, input, output, ...flags] = (await text(page, '.download .code-block')).split(' ');
      expect(input).toBe('digits-cnn');
      const folder = join(playground.scratch, output);
      execFileSync(process.execPath, [inRepository('dist/cli.js'), action, SAMPLE, folder, ...flags], {
        stdio: 'pipe',
      });
      const written = readdirSync(folder).map((name) => [name, new Uint8Array(readFileSync(join(folder, name)))]);
      expect(unzipSync(new Uint8Array(zip))).toEqual(Object.fromEntries(written));

      await choose(page, [['small.zip', zip]]);
      await eventually(() => text(page, '#model h2')).toContain('small.zip');
      await eventually(() => text(page, '#outputs')).toContain('scores: float32 [1, 10]');
    },
  );

  test('opens a chosen folder, a zip and a TensorFlow.js model, and runs each on stand-in values', async () => {
    const page = await open(FILE_LINK);
    for (const [name, give] of [
      ['digits-cnn', () => page.setInputFiles('#model-folder', SAMPLE)],
      ['dense.zip', () => choose(page, [['dense.zip', zipSync(Object.fromEntries(models['keras/dense'].files))]])],
      ['model.json', () => choose(page, models['tfjs/float16'].files)],
    ]) {
      await give();
      await eventually(() => text(page, '.inputs h2')).toBe(name);
      await eventually(() => text(page, '#input0-message')).toContain('stand in');
      expect(await text(page, '#layers h2')).toMatch(/^\d+ layers in/);
    }
  });

  test('a signature that cannot run says what it lacks, and the others run', async () => {
    const { files } = models['module/partly-unsupported'];
    const page = await open(FILE_LINK);
    await choose(page, files);
    await settled(page);
    const model = await tf.loadModel(files);
    for (const [name, { unsupportedOps }] of Object.entries(model.signatures)) {
      await page.selectOption('#signature', name);
      await settled(page);
      const error = await text(page, '#outputs .error');
      expect(error).toEqual(unsupportedOps.length ? expect.stringContaining(unsupportedOps[0]) : '');
    }
    model.dispose();
  });

  test('an input takes typed values, an image, or a string’s text, and says what does not fit', async () => {
    const page = await open(FILE_LINK);
    const values = () => text(page, '#outputs .values');
    await choose(page, [['echo.pb', echo([-1, 1, 2, 3])]]);
    await page.fill('#input0', '1 2 3 4 5 6');
    await eventually(values).toBe('[[[[1, 2, 3], [4, 5, 6]]]]');
    expect(await text(page, '#input0-message')).toBe('Read as shape [1, 1, 2, 3].');
    await page.fill('#input0', '[[1, 2], [3, 4]]');
    await eventually(() => text(page, '#input0-message')).toContain('shape [2, 2], but it takes [?, 1, 2, 3]');
    expect(await values()).toBe('');

    const png = await page.evaluate(() => {
      const canvas = Object.assign(document.createElement('canvas'), { width: 2, height: 1 });
      canvas
        .getContext('2d')
        .putImageData(new ImageData(Uint8ClampedArray.of(255, 0, 51, 255, 0, 255, 0, 255), 2), 0, 0);
      return canvas.toDataURL().split(',')[1];
    });
    await feed(page, 'two.png', Buffer.from(png, 'base64'), 'image/png');
    await eventually(values).toMatch(/^\[+ ?1, 0, 0.2\], \[ ?0, 1, 0\]+$/);
    await page.selectOption('#range0', '0 to 255');
    await eventually(values).toMatch(/^\[+255, 0, 51\], \[ ?0, 255, 0\]+$/);

    await choose(page, [['any.pb', echo([-1, -1, -1, -1])]]);
    await eventually(() => text(page, '.inputs h2')).toBe('any.pb');
    await feed(page, 'two.png', Buffer.from(png, 'base64'), 'image/png');
    await page.selectOption('#colour0', 'Grey');
    await eventually(() => text(page, '#outputs .output-title p')).toBe('y: float32 [1, 1, 2, 1]');

    await choose(page, [['words.pb', echo([-1], STRING)]]);
    await eventually(() => text(page, '.inputs h2')).toBe('words.pb');
    await page.fill('#input0', '<b>hello</b>');
    await eventually(values).toBe('["<b>hello</b>"]');
    await choose(page, [['table.pb', echo([-1, -1], STRING)]]);
    await eventually(() => text(page, '.inputs h2')).toBe('table.pb');
    for (const [typed, read] of [
      ['[["a"]]', '[["a"]]'],
      [`[['it', "is"]]`, '[["it", "is"]]'],
      ['[sic]', '[["[sic]"]]'],
    ]) {
      await page.fill('#input0', typed);
      await eventually(values).toBe(read);
    }
  });

  test('a file that is no model says what it is', async () => {
    const page = await open(FILE_LINK);
    await choose(page, [[...foreignFiles].find(([name]) => name.endsWith('.onnx'))]);
    await eventually(() => text(page, '#model-status')).toMatch(/ONNX.*model\.export/);
    expect(await text(page, '#model-status')).not.toContain('loadModel');
  });

  test('Cancel ends a run that would not end, and the model then runs again', async () => {
    const page = await open(FILE_LINK);
    await choose(page, models['module/collatz'].files);
    // The zero that stands in for its input makes this model loop.
    await page.locator('#input0').waitFor();
    await page.getByRole('button', { name: 'Cancel' }).click();
    expect(await text(page, '#model-status')).toBe('Cancelled.');
    await eventually(() => page.workers()).toEqual([]);
    await page.fill('#input0', '6');
    await eventually(() => text(page, '#outputs .values')).toBe('[3, 10, 5, 16, 8, 4, 2, 1]');
  });
}
