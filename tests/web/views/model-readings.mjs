// How the Model view shows what goes in and what comes out.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { encode } from 'fast-png';
import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { models } from '../../models/cases.mjs';
import { attr, constant, FLOAT, floats, graphDef, node } from '../../models/proto.mjs';
import { eventually, text, texts, upload } from '../harness.mjs';
import { bestScore, choose, echo, FILE_LINK, feed, inRepository, settled } from './model-support.mjs';

const SIDE = 16;
const placeholder = (name, shape) =>
  node(name, 'Placeholder', [], { dtype: attr.type(FLOAT), shape: attr.shape(shape) });
const ints = (name, ...values) => constant(name, 3, [values.length], ...values.map((value) => [7, value]));
/** An output that is always the same. */
const fixed = (name, shape, values) => [
  constant(`${name}/values`, FLOAT, shape, floats(...values)),
  node(name, 'Identity', [`${name}/values`]),
];
const onPicture = (...nodes) => graphDef([placeholder('image', [1, SIDE, SIDE, 3]), ...nodes]);

/** Red on the left; on the right blue, or nothing. */
function png(opacity = 255) {
  const data = Uint8Array.from(
    { length: SIDE * SIDE * 4 },
    (_, i) => ((i >> 2) % SIDE < SIDE / 2 ? [255, 0, 0, 255] : [0, 0, 255, opacity])[i % 4],
  );
  return encode({ width: SIDE, height: SIDE, data });
}

/** A canvas's size, and its first and last pixels. */
const cornersOf = (page, selector) =>
  page
    .locator(selector)
    .last()
    .evaluate((canvas) => {
      const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
      return { width: canvas.width, first: [...data.slice(0, 4)], last: [...data.slice(-4)] };
    });

