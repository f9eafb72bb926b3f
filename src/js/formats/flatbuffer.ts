// FlatBuffers, read by field number. The `flatbuffers` package checks no offset, and model files are untrusted.
import { decodeText } from '../runtime/text.js';
import type { Fail } from './failure.js';

const OFFSET_BYTES = 4;
/** Tables may share what they point to, so a small file could otherwise be read without end. */
const MOST_READS_OF_EACH_BYTE = 8;
const LEAST_BUDGET = 1 << 20;

const SCALARS = {
  uint8: [1, (view: DataView, at: number) => view.getUint8(at)],
  uint16: [2, (view: DataView, at: number) => view.getUint16(at, true)],
  int32: [4, (view: DataView, at: number) => view.getInt32(at, true)],
  uint32: [4, (view: DataView, at: number) => view.getUint32(at, true)],
  // Inexact past 2^53, which is larger than any file or code.
  int64: [8, (view: DataView, at: number) => Number(view.getBigInt64(at, true))],
  float32: [4, (view: DataView, at: number) => view.getFloat32(at, true)],
} as const;

export type ScalarType = keyof typeof SCALARS;

/** The bytes of a FlatBuffer or a FlexBuffer, every read of which is checked. */
export class CheckedBytes {
  readonly #view: DataView;
  #budget: number;

  constructor(
    readonly bytes: Uint8Array,
    readonly fail: Fail,
  ) {
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#budget = LEAST_BUDGET + MOST_READS_OF_EACH_BYTE * bytes.length;
  }

  /** A view, with no copy. */
  range(start: number, length: number): Uint8Array {
    this.#check(start, length);
    return this.bytes.subarray(start, start + length);
  }

  scalar(type: ScalarType, at: number): number {
    const [width, read] = SCALARS[type];
    this.#check(at, width);
    return read(this.#view, at);
  }

  /** Counts bytes that are turned into objects. */
  spend(bytes: number): void {
    this.#budget -= bytes;
    if (this.#budget < 0)
      this.fail('it is damaged: its tables point to the same bytes over and over', 'LIMIT_EXCEEDED');
  }

  #check(start: number, length: number): void {
    if (start >= 0 && length >= 0 && start + length <= this.bytes.length) return;
    this.fail(`it is truncated or damaged: it points to ${length} bytes at ${start}, but has ${this.bytes.length}`);
  }
}

/** One table. A field that is absent gives its default, or nothing. */
export class Table {
  readonly #file: CheckedBytes;
  readonly #start: number;
  readonly #fields: number;
  readonly #fieldCount: number;

  static root(file: CheckedBytes): Table {
    return new Table(file, file.scalar('uint32', 0));
  }

  private constructor(file: CheckedBytes, start: number) {
    // The list of a table's fields starts with its own size and the table's.
    const list = start - file.scalar('int32', start);
    this.#file = file;
    this.#start = start;
    this.#fields = list + 4;
    this.#fieldCount = (file.scalar('uint16', list) - 4) >> 1;
  }

  has(field: number): boolean {
    return this.#place(field) !== undefined;
  }

  scalar(field: number, type: ScalarType, fallback = 0): number {
    const at = this.#place(field);
    return at === undefined ? fallback : this.#file.scalar(type, at);
  }

  scalars(field: number, type: ScalarType): number[] {
    return this.#items(field, SCALARS[type][0], (at) => this.#file.scalar(type, at));
  }

  /** A view of a vector of bytes. */
  bytes(field: number): Uint8Array {
    return this.#file.range(...this.#vector(field));
  }

  text(field: number): string {
    const bytes = this.bytes(field);
    this.#file.spend(bytes.length);
    return decodeText(bytes);
  }

  table(field: number): Table | undefined {
    const at = this.#place(field);
    return at === undefined ? undefined : new Table(this.#file, this.#follow(at));
  }

  tables(field: number): Table[] {
    return this.#items(field, OFFSET_BYTES, (at) => new Table(this.#file, this.#follow(at)));
  }

  #place(field: number): number | undefined {
    const offset = field < this.#fieldCount ? this.#file.scalar('uint16', this.#fields + 2 * field) : 0;
    return offset === 0 ? undefined : this.#start + offset;
  }

  #follow(at: number): number {
    return at + this.#file.scalar('uint32', at);
  }

  #vector(field: number): [start: number, length: number] {
    const at = this.#place(field);
    if (at === undefined) return [0, 0];
    const vector = this.#follow(at);
    return [vector + OFFSET_BYTES, this.#file.scalar('uint32', vector)];
  }

  #items<T>(field: number, width: number, read: (at: number) => T): T[] {
    const [start, length] = this.#vector(field);
    this.#file.spend(this.#file.range(start, length * width).length);
    const items: T[] = [];
    for (let i = 0; i < length; i++) items.push(read(start + i * width));
    return items;
  }
}
