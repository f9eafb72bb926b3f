// Image inputs: their layout, the range that a model seems to expect of them, and noise that stands in for photographs.
import * as tf from '../../../api/index.js';
import type { AnyNode, GraphNode } from '../../../graph/node.js';
import { Session } from '../../../graph/session.js';
import type { ModelPort } from '../../../models/program.js';
import { TensorcastError } from '../../../runtime/errors.js';
import { tidy } from '../../../runtime/scope.js';
import type { Tensor } from '../../../runtime/tensor.js';
import { opOf } from '../../walk.js';
import { isConstant } from '../layer-weights.js';

/** The values that black and white have. */
export type PixelRange = readonly [black: number, white: number];

/** How a model takes pictures. */
export interface PictureInput {
  /** Where the model leaves them open, they are 256. */
  readonly height: number;
  readonly width: number;
  readonly channels: number;
  readonly channelsFirst: boolean;
  /** A guess, from the model's first layer. */
  readonly range: PixelRange;
}

const FREE_SIZE = 256;
const SMALLEST_SIDE = 8;

export function pictureLayout({ dtype, shape }: ModelPort): Omit<PictureInput, 'range'> | undefined {
  if (!shape || !/float|int/.test(dtype) || (shape.length !== 4 && shape.length !== 3)) return undefined;
  for (const channelsFirst of [false, true]) {
    const [a, b, c] = shape.slice(-3);
    const [height, width, channels] = channelsFirst ? [b, c, a] : [a, b, c];
    const fits =
      shape.length === 4 ? [1, 3, 4].includes(channels ?? 0) : channels === 3 && (height === null) === (width === null);
    if (fits && [height, width].every((side) => (side ?? FREE_SIZE) >= SMALLEST_SIDE))
      return { height: height ?? FREE_SIZE, width: width ?? FREE_SIZE, channels: channels as number, channelsFirst };
  }
  return undefined;
}

/** NHWC values from 0 to 1, as an input takes them. */
export function asInput(
  pictures: Tensor,
  { dtype, shape }: ModelPort,
  { range: [black, white], channelsFirst }: PictureInput,
): Tensor {
  const scaled = pictures.multiply(white - black).add(black);
  const arranged = channelsFirst ? tf.transpose(scaled, [0, 3, 1, 2]) : scaled;
  return tf
    .cast(dtype.includes('int') ? tf.round(arranged) : arranged, dtype)
    .reshape(shape?.length === 3 ? arranged.shape.slice(1) : arranged.shape);
}

/** The shapes that lie over one another in a picture. */
const PATCHES = 12;

/**
 * NHWC values from 0 to 1. As in photographs, each octave has about the same power, brightness varies more than colour,
 * and patches hide one another at sharp edges.
 */
export function pinkNoise(
  count: number,
  { height, width, channels }: Omit<PictureInput, 'range'>,
  seed: number,
): Tensor {
  return tidy(() => {
    let stream = 0;
    const normal = (...shape: number[]): Tensor => tf.random.statelessNormal([count, ...shape], [seed, stream++]);
    const coloured = (...grid: number[]): Tensor => normal(...grid, 1).add(normal(...grid, channels).multiply(0.3));
    const octaves: Tensor[] = [];
    for (let step = 1; step < Math.max(height, width); step *= 2) {
      octaves.push(
        tf.image
          .resize(coloured(Math.ceil(height / step), Math.ceil(width / step)), [height, width])
          .multiply(step === 1 ? 0.4 : 1),
      );
    }
    const texture = tf.addN(octaves).divide(Math.sqrt(octaves.length));
    const patch = (): Tensor =>
      texture.multiply(tf.exp(normal(1, 1, 1).multiply(0.7)).multiply(0.12)).add(coloured(1, 1).multiply(0.24));
    const [ys, xs] = [tf.linspace(-1, 1, height).reshape([-1, 1, 1]), tf.linspace(-1, 1, width).reshape([-1, 1])];
    let picture = patch();
    for (let i = 1; i <= PATCHES; i++) {
      const [down, across] = [ys, xs].map((places) =>
        tf.square(places.subtract(normal(1, 1, 1).multiply(0.5)).multiply(tf.exp(normal(1, 1, 1).multiply(0.4)))),
      );
      picture = tf.where(tf.less(down.add(across), 0.6 / i ** 1.3), patch(), picture);
    }
    return tf.clipByValue(picture.add(0.47), 0, 1);
  });
}

/** The first convolution of an input, with the bias and the batch norm that follow it. */
function firstLayer(input: GraphNode, readers: (node: AnyNode) => readonly AnyNode[]): GraphNode | undefined {
  const found = new Set<AnyNode>([input]);
  for (const node of found)
    if (opOf(node) !== 'conv2d') for (const reader of readers(node)) if (opOf(reader) !== 'shape') found.add(reader);
  let layer = [...found].find((node) => opOf(node) === 'conv2d');
  const follows = (node: AnyNode): boolean =>
    /^(identity|add|subtract|multiply|conv2d)$/.test(opOf(node)) &&
    node.record.operands.filter((operand) => !isConstant(operand)).length === 1;
  for (let next = layer; next; next = readers(next).find(follows)) layer = next;
  return layer as GraphNode | undefined;
}

/**
 * Training leaves the first layer's sums centred near zero and about 1 in size. So their size on noise tells 0 to 255
 * from the small ranges, and the grey that they are least for tells 0 to 1 from -1 to 1.
 */
export function guessRange(
  port: ModelPort,
  input: GraphNode,
  layout: Omit<PictureInput, 'range'>,
  readers: (node: AnyNode) => readonly AnyNode[],
): PixelRange {
  if (port.dtype.includes('int')) return port.dtype === 'int8' ? [-128, 127] : [0, 255];
  const layer = firstLayer(input, readers);
  if (!layer) return [0, 1];
  const session = new Session(input.graph);
  try {
    return tidy((): PixelRange => {
      const noise = pinkNoise(port.shape?.length === 4 ? (port.shape[0] ?? 1) : 1, layout, 0);
      const sums = (range: PixelRange): Tensor =>
        tf.cast(session.run(layer, [[input, asInput(noise, port, { ...layout, range })]]), 'float32');
      const mean = (x: Tensor): number => Number(tf.reduceMean(x).item());
      const [black, white] = [sums([0, 0]), sums([1, 1])].map((x) => tf.reduceMean(x, [0, 1, 2]));
      const slope = white.subtract(black);
      const grey = -mean(slope.multiply(black)) / mean(tf.square(slope));
      const spread = Math.sqrt(mean(tf.math.reduceVariance(sums([0, 1]), [0, 1, 2])));
      if (spread < 0.03 || grey > 64) return [0, 255];
      return grey < 0.15 ? [-1, 1] : [0, 1];
    });
  } catch (error) {
    // The layer needs other inputs too, or lies in a branch.
    if (error instanceof TensorcastError) return [0, 1];
    throw error;
  } finally {
    session.dispose();
  }
}
