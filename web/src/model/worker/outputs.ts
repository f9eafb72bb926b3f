// Describes the outputs of one run, beside those of the smaller model.
import * as tf from 'tensorcast';
import { valuesText } from '../../text/values-text.js';
import { formatCount, formatNumber } from '../../ui/format.js';
import type { Output } from '../protocol.js';
import { classScores, type Hints, readOutputs } from './readings.js';

type Tensors = Record<string, tf.Tensor>;

function errorOf(output: tf.Tensor, smaller: tf.Tensor): Output['error'] {
  if (String(output.shape) !== String(smaller.shape)) return 'another shape';
  if (output.dtype === 'string')
    return JSON.stringify(output.toArray()) === JSON.stringify(smaller.toArray()) ? 'exact' : 'other text';
  const parts = (x: tf.Tensor) =>
    x.dtype.startsWith('complex') ? tf.stack([tf.real(x), tf.imag(x)]) : tf.cast(x, 'float64');
  return tf.compare(parts(output), parts(smaller));
}

function summaryOf(x: tf.Tensor): string {
  const count = `${formatCount(x.size)} ${x.size === 1 ? 'value' : 'values'}`;
  if (x.size < 2 || !/float|int/.test(x.dtype)) return count;
  const [least, most, mean] = [tf.reduceMin, tf.reduceMax, tf.reduceMean].map((reduce) =>
    formatNumber(Number(reduce(tf.cast(x, 'float64')).item()), 4),
  );
  return `${count} from ${least} to ${most}, with a mean of ${mean}`;
}

function meaningOf(grid: tf.ModelPort['quantization']): string {
  if (!grid) return '';
  const offset = `${grid.zeroPoint < 0 ? '+' : '−'} ${Math.abs(grid.zeroPoint)}`;
  return `; an integer n stands for ${formatNumber(grid.scale, 4)} × (n ${offset})`;
}

/** The numbers that a quantized model's integers stand for. */
function realValues(results: Tensors, ports: readonly tf.ModelPort[]): Map<string, tf.Tensor> {
  return new Map(
    Object.entries(results).map(([name, x]) => {
      const grid = ports.find((port) => port.name === name)?.quantization;
      return [name, grid ? tf.cast(x, 'float32').subtract(grid.zeroPoint).multiply(grid.scale) : x];
    }),
  );
}

/** It makes tensors, so call it in `tidy`. */
export function describeOutputs(
  results: Tensors,
  others: Tensors | undefined,
  ports: readonly tf.ModelPort[],
  hints: Hints,
): Output[] {
  const otherValues = others && realValues(others, ports);
  const [readings, otherReadings] = [realValues(results, ports), otherValues].map(
    (each) => each && readOutputs(each, hints),
  );
  return Object.entries(results).map(([name, output]) => {
    const [reading, other] = [readings?.get(name), otherValues?.get(name)];
    if (reading?.kind === 'scores' && other) {
      const theirs = classScores(name, other, true, hints.labels)?.values;
      for (const score of reading.scores) score.smaller = theirs?.[score.index];
    }
    return {
      name,
      dtype: output.dtype,
      shape: output.shape,
      text: valuesText(output),
      summary: summaryOf(output) + meaningOf(ports.find((port) => port.name === name)?.quantization),
      npy: new Blob([tf.writeNpy(output) as Uint8Array<ArrayBuffer>]),
      reading,
      smaller: otherReadings?.get(name),
      error: others?.[name] && errorOf(output, others[name]),
    };
  });
}
