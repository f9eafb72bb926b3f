import { decodeText } from '../../runtime/text.js';
import { readUnsigned } from '../bytes.js';
import type { Fail } from '../failure.js';
import { checkLimit, MOST_EXPANDED_BYTES } from '../limits.js';

/** Reads fields in order from a part of a file, and refuses to leave that part. */
export class Cursor {
  at = 0;

  constructor(
    readonly bytes: Uint8Array,
    readonly file: FileSpace,
  ) {}

  get left(): number {
    return this.bytes.length - this.at;
  }

  take(length: number): Uint8Array {
    if (!(length >= 0 && length <= this.left)) this.file.damaged('a record runs past its end');
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  skip(length: number): this {
    this.take(length);
    return this;
  }

  /** The next `length` bytes as a part of their own. */
  part(length: number): Cursor {
    return new Cursor(this.take(length), this.file);
  }

  unsigned(width: number): number {
    return readUnsigned(this.take(width), 0, width);
  }

  /** An address, or undefined for the one that stands for none. */
  address(): number | undefined {
    const bytes = this.take(this.file.addressWidth);
    return bytes.every((byte) => byte === 0xff) ? undefined : readUnsigned(bytes, 0, bytes.length);
  }

  length(): number {
    return this.unsigned(this.file.lengthWidth);
  }

  /** Passes the four letters that start a structure. */
  expect(signature: string): this {
    return decodeText(this.take(4)) === signature ? this : this.file.damaged(`a ${signature} record is missing`);
  }
}

export const upToNul = (bytes: Uint8Array): Uint8Array =>
  bytes.includes(0) ? bytes.subarray(0, bytes.indexOf(0)) : bytes;

/** No record is smaller, so a walk that passes more of them than the file could hold is going in circles. */
const SMALLEST_RECORD = 4;

/** The bytes of an HDF5 file, with the bounds on what reading it may cost. */
export class FileSpace {
  addressWidth = 8;
  lengthWidth = 8;
  #records = 0;
  #bytesGiven = 0;

  constructor(
    readonly bytes: Uint8Array,
    readonly fail: Fail,
  ) {}

  damaged(problem: string): never {
    return this.fail(`its HDF5 is truncated or damaged: ${problem}`);
  }

  unsupported(feature: string): never {
    return this.fail(`its HDF5 uses ${feature}, which Keras never writes; save the model again with Keras`);
  }

  /** The structure at an address, which runs to the end of the file unless a length is given. */
  at(address: number | undefined, length?: number): Cursor {
    if (address === undefined || address + (length ?? 1) > this.bytes.length) {
      this.damaged(`it points past its ${this.bytes.length} bytes`);
    }
    this.countRecord();
    return new Cursor(this.bytes.subarray(address, length === undefined ? undefined : address + length), this);
  }

  countRecord(): void {
    if (++this.#records * SMALLEST_RECORD > this.bytes.length) this.damaged('its records form a cycle');
  }

  /** Counts values and names that are handed out, since records may share or compress their bytes. */
  countBytes(length: number): void {
    this.#bytesGiven += length;
    checkLimit(this.#bytesGiven, this.bytes.length + MOST_EXPANDED_BYTES, 'bytes, once expanded,', this.fail);
  }
}
