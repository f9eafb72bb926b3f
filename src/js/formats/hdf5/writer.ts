// Writes groups of numeric arrays, in the forms of HDF5 that need no index and no checksum.
import type { DType } from '../../runtime/data-type.js';
import { dtypeInfo } from '../../runtime/dtypes.js';
import { encodeText } from '../../runtime/text.js';
import { concatenate, type Field, unsignedFields } from '../bytes.js';
import type { Fail } from '../failure.js';
import { checkLimit } from '../limits.js';
import { CLASS, LAYOUT, MESSAGE, roundUpTo8, SIGNATURE } from './format.js';

export interface Hdf5Array {
  readonly dtype: DType;
  readonly shape: readonly number[];
  /** Little-endian storage. */
  readonly data: Uint8Array;
}

/** Arrays and groups by name. */
export type Hdf5Group = Map<string, Hdf5Group | Hdf5Array>;

type Part = Uint8Array | Field;
type Message = readonly [type: number, body: Uint8Array];

const SUPERBLOCK_BYTES = 96;
const SMALLEST_COLLECTION = 4096;
const MOST_MESSAGES = 65535;
const NO_ADDRESS = new Uint8Array(8).fill(0xff);
const VERSION_1 = 0x10;
/** The bits of the exponent, by the width of a float. */
const EXPONENT_BITS: Record<number, number> = { 16: 5, 32: 8, 64: 11 };

const bytesOf = (...values: number[]): Uint8Array => Uint8Array.from(values);

class Writer {
  readonly parts: Uint8Array[] = [];
  size = SUPERBLOCK_BYTES;
  #bfloat16Label: Message | undefined;

  constructor(private readonly fail: Fail) {}

  /** Joins fields, with zeros up to a multiple of eight bytes. */
  record(...parts: Part[]): Uint8Array {
    const pieces = parts.map((part) => (part instanceof Uint8Array ? part : unsignedFields(part)));
    const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
    return concatenate([...pieces, new Uint8Array(roundUpTo8(length) - length)], this.fail);
  }

  /** Writes a group after its members, and gives its address. */
  group(members: Hdf5Group): number {
    checkLimit(members.size, MOST_MESSAGES - 2, 'members in one group', this.fail);
    const links = Array.from(members, ([name, member]): Message => {
      const address = member instanceof Map ? this.group(member) : this.#array(member);
      const text = encodeText(name);
      // Version 1; the flags for a length of two bytes and a character set; UTF-8.
      return [MESSAGE.link, this.record(bytesOf(1, 0x11, 1), [2, text.length], text, [8, address])];
    });
    const linkInfo: Message = [MESSAGE.linkInfo, this.record([2, 0], NO_ADDRESS, NO_ADDRESS)];
    return this.#object([linkInfo, [MESSAGE.groupInfo, this.record([2, 0])], ...links]);
  }

  #append(bytes: Uint8Array): number {
    const address = this.size;
    this.size += roundUpTo8(bytes.length);
    this.parts.push(bytes, new Uint8Array(this.size - address - bytes.length));
    return address;
  }

  #object(messages: readonly Message[]): number {
    const framed = messages.map(([type, body]) => this.record([2, type], [2, body.length], [4, 0], body));
    const all = concatenate(framed, this.fail);
    return this.#append(this.record([2, 1], [2, messages.length], [4, 1], [8, all.length], all));
  }

  #dataspace(shape: readonly number[]): Uint8Array {
    return this.record([1, 1], [7, shape.length], ...shape.map((size): Field => [8, size]));
  }

  #datatype(dtype: DType): Uint8Array {
    const { bits, kind } = dtypeInfo(dtype);
    const start = (type: number, flags: number): Field[] => [
      [1, VERSION_1 | type],
      [3, flags],
      [4, bits / 8],
    ];
    if (dtype === 'bfloat16') return this.record(...start(CLASS.opaque, 0));
    if (kind !== 'float')
      return this.record(...start(CLASS.integer, kind === 'int' && dtype[0] !== 'u' ? 8 : 0), [2, 0], [2, bits]);
    const exponent = EXPONENT_BITS[bits];
    const fraction = bits - 1 - exponent;
    // The flags say that the fraction has an implied leading bit, and where the sign is.
    const layout = start(CLASS.float, 0x20 | ((bits - 1) << 8));
    const bias = 2 ** (exponent - 1) - 1;
    return this.record(...layout, [2, 0], [2, bits], bytesOf(fraction, exponent, 0, fraction), [4, bias]);
  }

  /** The attribute `dtype`, by which Keras knows opaque pairs of bytes for bfloat16. It must be of variable length. */
  #labelAsBfloat16(): Message {
    const [name, text] = [encodeText('dtype\0'), encodeText('bfloat16')];
    const used = this.record(encodeText('GCOL'), [4, 1], [8, SMALLEST_COLLECTION], [8, 1], [8, text.length], text);
    const free = SMALLEST_COLLECTION - used.length;
    const heap = this.#append(this.record(used, [8, 0], [8, free], new Uint8Array(free - 16)));
    const type = this.record([1, VERSION_1 | CLASS.variableLength], [3, 0x101], [4, 16], this.#datatype('uint8'));
    const space = this.#dataspace([]);
    const sizes = [name, type, space].map(({ length }): Field => [2, length]);
    const value: Field[] = [
      [4, text.length],
      [8, heap],
      [4, 1],
    ];
    return [MESSAGE.attribute, this.record([2, 1], ...sizes, this.record(name), type, space, ...value)];
  }

  #array({ dtype, shape, data }: Hdf5Array): number {
    const address: Part = data.length > 0 ? [8, this.#append(data)] : NO_ADDRESS;
    const messages: Message[] = [
      [MESSAGE.dataspace, this.#dataspace(shape)],
      [MESSAGE.datatype, this.#datatype(dtype)],
      [MESSAGE.layout, this.record(bytesOf(3, LAYOUT.contiguous), address, [8, data.length])],
    ];
    if (dtype === 'bfloat16') {
      this.#bfloat16Label ??= this.#labelAsBfloat16();
      messages.push(this.#bfloat16Label);
    }
    return this.#object(messages);
  }
}

/** The bytes of a file. Its arrays hold integers, or floats of 16 bits or more. */
export function writeHdf5(root: Hdf5Group, fail: Fail): Uint8Array<ArrayBuffer> {
  const writer = new Writer(fail);
  const address = writer.group(root);
  // Version 0 of every part, addresses and lengths of 8 bytes, and the default sizes of B-tree nodes.
  const settings = bytesOf(0, 0, 0, 0, 0, 8, 8, 0, 4, 0, 16, 0, 0, 0, 0, 0);
  const extent: Part[] = [[8, 0], NO_ADDRESS, [8, writer.size], NO_ADDRESS];
  const superblock = writer.record(SIGNATURE, settings, ...extent, [8, 0], [8, address], new Uint8Array(24));
  return concatenate([superblock, ...writer.parts], fail);
}
