// Compiled by types.test.mjs, and never run.
import * as tf from 'tensorcast';

const x = tf.constant([1.5, 2.5]);
const read: tf.Tensor = tf.readNpy(new Uint8Array());
const node = tf.placeholder('float32', [2]);

export const carried: number[] = [
  tf.reduceMean(tf.square(x)).item() * 2,
  x.data()[0] + 1,
  x.subtract(1).divide(x).reduceSum({ axis: 0 }).item() * 2,
  tf.cast(read, 'float16').data()[0] + 1,
  tf.zeros([2]).add(Float32Array.of(1)).item() * 2,
  tf.divide(tf.constant(1n), 2).item() * 2,
  tf.size(read).item() * 2,
  tf.argMax(read, { outputType: 'int32' }).item() * 2,
  tf.math.topK(x, { k: 1 }).indices.data()[0] + 1,
  tf.signal.rfft(x).item().re,
  tf.signal.rfft(x).abs().item() * 2,
  tf.image.resize(read, [2, 2]).item() * 2,
  tf.random.normal([2], { stddev: 2 }).item() * 2,
  tf.oneHot(read, 3).item() * 2,
  tf.range(3).item() * 2,
  tf.concat([x, x], 0).item() * 2,
  tf.einsum('i,i', x, x).item() * 2,
];
export const wide: bigint = tf.argMax(x).item() + 1n;
export const flag: boolean = x.greater(1).reduceAny().item();
export const words: string[] = tf.strings.lower(['A']).data();
export const nodes: tf.GraphNode[] = [
  node.add(1),
  x.add(node),
  tf.index(node, 0),
  ...tf.split(node, 2),
  tf.nn.gelu(node),
];

// @ts-expect-error: it holds a BigInt
export const index: number = tf.argMax(x).item();
// @ts-expect-error: it holds BigInts
export const indices: Int32Array = x.argMax().data();
// @ts-expect-error: there is no such option
tf.math.topK(x, { kk: 1 });
// @ts-expect-error: there is no such method of resizing
tf.image.resize(x, [2, 2], { method: 'linear' });

// What follows compiled before tensors carried their dtypes.
let changing = tf.constant([1, 2]);
changing = tf.cast(changing, 'int64');
changing = tf.equal(changing, read);
[x].push(tf.argMax(x), read);
export const mapped: tf.Tensor[] = [
  ...[x, read].map(tf.abs),
  ...[x].map(tf.size),
  ...[x].map(tf.isNan),
  [x, x].reduce(tf.add),
];
export const unary: tf.UnaryOp[] = [
  tf.abs,
  tf.isNan,
  tf.size,
  tf.shape,
  tf.rank,
  tf.real,
  tf.softmax,
  tf.transpose,
  tf.onesLike,
];
export const binary: tf.BinaryOp[] = [tf.add, tf.divide, tf.less];
export const variadic: ((...xs: tf.Tensor[]) => tf.Tensor)[] = [tf.abs, tf.add, tf.clipByValue, tf.where];
export const generic = <X extends tf.Operand>(value: X): tf.Result<X> => tf.abs(value);
export const genericCast = <X extends tf.Operand>(value: X, dtype: tf.DTypeLike): tf.Result<X> => tf.cast(value, dtype);
export const asked = [read.item<number>(), read.data<string[]>(), x.data<Float32Array>(), x.toArray<number[]>()];
export const inferred: [number, Float32Array, number[], bigint] = [
  read.item(),
  x.data(),
  x.toArray(),
  tf.constant(2 ** 40).item(),
];
export const compared = x.dtype === 'int64';
type Nested = number | Nested[];
export const fromAny = (nested: Nested, like: tf.TensorLike, dtype?: tf.DType): tf.Tensor[] => [
  tf.constant(nested),
  tf.constant<tf.TensorLike>(like, dtype),
  tf.zeros([1], dtype),
  tf.add(JSON.parse('1'), 1),
  tf.random.uniform([1], 0, null, dtype, 1),
  tf.range(0, undefined, 1, dtype),
  tf.cumsum(like, undefined, { reverse: true }),
  tf.matmul(like, like, undefined),
];

// Ordinary code needs no casts.
export async function ordinary(): Promise<number> {
  const { scores } = (await tf.loadModel('model')).run(new Float32Array(64));
  const rows: number[][] = scores.toArray();
  const variable = new tf.Variable([1.5]);
  variable.trainable = false;
  const double = tf.function((x) => x.multiply(2));
  const sum = tf.function((x: tf.Tensor, k: number) => ({ total: x.reduceSum().add(k) }));
  const traced = double(scores).item() + double(new Float32Array(1)).item() + sum(variable, 1).total.item();
  return scores.toArray()[0][0] + rows[0][0] + variable.read().item() + variable.assignAdd(1).item() + traced;
}
