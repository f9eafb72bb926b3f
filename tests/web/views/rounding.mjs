import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { eventually, text, texts } from '../harness.mjs';

export function roundingTests({ open }) {
  test('0.3 in bfloat16: bits, chances, draws and sums', async () => {
    const page = await open(
      '#v=1&view=rounding&value=0.3&source=float32&target=bfloat16&seed=1&draws=10000&steps=1000',
    );
    expect(await texts(page, '.neighbours .number')).toEqual(['0.30000001192092896', '0.298828125', '0.30078125']);
    expect(await texts(page, '.neighbours .bits')).toEqual([
      '00111110100110011001100110011010',
      '0011111010011001',
      '0011111010011010',
    ]);
    expect(await text(page, '.chance')).toBe(' 40% chance 60% chance');

    const draws = tf.stochasticCast(tf.fill([10_000], 0.3, 'float32'), 'bfloat16', { seed: 1 }).data();
    const above = draws.filter((value) => value > 0.3).length;
    const counts = (await texts(page, '.count')).map((count) => Number.parseInt(count.replace(',', ''), 10));
    expect(counts).toEqual([10_000 - above, above]);
    expect(Number(await text(page, '#mean'))).toBeCloseTo(0.3, 4);

    const [exact, nearest, stochastic] = (await texts(page, '#sum dd:not(.detail)')).map(Number);
    expect([exact, nearest]).toEqual([300, 128]);
    expect(Math.abs(stochastic - 300)).toBeLessThan(50);
    expect(await text(page, '#sum .detail')).toMatch(/^stalls after \d+ additions$/);
  });

  test('neighbours at the edges of each kind of target', async () => {
    const page = await open('#v=1&view=rounding&source=float64&draws=100&steps=20');
    for (const [value, target, outcomes, verdict] of [
      ['−2.25', 'int8', ['-3 25% chance', '-2 75% chance'], 'always gives -2.'],
      ['0.75', 'int4', ['0 25% chance', '1 75% chance'], 'always gives 1.'],
      ['5', 'float4_e2m1fn', ['4 50% chance', '6 50% chance'], 'always gives 4.'],
      ['-0.125', 'float4_e2m1fn', ['-0.5 25% chance', '-0 75% chance'], 'always gives -0.'],
      ['-0.000244140625', 'float8_e4m3fnuz', ['-0.0009765625 25% chance', '0 75% chance'], 'always gives 0.'],
      ['16777217', 'float32', ['16777216 50% chance', '16777218 50% chance'], 'always gives 16777216.'],
      ['1.5', 'float16', ['1.5 100% chance'], 'exactly'],
      ['1000', 'float8_e4m3fn', ['448 100% chance'], 'nearest always gives NaN'],
      ['-1', 'uint8', ['0 100% chance'], 'outside the range'],
      ['nan', 'bfloat16', ['NaN 100% chance'], 'not finite'],
      ['inf', 'int16', ['32767 100% chance'], 'not finite'],
    ]) {
      await page.fill('#value', value);
      await page.selectOption('#target', target);
      expect(await text(page, '.neighbours li + li :is(.number, .chance)')).toBe(outcomes.join(' '));
      expect(await text(page, '#neighbours .verdict')).toContain(verdict);
      const counts = (await texts(page, '.count')).map((count) => Number.parseInt(count, 10));
      expect(counts.reduce((a, b) => a + b)).toBe(100);
    }
  });

  test('the seed changes the draws, and bad input shows no stale numbers', async () => {
    const page = await open('#v=1&view=rounding');
    const first = await text(page, '.count');
    await page.fill('#seed', '2');
    expect(await text(page, '.count')).not.toBe(first);
    await page.fill('#seed', '2.5');
    expect(await text(page, '#seed-message')).toContain('whole number');
    expect(await page.isVisible('#histogram')).toBe(false);
  });

  test('says what the source dtype changed, how a sum ended, and chances that add up', async () => {
    const page = await open('#v=1&view=rounding&draws=10');
    for (const [value, target, selector, expected] of [
      ['1e-50', 'bfloat16', '#neighbours .verdict', /^float32 has already changed 1e-50 to 0,/],
      ['16777217', 'int32', '#neighbours .verdict', /changed 16777217 to 16777216,/],
      ['1.000000000000000000001', 'float16', '#neighbours .verdict', /already changed/],
      ['1e39', 'float16', '#neighbours .verdict', /changed 1e39 to Infinity/],
      ['2.50e1', 'float16', '#neighbours .verdict', /exactly/],
      ['40000', 'float16', '#sum .detail', /overflows after 2 additions reaches the largest float16/],
      ['300', 'float8_e4m3fn', '#sum .detail', /overflows after 2 additions/],
      ['1', 'int8', '#sum .detail', /reaches the largest int8 after 127 additions/],
      ['-1', 'uint8', '#sum .detail', /stays at the lowest uint8/],
      ['0.3', 'uint16', '#sum .detail', /^stalls from the start$/],
      ['1.0000002384185791', 'bfloat16', '.chance', /^ 99\.9969\d*% chance 0\.003052% chance$/],
    ]) {
      await page.fill('#value', value);
      await page.selectOption('#target', target);
      expect(await text(page, selector)).toMatch(expected);
    }
  });

  test('in training, nearest bfloat16 stalls, and stochastic keeps up with float32', async () => {
    const page = await open('#v=1&view=rounding');
    expect(page.workers()).toEqual([]);
    await page.getByRole('button', { name: 'Train' }).click();
    await eventually(() => text(page, '#training-status')).toBe('Finished 1,000 steps.');
    const [exact, nearest, stochastic] = (await texts(page, '#training dd:not(.detail)')).map(Number);
    expect(exact).toBeLessThan(0.25);
    expect(Math.abs(stochastic / exact - 1)).toBeLessThan(0.05);
    expect(nearest).toBeGreaterThan(3 * exact);
    expect(await page.getByRole('img', { name: 'Loss after 1,000 steps' }).isVisible()).toBe(true);

    await page.getByRole('button', { name: 'Train' }).click();
    await page.fill('#seed', '2');
    expect(await page.isVisible('#training .chart')).toBe(false);
    await eventually(() => page.workers()).toEqual([]);
  });

  test('every axis label is drawn whole', async () => {
    const page = await open('#v=1&view=rounding', { viewport: { width: 390, height: 800 } });
    await page.evaluate(() => {
      const { fillText } = CanvasRenderingContext2D.prototype;
      window.labels = [];
      CanvasRenderingContext2D.prototype.fillText = function (label, x, y) {
        if (this.textAlign === 'right') window.labels.push([String(label), x - this.measureText(label).width]);
        fillText.call(this, label, x, y);
      };
    });
    await page.fill('#value', '12345.6');
    const labels = () => page.evaluate(() => window.labels);
    await eventually(async () => (await labels()).map(([label]) => label)).toContain('10000000');
    expect((await labels()).filter(([, left]) => left < 0)).toEqual([]);
  });
}
