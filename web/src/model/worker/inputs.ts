// Makes a model's inputs from what the user typed or chose.
import * as tf from 'tensorcast';
import { readTensor } from '../../text/tensor.js';
import { causeOf } from '../../ui/errors.js';
import { formatShape } from '../../ui/format.js';
import type { InputRemark, InputValue } from '../protocol.js';
import { levelsOf, readImage } from './image.js';
import { inputPicture } from './pictures.js';

/** For the height and width of an image, or the length of a signal, where a model takes any. */
const STAND_IN_SIZE = 64;
const MAX_TEXT_BYTES = 2_000_000;

const countOf = (shape: readonly (number | null)[]) => shape.reduce<number>((count, size) => count * (size ?? 1), 1);

function standIn({ dtype, shape: sizes }: tf.ModelPort, notes: string[]): tf.Tensor {
  const shape = sizes?.map((size, axis) => size ?? (axis === 0 ? 1 : STAND_IN_SIZE)) ?? [];
  const isFloat = tf.dtypeInfo(dtype).kind === 'float';
  const kind = isFloat ? 'Random values from 0 to 1' : dtype === 'string' ? 'Empty strings' : 'Zeros';
  notes.push(`${kind}, of shape ${formatShape(shape)}, stand in until you give it something.`);
  if (dtype === 'string') return tf.constant(Array(countOf(shape)).fill(''), dtype, shape);
  return isFloat ? tf.cast(tf.random.statelessUniform(shape, [1, 0]), dtype) : tf.zeros(shape, dtype);
}

/** Gives values their missing batch axis, or lays a flat list out in the input's shape. */
function fitShape(x: tf.Tensor, { shape: wanted }: tf.ModelPort, notes: string[]): tf.Tensor {
  if (!wanted) return x;
  const fits = (shape: readonly number[]) =>
    shape.length === wanted.length && shape.every((size, axis) => (wanted[axis] ?? size) === size);
  if (fits(x.shape)) return x;
  const free = wanted.lastIndexOf(null);
  const laidOut = wanted.map((size, axis) => size ?? (axis === free ? x.size / countOf(wanted) : 1));
  const candidates = [[1, ...x.shape], [...x.shape, 1], [1, ...x.shape, 1], ...(x.rank <= 1 ? [laidOut] : [])];
  const shape = candidates.find((sizes) => fits(sizes) && sizes.every(Number.isInteger) && countOf(sizes) === x.size);
  if (!shape)
    throw new Error(`These values have the shape ${formatShape(x.shape)}, but it takes ${formatShape(wanted)}.`);
  notes.push(`Read as shape ${formatShape(shape)}.`);
  return tf.reshape(x, shape);
}

/** A list of quoted strings, nested to any depth. Any other text is one string. */
function stringsIn(text: string): tf.TensorLike | undefined {
  if (!/^\s*\[[\s[]*["']/.test(text)) return undefined;
  // Python prints its strings in single quotes.
  const quoted = text.replace(/"(?:[^"\\]|\\.)*"|'((?:[^'\\]|\\.)*)'/g, (whole, single) =>
    single === undefined
      ? whole
      : `"${single.replace(/\\.|"/g, (part: string) => ({ "\\'": "'", '"': '\\"' })[part] ?? part)}"`,
  );
  try {
    return JSON.parse(quoted);
  } catch {
    return undefined;
  }
}

/** Floats are what a quantized input's integers stand for, even if they are whole. */
function quantized(reals: tf.Tensor, { dtype, quantization }: tf.ModelPort, notes: string[]): tf.Tensor {
  notes.push(`Quantized to ${dtype}, by this input's scale and zero point.`);
  return tf.quantize(tf.cast(reals, 'float32'), dtype, quantization).values;
}

function fromText(text: string, port: tf.ModelPort, notes: string[]): tf.Tensor {
  const { dtype, quantization } = port;
  if (dtype === 'string') return tf.constant(stringsIn(text) ?? text, dtype);
  const { values, emptyShape, notes: choices, choice } = readTensor(text);
  notes.push(...choices);
  if (quantization && choice.dtype.includes('float'))
    return quantized(tf.constant(values as tf.TensorLike, 'float32', emptyShape), port, notes);
  if (quantization) notes.push('Read as raw integers. To have values quantized, write one with a decimal point.');
  return tf.constant(values as tf.TensorLike, dtype, emptyShape);
}

function fromArrays(bytes: ArrayBuffer, fileName: string, port: tf.ModelPort, notes: string[]): tf.Tensor {
  const { name, dtype, quantization } = port;
  const arrays = /\.npy$/i.test(fileName)
    ? new Map([[name, tf.readNpy(bytes)]])
    : /\.npz$/i.test(fileName)
      ? tf.readNpz(bytes)
      : tf.readSafetensors(bytes).tensors;
  const array = arrays.size === 1 ? [...arrays.values()][0] : arrays.get(name);
  if (!array) throw new Error(`This file has ${arrays.size} arrays, and none is named ${name}.`);
  if (array.dtype === dtype) return array;
  if (quantization && array.dtype.includes('float')) return quantized(array, port, notes);
  notes.push(`Converted from ${array.dtype}.`);
  // Unlike a cast, this refuses a value that an integer dtype cannot hold.
  return tf.constant(array.data() as tf.TensorLike, dtype, array.shape);
}

/** Does the reading that must be awaited, and gives the function that makes the tensor. */
async function prepare(port: tf.ModelPort, value: InputValue, notes: string[]): Promise<() => tf.Tensor> {
  const { text, file } = value;
  if (!file) return () => (text.trim() ? fromText(text, port, notes) : standIn(port, notes));
  const holdsArrays = /\.(npy|npz|safetensors)$/i.test(file.name);
  if (holdsArrays || port.dtype === 'string') {
    const bytes = await file.arrayBuffer();
    return () =>
      holdsArrays ? fromArrays(bytes, file.name, port, notes) : tf.constant(new Uint8Array(bytes), 'string');
  }
  if (file.type.startsWith('image/')) return readImage(file, port, value, notes);
  const contents = file.size <= MAX_TEXT_BYTES && (await file.text());
  if (contents === false || /[\0\ufffd]/.test(contents)) {
    throw new Error('Choose an image, an .npy, .npz or .safetensors file, or a small text file of numbers.');
  }
  return () => fromText(contents, port, notes);
}

/** The tensors of the inputs that could be read, and a remark on each input. */
export async function readInputs(
  ports: readonly tf.ModelPort[],
  values: Map<string, InputValue>,
): Promise<{ feeds: Map<string, tf.Tensor>; remarks: Map<string, InputRemark> }> {
  const feeds = new Map<string, tf.Tensor>();
  const remarks = new Map<string, InputRemark>();
  for (const port of ports) {
    const notes: string[] = [];
    try {
      const value = values.get(port.name) ?? { text: '' };
      const make = await prepare(port, value, notes);
      const feed = tf.tidy(() => fitShape(make(), port, notes));
      feeds.set(port.name, feed);
      const levels =
        value.file?.type.startsWith('image/') && port.dtype !== 'string'
          ? levelsOf(port.dtype, value.pixelRange)
          : undefined;
      remarks.set(port.name, { text: notes.join(' '), picture: inputPicture(feed, levels) });
    } catch (error) {
      remarks.set(port.name, { text: causeOf(error), invalid: true });
    }
  }
  return { feeds, remarks };
}
