// Writes the file that `tensorcast cast` or `tensorcast quantize` would: docs/command-line.md gives the layout.
// The command's own code needs Node and the package's internals, so tests/web checks that the two agree byte for byte.
import * as tf from 'tensorcast';

export const SCHEME_KEY = 'tensorcast.quantization';
const SCHEME_VERSION = 1;

export const storedBytes = (x: tf.Tensor): number => Math.ceil((x.size * tf.dtypeInfo(x.dtype).bits) / 8);

/** 4-bit values go two to a byte, the first in the low nibble. A dtype that safetensors lacks is stored as bytes. */
function storable(x: tf.Tensor): tf.Tensor {
  if (x.dtype === 'float8_e4m3b11fnuz') return tf.bitcast(x, 'uint8');
  if (tf.dtypeInfo(x.dtype).bits !== 4) return x;
  const nibbles = x.bytes();
  const packed = new Uint8Array(storedBytes(x));
  for (let i = 0; i < nibbles.length; i++) packed[i >>> 1] |= (nibbles[i] & 15) << (4 * (i & 1));
  return tf.constant(packed);
}

/** The converted tensors. Each `add` gives the bytes that its tensor will take. */
export class OutputFile {
  private readonly tensors = new Map<string, tf.Tensor>();
  private readonly scheme: [name: string, entry: object][] = [];

  constructor(private readonly input: ReadonlyMap<string, tf.Tensor>) {}

  add(name: string, tensor: tf.Tensor): number {
    this.tensors.set(name, tf.keep(tensor));
    return storedBytes(tensor);
  }

  addQuantized(name: string, originalDtype: tf.DType, quantized: tf.Quantized): number {
    const { values, scale, zeroPoint, axis, blockSize } = quantized;
    const names = { scale: this.unused(`${name}.scale`), zeroPoint: zeroPoint && this.unused(`${name}.zero_point`) };
    this.scheme.push([name, { dtype: values.dtype, shape: values.shape, originalDtype, axis, blockSize, ...names }]);
    const zeroPointBytes = zeroPoint && names.zeroPoint ? this.add(names.zeroPoint, storable(zeroPoint)) : 0;
    return this.add(name, storable(values)) + this.add(names.scale, scale) + zeroPointBytes;
  }

  write(metadata: Record<string, string>): Blob {
    const tensors = Object.fromEntries(this.scheme.sort(([a], [b]) => (a < b ? -1 : 1)));
    const scheme = this.scheme.length > 0 && { [SCHEME_KEY]: JSON.stringify({ version: SCHEME_VERSION, tensors }) };
    return new Blob([tf.writeSafetensors(this.tensors, { ...metadata, ...scheme })]);
  }

  private unused(name: string): string {
    return this.input.has(name) ? this.unused(`${name}_`) : name;
  }
}
