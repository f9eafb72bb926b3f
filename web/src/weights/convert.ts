// Converts a file by the same rules as the tensorcast command, and measures what that cost.
import * as tf from 'tensorcast';
import { messageOf } from '../ui/dom.js';
import { formatCount } from '../ui/format.js';
import { measureAccuracy } from './accuracy.js';
import { type Checkpoint, readCheckpoint } from './input.js';
import { OutputFile, SCHEME_KEY, storedBytes } from './output.js';
import type { Job, Result, Settings, TensorRow } from './protocol.js';
import { ErrorTally } from './tally.js';

type Seed = [number, number];

/** Each tensor has its own random stream, made from the seed and its name. */
async function tensorSeed(name: string, seed: number | undefined): Promise<Seed | undefined> {
  if (seed === undefined) return undefined;
  if (!isSecureContext)
    throw new Error('Seeding tensors takes SHA-256, which browsers offer only on https or localhost.');
  const digest = new DataView(await crypto.subtle.digest('SHA-256', new TextEncoder().encode(`${seed}:${name}`)));
  return [digest.getInt32(0, true), digest.getInt32(4, true)];
}

/** Gives the function that says why a tensor is left as it is, if it is. */
function keeper(
  { tensors, metadata }: Checkpoint,
  { format, grouping }: Settings,
): (x: tf.Tensor) => string | undefined {
  const unsuitable = ({ dtype, size }: tf.Tensor) => {
    const { kind, storageOnly } = tf.dtypeInfo(dtype);
    if (SCHEME_KEY in metadata) return 'the file is already quantized';
    if (kind !== 'float') return 'not a float';
    if (dtype === format || (grouping && storageOnly)) return `already ${dtype}`;
    return grouping && size === 0 ? 'empty' : undefined;
  };
  // Biases and norms are a sliver of a model and sensitive to error, so they are kept if there is anything larger.
  const minRank = [...tensors.values()].reduce(
    (rank, x) => (unsuitable(x) ? rank : Math.max(rank, Math.min(x.rank, 2))),
    0,
  );
  return (x) => unsuitable(x) ?? (grouping && x.rank < minRank ? 'not a matrix' : undefined);
}

/** Adds the converted tensor to the output, and gives the values that it now stands for. */
function convertTensor(
  name: string,
  x: tf.Tensor,
  { format, grouping }: Settings,
  seed: Seed | undefined,
  output: OutputFile,
) {
  if (!grouping) {
    const wide = tf.dtypeInfo(x.dtype).storageOnly ? tf.cast(x, 'float32') : x;
    const restored = seed ? tf.stochasticCast(wide, format, { seed }) : tf.cast(wide, format);
    return { restored, bytesAfter: output.add(name, restored) };
  }
  const quantized = tf.quantize(x, format, {
    ...(x.rank > 0 && grouping),
    ...(seed && { rounding: 'stochastic', seed }),
  });
  return { restored: tf.dequantize(quantized, 'float32'), bytesAfter: output.addQuantized(name, x.dtype, quantized) };
}

export async function convert(
  { file, storedAs, settings, testSet }: Job,
  onProgress: (fraction: number, activity: string) => void,
): Promise<Result> {
  const checkpoint = await readCheckpoint(file, storedAs);
  const { tensors, metadata } = checkpoint;
  const reasonToKeep = keeper(checkpoint, settings);
  const output = new OutputFile(tensors);
  const tally = new ErrorTally();
  const restoredTensors = new Map(tensors);
  const rows: TensorRow[] = [];
  const elements = [...tensors.values()].reduce((sum, x) => sum + x.size, 1);
  let done = 0;

  for (const [name, x] of tensors) {
    const progress = (fraction: number) => onProgress((done + fraction * x.size) / elements, `Converting ${name}`);
    const kept = (reason: string) => ({ bytesAfter: output.add(name, x), remark: `Kept: ${reason}` });
    const converted = (seed: Seed | undefined) => {
      try {
        const { restored, bytesAfter } = convertTensor(name, x, settings, seed, output);
        const error = tf.compare(x, restored);
        tally.add(x, restored, error, progress);
        if (testSet) restoredTensors.set(name, tf.keep(restored));
        return {
          bytesAfter,
          error,
          remark: error.nonFinite > 0 ? `Overflowed or not finite: ${formatCount(error.nonFinite)}` : undefined,
        };
      } catch (error) {
        // One tensor with a NaN, which no scale covers, should not hide the figures for the rest.
        if (error instanceof tf.TensorcastError && error.code === 'INVALID_VALUE') {
          // The rest of the message is advice for a program.
          return kept(error.message.replace(/^quantize: |;.*/g, ''));
        }
        throw error;
      }
    };
    progress(0);
    const reason = reasonToKeep(x);
    const seed = await tensorSeed(name, settings.seed);
    const outcome = reason ? kept(reason) : tf.tidy(() => converted(seed));
    rows.push({ name, dtype: x.dtype, shape: [...x.shape], bytesBefore: storedBytes(x), ...outcome });
    done += x.size;
  }

  onProgress(1, 'Writing the result');
  const accuracy = testSet && measureAccuracy(tensors, restoredTensors, await testSet.arrayBuffer());
  const report = { rows, metadata, total: tally.total(), accuracy };
  try {
    return { ...report, output: output.write(metadata) };
  } catch (error) {
    return { ...report, output: messageOf(error) };
  }
}
