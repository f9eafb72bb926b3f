// Inputs for a model that was given none.
import * as tf from '../../../api/index.js';
import type { Fail } from '../../../formats/failure.js';
import { closure } from '../../../graph/closure.js';
import type { AnyNode, GraphNode } from '../../../graph/node.js';
import type { BoundSignature, ModelPort, ProgramGraph } from '../../../models/program.js';
import { quote } from '../../../runtime/errors.js';
import type { Tensor } from '../../../runtime/tensor.js';
import { opOf, readersOf } from '../../walk.js';
import { asInput, guessRange, type PictureInput, pictureLayout, pinkNoise } from './pictures.js';

/** An input of a model, with what can be told of the values that it expects. */
export interface SamplePort extends ModelPort {
  /** Set if it takes pictures. */
  readonly picture?: PictureInput;
  /** If it picks rows of an embedding: how many there are. */
  readonly vocabulary?: number;
  /** Whether the model has a value for it. */
  readonly hasDefault: boolean;
}

/** The length of a sequence that the model leaves open. */
const FREE_LENGTH = 32;
/** Ops that pass ids on, in a loop too. */
const PASSES_IDS =
  /^(|identity|cast|reshape|squeeze|expandDims|transpose|slice|stridedSlice|concat|split|unstack|where|maximum|minimum|clipByValue|add|ensureShape|list\..*)$/;

function vocabularyOf(input: GraphNode, readers: (node: AnyNode) => readonly AnyNode[]): number | undefined {
  const sizes = closure([input], (node) => readers(node).filter((reader) => PASSES_IDS.test(opOf(reader)))).flatMap(
    (ids) =>
      readers(ids).flatMap(({ record: { operands, application }, shape }) => {
        if (application?.op.name === 'oneHot' && operands[2] === ids) return shape?.at(-1) ?? [];
        return (application?.op.name === 'gather' && operands[1] === ids && operands[0].shape?.[0]) || [];
      }),
  );
  return sizes.length > 0 ? Math.min(...sizes) : undefined;
}

export function samplePorts({ graph }: ProgramGraph, { description, inputs }: BoundSignature): SamplePort[] {
  const readers = readersOf(graph.nodes());
  return description.inputs.map((port) => {
    const node = inputs.get(port.name) as GraphNode;
    const hasDefault = node.record.kind === 'placeholder' && node.record.operands.length > 0;
    const layout = pictureLayout(port);
    if (layout) return { ...port, hasDefault, picture: { ...layout, range: guessRange(port, node, layout, readers) } };
    return { ...port, hasDefault, vocabulary: vocabularyOf(node, readers) };
  });
}

export function madeUpShape({ shape, picture }: SamplePort, batch: number): number[] {
  const free = picture ? picture.height : FREE_LENGTH;
  return shape?.map((size, axis) => size ?? (axis === 0 && !(picture && shape.length === 3) ? batch : free)) ?? [];
}

/** A mask is open, and a flag such as `training` is off. Other numbers are pictures, ids or normal noise. */
export function madeUpValue(port: SamplePort, batch: number, seed: number, fail: Fail): Tensor {
  const { name, dtype, picture, vocabulary } = port;
  const shape = madeUpShape(port, batch);
  if (dtype === 'string') fail(`text cannot be made up for the input ${quote(name)}`);
  if (picture) return asInput(pinkNoise(shape.length === 4 ? shape[0] : 1, picture, seed), port, picture);
  if (vocabulary) return tf.cast(tf.floor(tf.random.statelessUniform(shape, [seed, 0], 0, vocabulary)), dtype);
  if (dtype === 'bool') return tf.fill(shape, shape.length > 0);
  if (!dtype.includes('float') || shape.length === 0) return tf.ones(shape, dtype);
  return tf.cast(tf.random.statelessNormal(shape, [seed, 0]), dtype);
}

/** What was made up for an input, in a few words. */
export function describeMadeUp({ name, dtype, picture, vocabulary, shape }: SamplePort): string {
  let what = dtype.includes('float') && shape?.length ? 'normal noise' : 'a constant';
  if (picture) what = `pink noise from ${picture.range.join(' to ')}`;
  else if (vocabulary) what = `ids below ${vocabulary}`;
  return `${what} for ${quote(name)}`;
}
