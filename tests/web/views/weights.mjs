import { execFileSync } from 'node:child_process';
import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { zipSync } from 'fflate';
import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { entry, npyFile, safetensorsFile } from '../../files/support.mjs';
import { download, eventually, text, texts, upload } from '../harness.mjs';

const inRepository = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));
const sample = (name) => inRepository(`samples/${name}`);
const FILE_LINK = '#v=1&view=weights&source=file';

const finished = (page) => page.locator('#report:not([aria-busy])').waitFor();

const choose = (page, name, bytes) => page.setInputFiles('input[type=file]', upload(name, bytes));

export function weightsTests(playground) {
  const { open } = playground;
  const command = (...args) =>
    execFileSync(process.execPath, [inRepository('dist/cli.js'), ...args], { cwd: playground.scratch, stdio: 'pipe' });

  test('the sample as int8 and int4: accuracy, size, error and credit', async () => {
    const page = await open(
      '#v=1&view=weights&source=sample&format=int8&scales=column&rounding=nearest&seed=1&storedAs=',
    );
    await finished(page);
    // 9,472 values of a byte each, and 138 scales and 138 biases of four.
    expect(await text(page, '#summary dl')).toMatch(
      /^Size 10\.6 kB 27\.51% of 38\.4 kB Digits right 489 of 497 489 before/,
    );
    expect(await text(page, '.credit')).toContain('Alpaydin');

    const { tensors } = tf.readSafetensors(readFileSync(sample('digits-mlp.safetensors')));
    const kernels = [tensors.get('hidden.kernel'), tensors.get('output.kernel')];
    const restored = kernels.map((kernel) => tf.dequantize(tf.quantize(kernel, 'int8', { axis: 1 })));
    const joined = (parts) =>
      tf.concat(
        parts.map((part) => tf.reshape(part, [-1])),
        0,
      );
    const short = (value) => Number(value.toPrecision(3));
    const own = tf.compare(kernels[0], restored[0]);
    const cells = await texts(page, 'tr:has(th:text-is("hidden.kernel")) td');
    expect(cells.slice(0, 4)).toEqual(['float32', '[64, 128]', '32.8 kB', '8.7 kB']);
    expect(cells.slice(4, 7).map(Number)).toEqual([own.maxAbsError, own.rmse, own.meanError].map(short));
    const all = tf.compare(joined(kernels), joined(restored));
    const figures = (await texts(page, '#summary dd:not(.detail)')).slice(2).map(Number.parseFloat);
    expect(figures).toEqual([Number(all.snrDb.toFixed(1)), short(all.rmse), short(all.meanError)]);
    expect(await page.getByRole('img', { name: 'Histogram of errors' }).isVisible()).toBe(true);

    await page.selectOption('#format', 'int4');
    await eventually(() => text(page, '#summary')).toContain('488 of 497');
  });

  test.each([
    'format=int8&scales=column',
    'format=uint4&scales=block32&rounding=stochastic&seed=-7',
    'format=float4_e2m1fn&scales=row',
    'format=float8_e4m3b11fnuz&scales=tensor',
    'format=bfloat16&rounding=stochastic&seed=3',
  ])('with %s, the download is what the command that is shown writes', async (settings) => {
    const input = tf.writeSafetensors(
      {
        w: tf.random.statelessNormal([3, 35], 1),
        'w.scale': tf.constant([0.1, 0.2]),
        half: tf.cast(tf.random.statelessNormal([2, 2, 5], 2), 'float16'),
        steps: tf.constant([2n ** 60n]),
        none: tf.zeros([0, 4]),
      },
      { author: 'me' },
    );
    writeFileSync(join(playground.scratch, 'model.safetensors'), input);
    const page = await open(`${FILE_LINK}&${settings}`);
    await choose(page, 'model.safetensors', input);
    await finished(page);
    const downloaded = await download(page);

    const [, ...args] = (await text(page, '.download .code-block')).split(' ');
    command(...args, '--force');
    expect(downloaded.toString('latin1')).toBe(readFileSync(join(playground.scratch, args[2]), 'latin1'));
    expect(tf.readSafetensors(downloaded).metadata.author).toBe('me');
    if (args[0] === 'quantize') command('dequantize', args[2], 'restored.safetensors', '--force');
  });

  const matrix = tf.constant([[0.5, 1.25]]);
  test.each([
    ['my mask.safetensors', tf.writeSafetensors({ matrix, mask: [[0.5, -Infinity]] })],
    ["it's $partly.safetensors", tf.writeSafetensors({ matrix, small: tf.quantize(matrix, 'int4') })],
    [
      '-exponents.safetensors',
      safetensorsFile({ w: entry('F32', [1, 1], 0, 4), e: entry('F8_E8M0', [1], 4, 5) }, [0, 0, 0, 63, 127]),
    ],
    [
      'mixed.npz',
      zipSync({
        'w.npy': tf.writeNpy(matrix),
        'names.npy': tf.writeNpy(['a']),
        'my config.npy': npyFile("{'descr': '|O', 'fortran_order': False, 'shape': ()}"),
      }),
    ],
  ])('the command that is shown for %s runs in a shell, and writes the download', async (name, bytes) => {
    writeFileSync(join(playground.scratch, name), bytes);
    const page = await open(FILE_LINK);
    await choose(page, name, bytes);
    await finished(page);
    const script = `tensorcast() { "$NODE" "$CLI" "$@" --json; }; ${await text(page, '.download .code-block')}`;
    const env = { NODE: process.execPath, CLI: inRepository('dist/cli.js') };
    const { output } = JSON.parse(
      execFileSync('/bin/sh', ['-c', script], { cwd: playground.scratch, env, stdio: 'pipe' }),
    );
    expect(await download(page)).toEqual(readFileSync(join(playground.scratch, output)));
  });

  test('a PyTorch file of any size is named for what it is, and a lost connection in plain words', async () => {
    const page = await open(FILE_LINK);
    const path = join(playground.scratch, 'large.pt');
    writeFileSync(path, Buffer.from([0x80, 2]));
    truncateSync(path, 2.5e9);
    await page.setInputFiles('input[type=file]', path);
    await eventually(() => text(page, '#job-status')).toMatch(/^large.pt: .*pickle.*only Python/);
    await choose(page, 'small.pt', zipSync({ 'small/data.pkl': new Uint8Array(2) }));
    await eventually(() => text(page, '#job-status')).toMatch(/^small.pt: not a .npz file: it is a PyTorch pickle/);

    await page.route('**/digits-*', (route) => route.abort());
    await page.getByRole('button', { name: 'Use the sample' }).click();
    await eventually(() => text(page, '#job-status')).toBe(
      'The sample could not be downloaded. Check your connection.',
    );
  });

  test('a dropped .npy and a chosen .npz are listed, and survive a visit to another view', async () => {
    const page = await open(FILE_LINK);
    expect(await text(page, '#job-status')).toContain('made with a file');
    const dataTransfer = await page.evaluateHandle(
      (bytes) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(bytes)], 'kernel.npy'));
        return transfer;
      },
      [...readFileSync(sample('hidden-kernel.npy'))],
    );
    await page.dispatchEvent('.drop', 'drop', { dataTransfer });
    await eventually(() => text(page, '.tensors tbody tr')).toMatch(/^kernel float32 \[64, 128\] 32\.8 kB 8\.7 kB/);

    await page.setInputFiles('input[type=file]', sample('digits-test.npz'));
    const names = ['pixels Kept: integer', 'labels Kept: integer', 'logits'];
    await eventually(() => texts(page, '.tensors tbody th')).toEqual(names);
    await page.getByRole('link', { name: 'Dtypes' }).click();
    await page.locator('#answer').waitFor();
    await page.getByRole('link', { name: 'Weights' }).click();
    await eventually(() => texts(page, '.tensors tbody th')).toEqual(names);
    expect(page.url()).not.toContain('digits');
  });

  test('an .npz with a damaged member is refused by that name', async () => {
    const whole = tf.writeNpy(tf.ones([4, 4]));
    const page = await open(FILE_LINK);
    for (const [i, damaged] of [whole.subarray(0, 150), whole.with(20, 0), whole.with(1, 0)].entries()) {
      await choose(page, `${i}.npz`, zipSync({ 'sound.npy': whole, 'broken.npy': damaged }));
      await eventually(() => text(page, '#job-status')).toMatch(`${i}.npz: tensor "broken"`);
      expect(await page.getByRole('link', { name: 'Download' }).count()).toBe(0);
    }
  });

  test('a large array in Fortran order gives the bytes of one in C order', async () => {
    const x = tf.random.statelessNormal([3000, 3000], 1);
    const [inC, inFortran] = [Buffer.from(tf.writeNpy(x)), Buffer.from(tf.writeNpy(tf.transpose(x)))];
    inFortran.write('True ', inFortran.indexOf('False'));
    const downloads = [];
    for (const bytes of [inC, inFortran]) {
      const page = await open(FILE_LINK);
      await choose(page, 'w.npy', bytes);
      await finished(page);
      downloads.push(await download(page));
    }
    expect(downloads[0].equals(downloads[1])).toBe(true);
  });

  test('names and metadata are shown as text', async () => {
    const markup = '<img src=x onerror=alert(1)>';
    const page = await open(FILE_LINK);
    const tensors = new Map([markup, '__proto__'].map((name) => [name, tf.constant([[0.5, 1]])]));
    await choose(page, `${markup}.safetensors`, tf.writeSafetensors(tensors, { [markup]: markup }));
    await finished(page);
    await page.getByText('Metadata').click();
    expect(await text(page, '#summary h2')).toBe(`${markup}.safetensors as int8`);
    expect(await texts(page, '.tensors tbody th')).toEqual([markup, '__proto__']);
    expect(await text(page, '.metadata')).toBe(`${markup}: ${markup}`);
    expect(await text(page, '.download .code-block')).toContain(`quantize "${markup}.safetensors" `);
    expect(await page.locator('main img').count()).toBe(0);
  });

  test('files and values that cannot be converted say why', async () => {
    const page = await open(FILE_LINK);
    await choose(page, 'model.safetensors', 'version https://git-lfs.github.com/spec/v1\n');
    await eventually(() => text(page, '#job-status')).toMatch(/^model\.safetensors: .*Git LFS/);

    await choose(page, 'odd.npz', tf.writeNpz({ nan: tf.constant([[1, Number.NaN]]), big: tf.constant([[1e6, 0.5]]) }));
    await eventually(() => texts(page, '.tensors tbody th')).toEqual(['nan Kept: not finite', 'big']);
    expect(await text(page, '.warnings')).toMatch(/^nan: the value at \[0, 1\] is NaN/);
    const quantized = await download(page);
    await page.selectOption('#format', 'float16');
    await eventually(() => text(page, '.tensors tbody th')).toContain('big Overflowed: 1');
    await page.selectOption('#rounding', 'stochastic');
    await eventually(() => text(page, '.warnings')).toMatch(/big: 1 value overflowed float16 .* nearest limit/);

    await page.selectOption('#format', 'int4');
    await choose(page, 'again.safetensors', quantized);
    await eventually(() => text(page, '#summary')).toContain('No value was converted');
    expect(await text(page, '.tensors tbody th')).toContain('already quantized');
  });

  test('a bfloat16 .npy, whose dtype NumPy loses, is read once it is named', async () => {
    const page = await open(FILE_LINK);
    await choose(page, 'brain.npy', tf.writeNpy(tf.constant([[1, 2.5]], 'bfloat16')));
    await eventually(() => text(page, '#job-status')).toMatch(/^brain.npy: NumPy saved.*name it with “Dtype that/);
    await page.selectOption('#storedAs', 'bfloat16');
    await eventually(() => text(page, '.tensors tbody tr')).toMatch(/^brain bfloat16 \[1, 2\]/);
  });

  test('a job shows progress, and can be cancelled and started again', async () => {
    const page = await open(FILE_LINK);
    // Holding back the worker's script keeps the job running for as long as the test needs.
    await page.context().route('**/worker-*.js', () => {});
    await page.getByRole('button', { name: 'Use the sample' }).click();
    await page.getByRole('progressbar').waitFor();
    await page.getByRole('button', { name: 'Cancel' }).click();
    expect(await text(page, '#job-status')).toBe('Cancelled.');
    expect(await page.isVisible('progress')).toBe(false);
    await page.context().unrouteAll();
    await page.keyboard.press('Enter');
    await eventually(() => text(page, '#summary')).toContain('489 of 497');
  });
}
