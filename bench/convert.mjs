// Converts a generated float32 checkpoint to bfloat16 with the command line: node bench/convert.mjs [--size GB]
import { execFile } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs, promisify } from 'node:util';
import * as tf from 'tensorcast';
import { byteSize, duration, figure, table, verdict } from './lib/format.mjs';

const DEFAULT_BYTES = 5e9;
const COLUMNS = 4096;
const ROW_BYTES = 4 * COLUMNS;
/** One embedding table takes this share of the file, and the layers take the rest. */
const LARGEST_SHARE = 0.3;
const LAYERS = 48;
const BLOCK_ROWS = 256;
const CLI = fileURLToPath(new URL('../dist/cli.js', import.meta.url));
const PRINT_PEAK_MEMORY = "data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";

/** @param {string} path @param {number} bytes @returns {Promise<number>} the bytes of the largest tensor */
async function generate(path, bytes) {
  const shares = [LARGEST_SHARE, ...Array(LAYERS).fill((1 - LARGEST_SHARE) / LAYERS)];
  const rowCounts = shares.map((share) => Math.ceil((share * bytes) / ROW_BYTES));
  let end = 0;
  const entries = rowCounts.map((rows, i) => {
    const start = end;
    end += rows * ROW_BYTES;
    return [
      i ? `layers.${i}.weight` : 'embedding',
      { dtype: 'F32', shape: [rows, COLUMNS], data_offsets: [start, end] },
    ];
  });
  const header = Buffer.from(JSON.stringify(Object.fromEntries(entries)));
  const block = tf.tidy(() => tf.random.statelessNormal([BLOCK_ROWS, COLUMNS], 1, 0, 0.02).bytes());
  const file = await open(path, 'w');
  await file.writeFile(Buffer.concat([new Uint8Array(BigUint64Array.of(BigInt(header.length)).buffer), header]));
  for (let left = end; left > 0; left -= block.length) await file.writeFile(block.subarray(0, left));
  await file.datasync();
  await file.close();
  return rowCounts[0] * ROW_BYTES;
}

/** The disk's share of the job: reads all of `input`, writes half as much, and flushes it. @param {string} input @param {string} output */
async function moveBytes(input, output) {
  const [from, to] = [await open(input), await open(output, 'w')];
  const buffer = new Uint8Array(BLOCK_ROWS * ROW_BYTES);
  for (;;) {
    const { bytesRead } = await from.read(buffer, 0, buffer.length);
    if (bytesRead === 0) break;
    await to.writeFile(buffer.subarray(0, bytesRead / 2));
  }
  await to.datasync();
  await Promise.all([from.close(), to.close()]);
}

/** @template T @param {() => Promise<T>} work @returns {Promise<[T, number]>} its result and its seconds */
async function timed(work) {
  const start = performance.now();
  return [await work(), (performance.now() - start) / 1000];
}

/** @param {number} bytes @param {string} folder */
async function measure(bytes, folder) {
  const [input, output] = ['float32', 'bfloat16'].map((name) => join(folder, `${name}.safetensors`));
  const largest = await generate(input, bytes);
  const [, diskSeconds] = await timed(() => moveBytes(input, output));
  rmSync(output);
  const command = [CLI, 'cast', input, output, '--to', 'bfloat16', '--rounding', 'stochastic', '--json'];
  const [{ stdout, stderr }, seconds] = await timed(() =>
    promisify(execFile)(process.execPath, ['--import', PRINT_PEAK_MEMORY, ...command]),
  );
  const { inputBytes, error } = JSON.parse(stdout);
  // Stochastic rounding to bfloat16's eight bits leaves about 52.6 dB.
  if (!(Math.abs(error.snrDb - 52.6) < 1)) throw new Error(`the conversion is wrong: ${JSON.stringify(error)}`);
  const peakBytes = Number(stderr) * 1024;
  const [speed, diskSpeed] = [seconds, diskSeconds].map((time) => inputBytes / 1e6 / time);
  return table(
    [`${byteSize(inputBytes)} of float32 to bfloat16, stochastically`, 'Measured', 'Target'],
    [
      [
        'Speed, with start-up and the flush to disk',
        `${figure(speed)} MB/s, in ${duration(seconds * 1e9)}`,
        verdict('500 MB/s', speed >= 500),
      ],
      ['The same reads and writes alone', `${figure(diskSpeed)} MB/s`, ''],
      [
        `Peak resident memory, with a ${byteSize(largest)} tensor`,
        byteSize(peakBytes),
        verdict('under 400 MB', peakBytes < 400e6),
      ],
    ],
  );
}

/** Needs one and a half times `bytes` of space in the temporary folder. @param {number} [bytes] @returns {Promise<string>} a Markdown table */
export async function benchmarkConversion(bytes = DEFAULT_BYTES) {
  const folder = mkdtempSync(join(tmpdir(), 'tensorcast-convert-'));
  const remove = () => rmSync(folder, { recursive: true, force: true });
  const interrupt = () => {
    remove();
    process.exit(130);
  };
  process.once('SIGINT', interrupt);
  try {
    return await measure(bytes, folder);
  } finally {
    process.off('SIGINT', interrupt);
    remove();
  }
}

if (realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  const { size = String(DEFAULT_BYTES / 1e9) } = parseArgs({ options: { size: { type: 'string' } } }).values;
  if (!(Number(size) > 0)) throw new Error(`--size is in gigabytes, such as 0.5, not ${size}`);
  console.log(await benchmarkConversion(Number(size) * 1e9));
}
