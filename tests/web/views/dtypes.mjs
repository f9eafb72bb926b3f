import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { OP_GROUPS } from '../../../web/src/dtypes/ops.ts';
import { eventually, text, texts } from '../harness.mjs';

export function dtypesTests({ open }) {
  test('the first screen says why int32 became float64, without loading the other views', async () => {
    const page = await open('', { viewport: { width: 390, height: 700 } });
    expect(await text(page, '.signature')).toBe('divide(int32, int32) → float64');
    expect(await text(page, '.reason')).toBe(tf.explain('divide', 'int32', 'int32').reason);
    const { y, height } = await page.locator('#answer').boundingBox();
    expect(y + height).toBeLessThan(700);
    expect(await text(page, '#result .caption')).toBe('Result: float64, shape [3]');
    expect(await text(page, '.values')).toBe('[0.5, 1, 1.5]');
    expect(await text(page, '.code-block')).toBe(
      "const x = tf.constant([1, 2, 3], 'int32'); const y = tf.constant(2, 'int32'); tf.divide(x, y);",
    );
    const loaded = await page.evaluate(() => performance.getEntriesByType('resource').map(({ name }) => name));
    expect(
      loaded.filter((name) => /rounding|weights|code|chart|worker|digits/.test(name.split('/').at(-1).split('-')[0])),
    ).toEqual([]);
  });

  test('a version 1 link reproduces its screen', async () => {
    const page = await open(
      '#v=1&view=dtypes&op=floorDiv&x=%5B7%2C+%E2%88%927%5D&xDtype=int8&y=2&yDtype=int8&target=int8',
    );
    expect(await page.inputValue('#x')).toBe('[7, −7]');
    expect(await text(page, '.signature')).toBe('floorDiv(int8, int8) → int8');
    expect(await text(page, '.values')).toMatch(/\[ ?3,? +-4\]/);
  });

  test('a pasted printout brings its dtype, and 64-bit integers keep every digit', async () => {
    const page = await open('#v=1&view=dtypes&op=add&y=1&yDtype=int64');
    await page.fill('#x', 'array([[ 9007199254740993],\n       [−9223372036854775808]], dtype=int64)');
    expect(await text(page, '#result .caption')).toBe('Result: int64, shape [2, 1]');
    expect(await text(page, '.values')).toMatch(/9007199254740994.*-9223372036854775807/);

    await page.getByRole('link', { name: 'Open in editor' }).click();
    await page.getByRole('button', { name: 'Run' }).click();
    await eventually(() => text(page, '#output')).toContain('9007199254740994');
  });

  test('what cannot be read is said beside its field', async () => {
    const page = await open();
    await page.fill('#y', '1,5');
    expect(await text(page, '#y-message')).toContain('Write 1.5 or [1, 5]');
    expect(await page.getAttribute('#y', 'aria-invalid')).toBe('true');
    expect(await page.locator('.values').count()).toBe(0);
    await page.fill('#y', '1.5');
    expect(await text(page, '#y-message')).toMatch(/1\.5.*int32|int32.*1\.5/);
    await page.selectOption('#yDtype', 'auto');
    expect(await text(page, '.signature')).toBe('divide(int32, float32) is refused');
    await page.fill('#y', '2.0');
    expect(await text(page, '#y-message')).toContain('cannot tell 2.0 from 2');
    await page.fill('#y', '1 2');
    expect(await text(page, '#result .error')).toMatch(/\[3\].*\[2\]/);
  });

  test('the division grid gives each rule, and a tile is tried by keyboard', async () => {
    const page = await open();
    expect(await texts(page, '#division .tile')).toEqual(
      expect.arrayContaining([
        'int8 → float32',
        'uint16 → float32',
        'int32 → float64',
        'uint64 → float64',
        'bfloat16 → bfloat16',
        'complex64 → complex64',
        'bool refused',
        'qint8 refused',
        'int32 ÷ float32 refused',
      ]),
    );
    await page.locator('#division').getByRole('button', { name: 'int16 → float32', exact: true }).press('Enter');
    expect(await text(page, ':focus .signature')).toBe('divide(int16, int16) → float32');
    expect(await text(page, '#result .caption')).toBe('Result: float32, shape [3]');
  });

  test('onesLike is listed for all thirty enum numbers', async () => {
    const page = await open();
    const tiles = await texts(page, '#ones-like .tile');
    expect(tiles).toHaveLength(30);
    expect(tiles.filter((tile) => tile.endsWith('refused'))).toEqual([
      '7 (string) refused',
      '20 (resource) refused',
      '21 (variant) refused',
    ]);
    await page.getByRole('button', { name: '5 → int16', exact: true }).click();
    expect(await text(page, '#result .caption')).toBe('Result: int16, shape [3]');
    expect(await text(page, '.code-block')).toContain('tf.onesLike(x, 5);');
    await page.getByRole('button', { name: '7 (string)' }).click();
    expect(await text(page, '#result .error')).toMatch(/^onesLike: .*string/);
  });

  test('every op gives the dtype that its explanation promises', async () => {
    const page = await open('#v=1&view=dtypes&x=[[1,0],[0,1]]&y=[[1,1],[1,1]]');
    for (const op of OP_GROUPS.flatMap(({ choices }) => choices)) {
      await page.selectOption('#op', op);
      const [signature, caption] = await texts(page, '.signature b, #result .caption b');
      expect(signature, op).toBe(caption ? `→ ${caption}` : 'is refused');
    }
  });
}
