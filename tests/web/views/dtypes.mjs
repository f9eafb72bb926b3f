import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { OP_GROUPS } from '../../../web/src/dtypes/ops.ts';
import { eventually, text, texts } from '../harness.mjs';

export function dtypesTests({ open }) {
  test('the first screen says why int32 became float64, without loading the other views', async () => {
    const page = await open('', { viewport: { width: 390, height: 700 } });
    expect(await text(page, '.signature')).toBe('divide(int32, int32) → float64');
    expect(await text(page, '.reason')).toContain("tf.divide(tf.cast(x, 'float32'), tf.cast(y, 'float32'))");
    const { y, height } = await page.locator('#answer').boundingBox();
    expect(y + height).toBeLessThan(700);
    expect(await text(page, '#result .caption')).toBe('Result: float64, shape [3]');
    expect(await text(page, '.values')).toBe('[0.3333333333333333, 0.6666666666666666, 1]');
    expect(await text(page, '.code-block')).toBe(
      "const x = tf.constant([1, 2, 3], 'int32'); const y = tf.size(x); tf.divide(x, y);",
    );
    const sizes = await page.evaluate(() =>
      performance.getEntriesByType('resource').map((file) => file.decodedBodySize),
    );
    const wholePackage = statSync(new URL('../../../dist/chunks/index/main.js', import.meta.url)).size;
    expect(sizes.reduce((a, b) => a + b)).toBeLessThan(wholePackage / 2);
    const loaded = await page.evaluate(() => performance.getEntriesByType('resource').map(({ name }) => name));
    expect(
      loaded.filter((name) =>
        /other|rounding|weights|model|code|chart|worker|digits/.test(name.split('/').at(-1).split('-')[0]),
      ),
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
    await page.selectOption('#yDtype', 'int32');
    await page.fill('#y', '1.5');
    expect(await text(page, '#y-message')).toMatch(/^int32 cannot hold.*1\.5/);
    expect(await page.locator('[aria-invalid]').getAttribute('id')).toBe('yDtype');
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
    expect(await text(page, '.reason')).toMatch(/string, which is not numeric/);
  });

  test('every op gives the dtype that its explanation promises', async () => {
    const page = await open('#v=1&view=dtypes&x=[[1,0],[0,1]]&y=[[1,1],[1,1]]');
    for (const op of OP_GROUPS.flatMap(({ choices }) => choices)) {
      await page.selectOption('#op', op);
      await page.locator('.signature').waitFor();
      const [signature, caption] = await texts(page, '.signature b, #result .caption b');
      expect(signature, op).toBe(caption ? `→ ${caption}` : 'is refused');
    }
  });

  test('a version 1 link that leaves settings out keeps the defaults that it had', async () => {
    expect(await text(await open('#v=1&view=dtypes'), '.values')).toBe('[0.5, 1, 1.5]');
    const inferred = await open('#v=1&view=dtypes&x=%5B1.5%5D&xDtype=auto&y=2&yDtype=auto');
    expect(await text(inferred, '.signature')).toBe('divide(float32, int32) is refused');
  });

  test.each(['', '#v=1&view=dtypes'])('from "%s", each paste decides its own dtype, and says so', async (link) => {
    const page = await open(link);
    for (const [pasted, dtype, reason] of [
      ['tensor([1., 2., 3.])', 'float32', 'PyTorch’s default'],
      ['array([0.3], dtype=float16)', 'float16', 'as the text says'],
      ['array([9007199254740993, 300])', 'int64', 'NumPy’s default'],
      ['[[0.3 -1.7] [2.5 300.25]]', 'float32', 'the default for decimals'],
      ['[9007199254740993]', 'int64', 'since int32 cannot'],
      ['```\nOut[3]: tensor([1], dtype=torch.long)\n```', 'int64', 'as the text says'],
    ]) {
      await page.fill('#x', pasted);
      expect(await text(page, '.signature')).toContain(`divide(${dtype}, ${dtype}) →`);
      expect(await text(page, '#x-message')).toContain(`Read as ${dtype}, ${reason}`);
    }
    await page.fill('#x', 'tensor([1., 200., 300.])');
    await page.selectOption('#op', 'cast');
    expect(await text(page, '.values')).toBe('[1, 127, 127]');
  });

  test('a tile’s dtype lasts until a paste, and a picked one lasts through pastes and a reload', async () => {
    const page = await open();
    await page.fill('#x', 'array([1, 2], dtype=float32)');
    await page.getByRole('button', { name: 'int16 → float32', exact: true }).click();
    expect(await text(page, '.signature')).toContain('(int16, int16)');
    await page.fill('#x', 'array([3, 4], dtype=float32)');
    expect(await text(page, '.signature')).toContain('(float32, float32)');

    await page.selectOption('#xDtype', 'uint8');
    await eventually(() => page.url()).toContain('picked=x');
    await page.reload();
    await page.fill('#x', 'array([5, 6], dtype=float32)');
    expect(await text(page, '.signature')).toContain('(uint8, uint8)');
    expect(await text(page, '#x-message')).toBe('The text says float32, but uint8 is picked.');
  });

  test('a paste keeps the dtype and the digits that it had', async () => {
    const page = await open('#v=1&view=dtypes&op=negative');
    for (const [pasted, dtype, values] of [
      ['20240131\t1.5', 'float64', '[-20240131, -1.5]'],
      ['torch.Tensor([1, 2])', 'float32', '[-1, -2]'],
      ['np.array([2, 4]).astype(np.float16)', 'float16', '[-2, -4]'],
      ['torch.tensor([2, 4]).float()', 'float32', '[-2, -4]'],
    ]) {
      await page.fill('#x', pasted);
      expect(await texts(page, '#result .caption b:first-of-type, .values')).toEqual([dtype, values]);
    }
    await page.fill('#x', '(1,234.50)');
    expect(await text(page, '#x-message')).toContain('-1234.50 or [1, 234.50]');
  });

  test.each(['uint8', 'bfloat16'])('a size that %s cannot hold is not changed', async (dtype) => {
    const page = await open();
    await page.fill('#x', `[${Array(301).fill(1)}]`);
    await page.selectOption('#xDtype', dtype);
    expect(await text(page, '.values')).toMatch(/^\[0\.00332225/);
    expect(await text(page, '.code-block')).toContain("tf.divide(tf.cast(x, 'float32'), y)");
    await page.selectOption('#yDtype', dtype);
    expect(await text(page, '#y-message')).toContain(`${dtype} cannot hold the size, 301`);
  });

  test('after a tile, y follows the dtype that is chosen for x, unless it was given its own', async () => {
    const page = await open();
    await page.getByRole('button', { name: 'int16 → float32', exact: true }).click();
    await page.selectOption('#xDtype', 'float32');
    expect(await text(page, '.signature')).toBe('divide(float32, float32) → float32');
    await page.selectOption('#yDtype', 'int8');
    await page.selectOption('#xDtype', 'float64');
    expect(await text(page, '.signature')).toBe('divide(float64, int8) is refused');
  });

  test('a dtype that a link picked lasts until a paste', async () => {
    const page = await open('#v=1&view=dtypes&op=divide&x=1&xDtype=uint8&y=2&yDtype=uint8&target=int8&picked=xy');
    expect(await text(page, '.signature')).toContain('(uint8, uint8)');
    await page.fill('#x', 'array([5, 6], dtype=float16)');
    expect(await text(page, '.signature')).toContain('(float16, float16)');
  });

  test('Back undoes a tile', async () => {
    const page = await open();
    await page.getByRole('button', { name: '5 → int16', exact: true }).click();
    await eventually(() => page.url()).toContain('onesLike');
    await page.goBack();
    await eventually(() => text(page, '.signature')).toBe('divide(int32, int32) → float64');
  });

  test('spreadsheet cells give the right values, or the cause', async () => {
    const page = await open('#v=1&view=dtypes&op=negative');
    await page.fill('#x', '1.50\t(2.50)\n3.00\t4.00');
    expect(await text(page, '.values')).toBe('[[-1.5, 2.5], [ -3, -4]]');
    for (const [pasted, cause] of [
      ['1\n\n3', 'row 2 is empty'],
      ['1,234, 5,678', 'one number or several'],
    ]) {
      await page.fill('#x', pasted);
      expect(await text(page, '#x-message')).toContain(cause);
    }
  });

  test.each([390, 1280])('a long result is not cut off at %i px', async (width) => {
    const page = await open('', { viewport: { width, height: 800 } });
    await page.fill('#x', '[[1, 2, 3, 4, 5, 6, 7], [8, 9, 10, 11, 12, 13, 14]]');
    expect(await page.locator('.values').evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
  });
}
