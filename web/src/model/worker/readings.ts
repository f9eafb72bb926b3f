// Tells from their shapes, values and names what a model's outputs are.
import * as tf from 'tensorcast';
import type { Box, Reading } from '../protocol.js';
import { outputPicture } from './pictures.js';

/** A longer vector of scores shows only its highest. */
const MOST_SCORES = 12;
const TOP_SCORES = 5;
const LEAST_BOX_SCORE = 0.5;
const MOST_BOXES = 20;

export interface Hints {
  /** The picture that went in, if one did. */
  readonly input: ImageData | undefined;
  readonly labels: readonly string[];
}

type Outputs = ReadonlyMap<string, tf.Tensor>;

const numbersOf = (x: tf.Tensor): number[] => tf.tidy(() => [...tf.cast(x, 'float32').data<Float32Array>()]);
const isVector = (x: tf.Tensor): boolean => /float|int/.test(x.dtype) && x.size > 0 && x.size === x.shape.at(-1);
const isShare = (value: number): boolean => value >= 0 && value <= 1;

/** Every class's score, from 0 to 1, if the output is a vector of scores or of logits. */
export function classScores(
  name: string,
  x: tf.Tensor,
  isOnly: boolean,
  labels: readonly string[],
): { values: number[]; areLogits: boolean } | undefined {
  if (!isVector(x) || x.size < 2 || !x.dtype.includes('float')) return undefined;
  const values = numbersOf(x);
  const areShares = values.every(isShare);
  const isNamed = /logit|score|prob|class|softmax/i.test(name) || labels.length === x.size;
  if (areShares && Math.abs(values.reduce((a, b) => a + b) - 1) < 0.05) return { values, areLogits: false };
  if (!(isNamed || (isOnly && x.rank > 1)) || !values.every(Number.isFinite)) return undefined;
  return areShares
    ? { values, areLogits: false }
    : { values: tf.tidy(() => numbersOf(tf.nn.softmax(x))), areLogits: true };
}

function boxesOf(
  rows: readonly { edges: number[]; score: number; index?: number }[],
  { input, labels }: Hints,
): Reading {
  const shown = rows
    .filter(({ score }) => score >= LEAST_BOX_SCORE)
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_BOXES);
  const isInPixels = shown.some(({ edges }) => edges.some((edge) => edge > 2));
  const sizes = isInPixels && input ? [input.height, input.width] : [1, 1];
  const boxes = shown.map(({ edges, score, index }) => ({
    edges: edges.map((edge, i) => edge / sizes[i % 2]) as Box['edges'],
    label: index === undefined ? '' : (labels[index] ?? String(index)),
    score,
  }));
  return { kind: 'boxes', boxes };
}

/**
 * Boxes as TensorFlow's detectors give them, [top, left, bottom, right], with vectors of scores and classes beside them;
 * or rows of [left, top, right, bottom, score, class].
 */
function detections(x: tf.Tensor, outputs: Outputs, hints: Hints): Reading | undefined {
  const [count = 0, width = 0] = x.shape.slice(-2);
  if (!hints.input || x.size !== count * width || (width !== 4 && width !== 6) || !x.dtype.includes('float'))
    return undefined;
  const values = numbersOf(x);
  const rows = Array.from({ length: count }, (_, i) => values.slice(i * width, (i + 1) * width));
  if (width === 6) {
    if (!rows.every(([, , , , score, index]) => isShare(score) && Number.isInteger(index))) return undefined;
    return boxesOf(
      rows.map(([left, top, right, bottom, score, index]) => ({ edges: [top, left, bottom, right], score, index })),
      hints,
    );
  }
  const vectors = [...outputs]
    .filter(([, other]) => isVector(other) && other.size === count)
    .map(([name, other]) => ({ name, values: numbersOf(other) }));
  const areWhole = ({ values: all }: { values: number[] }) => all.every(Number.isInteger);
  const scores =
    vectors.find(({ name }) => /score/i.test(name)) ??
    vectors.find((vector) => vector.values.every(isShare) && !areWhole(vector));
  const classes =
    vectors.find(({ name }) => /class|label/i.test(name)) ??
    vectors.find((vector) => vector !== scores && areWhole(vector));
  return (
    scores &&
    boxesOf(
      rows.map((edges, i) => ({ edges, score: scores.values[i], index: classes?.values[i] })),
      hints,
    )
  );
}

/** `outputs` are real numbers: those of a quantized model have been scaled. */
export function readOutputs(outputs: Outputs, hints: Hints): Map<string, Reading | undefined> {
  const boxes = new Map([...outputs].map(([name, x]) => [name, detections(x, outputs, hints)]));
  const isDetector = [...boxes.values()].some(Boolean);
  const read = (name: string, x: tf.Tensor): Reading | undefined => {
    const found = isDetector ? undefined : classScores(name, x, outputs.size === 1, hints.labels);
    if (!found) return boxes.get(name) ?? outputPicture(x, hints.input, hints.labels);
    // Some models put a class for the background before those that their labels name.
    const skipped = Number(hints.labels.length === x.size - 1);
    const ranked = found.values
      .map((value, index) => ({ index, value, label: hints.labels[index - skipped] }))
      .sort((a, b) => b.value - a.value);
    return {
      kind: 'scores',
      scores: x.size > MOST_SCORES ? ranked.slice(0, TOP_SCORES) : ranked,
      classes: x.size,
      areLogits: found.areLogits,
    };
  };
  return new Map([...outputs].map(([name, x]) => [name, read(name, x)]));
}