export function modelReadingTests(playground) {
  async function openWith(model, options) {
    const page = await playground.open(FILE_LINK, options);
    await choose(page, [['model.pb', model]]);
    await settled(page);
    return page;
  }

  async function drop(page, name, bytes) {
    const path = join(playground.scratch, name);
    writeFileSync(path, bytes);
    const session = await page.context().newCDPSession(page);
    const data = { items: [], files: [path], dragOperationsMask: 1 };
    for (const type of ['dragEnter', 'dragOver', 'drop'])
      await session.send('Input.dispatchDragEvent', { type, x: 300, y: 200, data });
  }

  test('opens an int8 .tflite file, quantizes floats for it, and takes it as small enough', async () => {
    const page = await playground.open(`${FILE_LINK}int8`);
    await choose(page, [['digits.tflite', readFileSync(inRepository('samples/digits-int8.tflite'))]]);
    await settled(page);
    await feed(page, 'digit.npy', readFileSync(inRepository('samples/digit.npy')));
    await eventually(() => bestScore(page)).toBe('five');
    expect(await text(page, '.model-input')).toContain('Quantized to int8');
    expect(await text(page, '#layers tbody')).toMatch(/conv2d.* int8 \[1, 8, 8, \d+\]/);
    expect(await text(page, '#outputs summary')).toContain('stands for 0.003906 × (n + 128)');
    expect(await text(page, '#cost .muted')).toContain('quantized already');
    expect(await page.locator('#model .error').count()).toBe(0);

    const pixels = tf
      .readNpy(readFileSync(inRepository('samples/digit.npy')))
      .reshape([-1])
      .toArray();
    await page.fill('.model-input textarea', pixels.join(', '));
    await eventually(() => text(page, '.model-input')).toContain('Read as raw integers');
    await page.fill('.model-input textarea', `${pixels.join('.0, ')}.0`);
    await eventually(() => text(page, '.model-input')).toContain('Quantized to int8');
    await eventually(() => bestScore(page)).toBe('five');
  });

  test('opens a .keras file', async () => {
    const page = await playground.open(FILE_LINK);
    await choose(page, [['digits.keras', readFileSync(inRepository('samples/digits.keras'))]]);
    await settled(page);
    await feed(page, 'digit.npy', readFileSync(inRepository('samples/digit.npy')));
    await eventually(() => bestScore(page)).toBe('5');
  });

  test('a dropped picture goes to the image input, lies on white, and is seen as the model gets it', async () => {
    const page = await openWith(
      graphDef([placeholder('gain', []), placeholder('image', [1, 8, 8, 3]), node('y', 'Mul', ['image', 'gain'])]),
    );
    await drop(page, 'half.png', png(0));
    await eventually(() => text(page, '.inputs figcaption')).toBe('As the model gets it: 8 × 8, from 0 to 1');
    expect(await text(page, '#input1-message')).toBe('Resized from 16 × 16 to 8 × 8.');
    expect(await cornersOf(page, '.inputs canvas')).toEqual({
      width: 8,
      first: [255, 0, 0, 255],
      last: [255, 255, 255, 255],
    });
  });

  test('an image is drawn, a mask lies over the input, the rest is summed up, and each saves as .npy', async () => {
    const page = await openWith(
      onPicture(
        ints('size', 32, 32),
        node('larger', 'ResizeNearestNeighbor', ['image', 'size']),
        ints('begin', 0, 0, 0, 0),
        ints('red', 1, SIDE, SIDE, 1),
        node('mask', 'Slice', ['image', 'begin', 'red']),
        ints('rows', 4, 192),
        node('other', 'Reshape', ['image', 'rows']),
      ),
    );
    await feed(page, 'two.png', png(), 'image/png');
    await eventually(() => texts(page, '#outputs figcaption')).toEqual(['32 × 32, from 0 to 1', 'A mask, 16 × 16']);
    expect(await cornersOf(page, '.output:first-child canvas')).toEqual({
      width: 32,
      first: [255, 0, 0, 255],
      last: [0, 0, 255, 255],
    });
    const { first, last } = await cornersOf(page, '.output:nth-child(2) canvas + canvas');
    expect([first[3] > 0, last[3]]).toEqual([true, 0]);
    expect(await text(page, '.output:last-child details')).toBe('768 values from 0 to 1, with a mean of 0.3333');
    const [saving] = await Promise.all([page.waitForEvent('download'), page.getByLabel('Save other as .npy').click()]);
    const saved = tf.readNpy(readFileSync(await saving.path()));
    expect([saved.shape, tf.reduceSum(saved).item()]).toEqual([[4, 192], 256]);
  });

  test('logits are ranked, with names from a dropped file', async () => {
    const page = await openWith(graphDef(fixed('y', [1, 3], [-1, 3, 2])));
    expect(await texts(page, '.scores tbody tr')).toEqual(['1 72.1%', '2 26.5%', '0 1.3%']);
    await drop(page, 'labels.txt', 'cat\n<b>dog</b>\neel\n');
    await eventually(() => texts(page, '.scores tbody th')).toEqual(['<b>dog</b>', 'eel', 'cat']);
  });

  test('detections are boxes', async () => {
    const page = await openWith(
      onPicture(
        ...fixed('a', [1, 2, 4], [0.25, 0.5, 0.75, 1, 0, 0, 1, 1]),
        ...fixed('b', [1, 2], [1, 0]),
        ...fixed('c', [1, 2], [0.9, 0.1]),
      ),
    );
    await page.setInputFiles('#labels-file', upload('names.json', '{"0": "cat", "1": "dog"}'));
    await eventually(() => texts(page, '.box')).toEqual(['dog 90%']);
    expect(await page.locator('.box').evaluate(({ style }) => style.inset)).toBe('25% 0% 25% 50%');
  });

  test('the camera gives a picture, and is then turned off', async () => {
    const page = await openWith(echo([1, SIDE, SIDE, 3]));
    await page.evaluate(() => {
      const canvas = document.createElement('canvas');
      const context = Object.assign(canvas.getContext('2d'), { fillStyle: 'lime' });
      setInterval(() => context.fillRect(0, 0, canvas.width, canvas.height), 20);
      globalThis.camera = canvas.captureStream();
      navigator.mediaDevices.getUserMedia = async () => globalThis.camera;
    });
    await page.getByRole('button', { name: 'Use the camera' }).click();
    await page.getByRole('button', { name: 'Take the picture' }).click();
    await eventually(() => text(page, '#input0-message')).toContain('Resized from 300 × 150');
    expect((await cornersOf(page, '.inputs canvas')).first[1]).toBeGreaterThan(250);
    expect(await page.evaluate(() => globalThis.camera.active)).toBe(false);
  });

  test('one click is one run, the state can be reset, and another signature keeps the input', async () => {
    const page = await playground.open(`${FILE_LINK}int8`);
    await choose(page, models['module/counter'].files);
    await settled(page);
    const after = () => text(page, '.output:has(b:text-is("after")) .values');
    const press = (name) => page.getByRole('button', { name, exact: true }).click();
    await page.fill('#input0', '1');
    await press('Run');
    await eventually(after).toBe('3');
    await press('Run');
    await press('Run');
    await eventually(() => text(page, '#state .caption')).toMatch(/^3 runs/);
    expect(await after()).toBe('7');
    await press('Reset state');
    await page.selectOption('#signature', 'drain');
    expect(await page.inputValue('#input0')).toBe('1');
    await press('Run');
    await eventually(after).toBe('0');
  });

  test('the smaller model is drawn beside the original, with the layers that stayed wide, and it fits a phone', async () => {
    const filter = tf.random.statelessNormal([1, 1, 3, 3], [1, 2]).multiply(1e6);
    const model = onPicture(
      constant('w', FLOAT, filter.shape, [4, filter.bytes()]),
      node('mix', 'Conv2D', ['image', 'w'], {
        strides: Uint8Array.of(10, 6, 26, 4, 1, 1, 1, 1),
        padding: attr.text('SAME'),
      }),
    );
    const page = await openWith(model, { viewport: { width: 390, height: 800 } });
    await page.selectOption('#format', 'float16');
    await eventually(() => text(page, '#kept summary')).toBe('1 of 1 layers stayed wider than float16');
    expect(await texts(page, '.side-by-side > div > .caption')).toEqual(['Original', 'float16']);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(390);
  });
}
