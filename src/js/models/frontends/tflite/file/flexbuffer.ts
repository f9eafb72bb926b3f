// The FlexBuffers that hold the options of custom ops: a map of numbers, or a vector of strings.
import { readUnsigned } from '../../../../formats/bytes.js';
import type { Fail } from '../../../../formats/failure.js';
import { CheckedBytes } from '../../../../formats/flatbuffer.js';
import { decodeText } from '../../../../runtime/text.js';

const TYPES = { int: 1, uint: 2, float: 3, string: 5, map: 9, vector: 10, bool: 26 } as const;

/** A value, in a slot of `width` bytes. What it points to has slots of `innerWidth`. */
class Slot {
  readonly type: number;
  readonly innerWidth: number;

  constructor(
    readonly file: CheckedBytes,
    readonly at: number,
    readonly width: number,
    packedType: number,
  ) {
    this.type = packedType >> 2;
    this.innerWidth = 1 << (packedType & 3);
  }

  static root(bytes: Uint8Array, fail: Fail): Slot {
    const file = new CheckedBytes(bytes, fail);
    const [packedType, width] = file.range(bytes.length - 2, 2);
    return new Slot(file, bytes.length - 2 - width, width, packedType);
  }

  unsignedAt(at: number, width = this.innerWidth): number {
    return readUnsigned(this.file.range(at, width), 0, width);
  }

  get target(): number {
    return this.at - this.unsignedAt(this.at, this.width);
  }

  length(type: keyof typeof TYPES): number {
    if (this.type !== TYPES[type]) this.file.fail(`its options are damaged: a ${type} is missing`);
    return this.unsignedAt(this.target - this.innerWidth);
  }

  items(type: 'map' | 'vector'): Slot[] {
    const length = this.length(type);
    const types = this.file.range(this.target + length * this.innerWidth, length);
    return Array.from(
      types,
      (packed, i) => new Slot(this.file, this.target + i * this.innerWidth, this.innerWidth, packed),
    );
  }

  /** NaN for anything but a number or a bool. */
  number(): number {
    const bytes = this.file.range(this.at, this.width);
    const view = new DataView(bytes.buffer, bytes.byteOffset);
    if (this.type === TYPES.float && this.width === 4) return view.getFloat32(0, true);
    if (this.type === TYPES.float && this.width === 8) return view.getFloat64(0, true);
    const unsigned = readUnsigned(bytes, 0, this.width);
    if (this.type === TYPES.int) return unsigned >= 256 ** this.width / 2 ? unsigned - 256 ** this.width : unsigned;
    return this.type === TYPES.uint || this.type === TYPES.bool ? unsigned : Number.NaN;
  }
}

export function readFlexStrings(bytes: Uint8Array, fail: Fail): Uint8Array[] {
  return Slot.root(bytes, fail)
    .items('vector')
    .map((item) => item.file.range(item.target, item.length('string')));
}

const LONGEST_KEY = 256;

export function readFlexNumbers(bytes: Uint8Array, fail: Fail): Map<string, number> {
  const map = Slot.root(bytes, fail);
  // Before a map's length come the offset of its keys and their width.
  const keysAt = map.target - 3 * map.innerWidth;
  const [keys, width] = [keysAt - map.unsignedAt(keysAt), map.unsignedAt(keysAt + map.innerWidth)];
  return new Map(
    map.items('map').map((item, i) => {
      const start = new Slot(map.file, keys + i * width, Math.min(width, 8), 0).target;
      const text = map.file.range(start, Math.min(LONGEST_KEY, bytes.length - start));
      return [decodeText(text.subarray(0, text.indexOf(0))), item.number()];
    }),
  );
}
