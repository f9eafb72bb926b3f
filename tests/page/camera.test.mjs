// The camera example, with a film of a handwritten 5 for Chromium's fake camera.
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import * as tf from 'tensorcast';
import { expect, onTestFinished, test } from 'vitest';
import { root } from '../../scripts/lib/shell.mjs';
import { folderOf, readSample } from '../models/support.mjs';
import { chromiumPath, serveFolder } from '../support/browser.mjs';

/** One frame of YUV4MPEG: dark ink in the middle of a wider sheet, with no colour. */
function film() {
  const ink = tf.image.resize(tf.readNpy(readSample('digit.npy')).reshape([8, 8, 1]), [240, 240], {
    method: 'nearest',
  });
  const luma = tf
    .subtract(220, tf.image.resizeWithCropOrPad(ink, 240, 320).multiply(12))
    .cast('uint8')
    .bytes();
  return Buffer.concat([
    Buffer.from('YUV4MPEG2 W320 H240 F30:1 Ip A1:1 C420\nFRAME\n'),
    luma,
    Buffer.alloc(luma.length / 2, 128),
  ]);
}

test.skipIf(!chromiumPath)('the camera example reads a digit in its worker, leaks nothing, and stops', async () => {
  const path = join(folderOf([['digit.y4m', film()]]), 'digit.y4m');
  const camera = [
    '--use-fake-device-for-media-stream',
    '--use-fake-ui-for-media-stream',
    `--use-file-for-fake-video-capture=${path}`,
  ];
  const browser = await chromium.launch({
    executablePath: chromiumPath,
    args: ['--disable-gpu', '--disable-quic', ...camera],
  });
  const site = await serveFolder(root);
  onTestFinished(() => Promise.all([browser.close(), site.close()]));
  const page = await browser.newPage();
  const errors = [];
  page.on('pageerror', (error) => errors.push(error));
  await page.goto(`${site.url}examples/camera/`);
  await page.getByRole('button', { name: 'Start' }).click();
  await expect
    .poll(() => page.locator('output').textContent(), { timeout: 60_000 })
    .toMatch(/^5, with a score of (9\d|100)%/);
  expect(page.workers()).toHaveLength(1);
  await page.getByRole('button', { name: 'Stop' }).click();
  await page.getByRole('button', { name: 'Start' }).waitFor();
  expect(await page.evaluate(() => document.querySelector('video').srcObject.active)).toBe(false);
  expect([await page.evaluate("import('tensorcast').then((tf) => tf.memory().numTensors)"), errors]).toEqual([0, []]);
});
