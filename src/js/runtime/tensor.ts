import { bytesOf, release } from './core/cells.js';
import { type Stored, sizeOf } from './core/stored.js';
import type { DType, TypeRecord } from './dtypes.js';
import { formatShape, refuse } from './errors.js';
import { type NestedArray, readData, readNested } from './values/decode.js';
import { formatTensor } from './values/format.js';
import { type TensorJson, valuesInJson } from './values/json.js';
import { Typed } from './values/literal.js';
import type { AnyDepth, DataOf, PossibleData, PossibleScalar, ScalarOf } from './values/static-types.js';
import { byteStringReader } from './values/strings.js';

let made = 0;

const COMPARED = ['dtype', 'shape', 'values'];

/** What a deep comparison sees of a tensor. It is a proxy, since a getter on each tensor would slow every call. */
const CONTENTS: ProxyHandler<Tensor> = {
  getPrototypeOf: () => Object.prototype,
  ownKeys: () => COMPARED,
  has: (_, key) => COMPARED.includes(key as string),
  getOwnPropertyDescriptor: (tensor, key) => {
    const isShown = COMPARED.includes(key as string);
    return isShown
      ? { get: () => CONTENTS.get?.(tensor, key, tensor), enumerable: true, configurable: true }
      : undefined;
  },
  get: (tensor, key) => {
    if (key === 'values')
      return tensor.isDisposed ? 'disposed' : tensor.dtype === 'string' ? tensor.byteStrings() : tensor.data();
    return key === 'dtype' || key === 'shape' ? tensor[key] : Reflect.get(Object.prototype, key);
  },
};

/**
 * An immutable array of one dtype. Make one with {@link constant} or {@link fromBytes}. `D` is the dtype where the call
 * that made it tells; it types what reading gives, and never keeps one tensor from being assigned in place of another.
 */
export class Tensor<D extends DType = DType> extends Typed {
  readonly #stored: Stored;
  #shape: readonly number[] | undefined;
  #disposed = false;
  #kept = false;
  readonly #serial = ++made;
  /** Deep comparisons cannot see private fields, and would find any two tensors equal. @internal */
  readonly contents: object = new Proxy(this as Tensor, CONTENTS);

  /** @internal */
  constructor(stored: Stored) {
    super();
    if (stored?.cell === undefined) refuse('INVALID_ARGUMENT', 'Tensor', 'make tensors with constant(values), not new');
    this.#stored = stored;
  }

  /** @internal */
  get type(): TypeRecord {
    return this.#stored.type;
  }

  /** The dtype's name, such as `'float32'`. */
  get dtype(): DType {
    return this.#stored.type.name;
  }

  /** The size of each axis. A scalar's shape is `[]`. */
  get shape(): readonly number[] {
    this.#shape ??= Object.freeze([...this.#stored.shape]);
    return this.#shape;
  }

  /** The number of axes. */
  get rank(): number {
    return this.#stored.shape.length;
  }

  /** The number of elements. */
  get size(): number {
    return sizeOf(this.#stored.shape);
  }

  /** Whether it has been freed. */
  get isDisposed(): boolean {
    return this.#disposed;
  }

  /** @internal */
  storedFor(caller: string): Stored {
    if (!this.#disposed) return this.#stored;
    return refuse(
      'DISPOSED',
      caller,
      `the ${this.dtype} ${formatShape(this.shape)} tensor was disposed, by dispose() or at the end of a tidy; ` +
        'return it from tidy, or keep() it',
    );
  }

  /** How many tensors have been made so far. @internal */
  static get made(): number {
    return made;
  }

  /** What {@link Tensor.made} was once it had been made. @internal */
  get serial(): number {
    return this.#serial;
  }

  /** Whether `tidy` would free it. @internal */
  get isScoped(): boolean {
    return !this.#disposed && !this.#kept;
  }

  /** @internal */
  exempt(): void {
    this.#kept = true;
  }

  /**
   * The values in a new typed array, in row-major order. 64-bit integers use BigInt arrays, floats narrower than 32
   * bits widen to `Float32Array`, and complex values interleave. A string tensor gives a plain array of strings.
   */
  data<Data extends PossibleData<D> = DataOf<D>>(): Data {
    return readData('data', this.storedFor('data')) as Data;
  }

  /** The little-endian storage in a new array. 4-bit types take a byte each, in the low nibble. */
  bytes(): Uint8Array<ArrayBuffer> {
    return heapBytes(this).slice();
  }

  /** The values as nested arrays, such as `x.toArray()[0][1]`; a scalar gives its one value. */
  toArray<Values extends NestedArray<PossibleScalar<D>> = AnyDepth<ScalarOf<D>>>(): Values {
    const stored = this.storedFor('toArray');
    return readNested('toArray', stored, stored.shape) as Values;
  }

  /** The value of a tensor with one element. */
  item<Value extends PossibleScalar<D> = ScalarOf<D>>(): Value {
    const stored = this.storedFor('item');
    if (this.size !== 1) {
      const problem = `shape ${formatShape(this.shape)} has ${this.size} elements, not 1`;
      refuse('INVALID_SHAPE', 'item', `${problem}; use toArray() or data()`);
    }
    return readNested('item', stored, []) as Value;
  }

  /** The bytes of each string, in row-major order, for strings that are not text. */
  byteStrings(): Uint8Array<ArrayBuffer>[] {
    if (this.dtype !== 'string') refuse('INVALID_DTYPE', 'byteStrings', `the tensor is ${this.dtype}; use bytes()`);
    const read = byteStringReader(this.storedFor('byteStrings'));
    return Array.from({ length: this.size }, (_, index) => read(index));
  }

  /** The dtype, shape and values, for `JSON.stringify`. {@link fromJSON} reads them back. */
  toJSON(): TensorJson {
    const stored = this.storedFor('toJSON');
    return {
      dtype: this.dtype,
      shape: [...this.shape],
      values: valuesInJson(readNested('toJSON', stored, stored.shape)),
    };
  }

  /** A tensor of one real element stands for it beside JavaScript's operators. @internal */
  override [Symbol.toPrimitive](hint: string): unknown {
    const { kind } = this.type.info;
    const isNumber = hint !== 'string' && this.size === 1 && kind !== 'complex' && kind !== 'other';
    if (!isNumber || (hint === 'default' && this.#disposed)) return super[Symbol.toPrimitive](hint);
    const value = readNested('valueOf', this.storedFor('valueOf'), []);
    return typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : value;
  }

  /** The values as NumPy prints them, abridged, with the dtype and shape. */
  override toString(): string {
    return formatTensor(this.#stored, this.#disposed);
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.toString();
  }

  /** Frees the values now. Doing so twice is harmless; any later use of them throws. */
  dispose(): void {
    if (this.#disposed) return;
    this.#disposed = true;
    release(this.#stored.cell);
  }

  /** The same as {@link Tensor.dispose}, for `using`. */
  [Symbol.dispose](): void {
    this.dispose();
  }
}

/** A tensor's storage without a copy. The view lasts until the next call into the core. */
export function heapBytes(tensor: Tensor): Uint8Array {
  if (tensor.dtype === 'string') refuse('INVALID_DTYPE', 'bytes', 'strings have no fixed storage; use toArray()');
  return bytesOf(tensor.storedFor('bytes').cell);
}
