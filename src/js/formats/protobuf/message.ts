import { decodeText } from '../../runtime/text.js';
import { concatenate } from '../bytes.js';
import type { Fail } from '../failure.js';
import { checkLimit, MOST_FIELDS } from '../limits.js';
import { BinaryReader } from './wire.js';

// Protobuf's wire types.
const VARINT = 0;
const FIXED64 = 1;
const DELIMITED = 2;
const FIXED32 = 5;

const DAMAGED = 'it is truncated or damaged: its protobuf encoding is broken';

/**
 * A protobuf message, read by field number. Only its own level is scanned, so what is never asked for costs nothing and
 * deep nesting needs no stack. A field of an unexpected wire type counts as absent.
 */
export class Message {
  readonly #bytes: Uint8Array;
  readonly #reader: BinaryReader;
  /** For each field in turn: its tag, and where its value starts and ends. */
  readonly #fields: number[] = [];
  readonly fail: Fail;

  constructor(bytes: Uint8Array, fail: Fail, reader = new BinaryReader(bytes), start = 0, end = bytes.length) {
    this.#bytes = bytes;
    this.#reader = reader;
    this.fail = fail;
    reader.pos = start;
    try {
      while (reader.pos < end && this.#fields.length <= 3 * MOST_FIELDS) this.#scanField();
    } catch {
      fail(DAMAGED);
    }
    checkLimit(this.#fields.length / 3, MOST_FIELDS, 'fields in a message', fail);
    if (reader.pos !== end) fail(DAMAGED);
  }

  #scanField(): void {
    const reader = this.#reader;
    const tag = reader.uint32();
    const type = tag & 7;
    const length = type === DELIMITED ? reader.uint32() : type === FIXED32 ? 4 : type === FIXED64 ? 8 : 0;
    const start = reader.pos;
    if (tag < 8 || (type > DELIMITED && type !== FIXED32)) throw new RangeError();
    if (type === VARINT) reader.bool();
    reader.pos += length;
    this.#fields.push(tag, start, reader.pos);
  }

  /** `read` of each value of a field that has one of two wire types. */
  #each<T>(field: number, read: (start: number, end: number) => T, type = DELIMITED, otherType = type): T[] {
    const fields = this.#fields;
    const values: T[] = [];
    for (let i = 0; i < fields.length; i += 3) {
      const tag = fields[i] - 8 * field;
      if (tag === type || tag === otherType) values.push(read(fields[i + 1], fields[i + 2]));
    }
    return values;
  }

  /** Where the start and end of a field's last value are in the list of fields, or else 0. */
  #last(field: number, type = DELIMITED): number {
    let i = this.#fields.length - 3;
    while (i >= 0 && this.#fields[i] !== 8 * field + type) i -= 3;
    return i < 0 ? 0 : i + 1;
  }

  /** The number of the last field, which is the one that is set of a `oneof`. */
  get lastField(): number {
    return (this.#fields.at(-3) ?? 0) >>> 3;
  }

  count(field: number): number {
    return this.#each(field, () => 0).length;
  }

  messages(field: number): Message[] {
    return this.#each(field, (start, end) => this.#part(start, end));
  }

  /** An absent message is an empty one. */
  message(field: number): Message {
    const at = this.#last(field);
    return at ? this.#part(this.#fields[at], this.#fields[at + 1]) : this.#part(0, 0);
  }

  #part(start: number, end: number): Message {
    return new Message(this.#bytes, this.fail, this.#reader, start, end);
  }

  /** A map with string keys. `read` takes an entry, whose value is its field 2. */
  map<T>(field: number, read: (entry: Message) => T): Map<string, T> {
    return new Map(this.messages(field).map((entry) => [entry.text(1), read(entry)]));
  }

  byteStrings(field: number): Uint8Array[] {
    return this.#each(field, (start, end) => this.#bytes.subarray(start, end));
  }

  bytes(field: number): Uint8Array {
    const at = this.#last(field);
    return at ? this.#bytes.subarray(this.#fields[at], this.#fields[at + 1]) : new Uint8Array();
  }

  texts(field: number): string[] {
    return this.#each(field, (start, end) => decodeText(this.#bytes.subarray(start, end)));
  }

  text(field: number): string {
    return decodeText(this.bytes(field));
  }

  /** Visits the integers of a field, packed or not. */
  #eachVarint(field: number, visit: (value: bigint) => void): void {
    const reader = this.#reader;
    const visitRange = (start: number, end: number): void => {
      for (reader.pos = start; reader.pos < end; ) visit(BigInt(reader.int64()));
    };
    try {
      this.#each(field, visitRange, VARINT, DELIMITED);
    } catch {
      this.fail(DAMAGED);
    }
  }

  /** BigInts only beyond 2^53. */
  integers(field: number): (number | bigint)[] {
    const values: (number | bigint)[] = [];
    this.#eachVarint(field, (value) => {
      if (values.length <= MOST_FIELDS) values.push(Number.isSafeInteger(Number(value)) ? Number(value) : value);
    });
    checkLimit(values.length, MOST_FIELDS, 'fields in a message', this.fail);
    return values;
  }

  int(field: number): number {
    const at = this.#last(field, VARINT);
    if (!at) return 0;
    const start = this.#fields[at];
    this.#reader.pos = start;
    // Nearly all take one byte, and are spared a BigInt.
    return this.#fields[at + 1] === start + 1 ? this.#bytes[start] : Number(this.#reader.int64());
  }

  /** The integers of a field as little-endian storage, each cut to `width` bytes. */
  integerStorage(field: number, width: number): Uint8Array {
    let count = 0;
    this.#eachVarint(field, () => count++);
    // Each is written whole, and its excess is overwritten by the next.
    const view = new DataView(new ArrayBuffer(count * width + 8));
    let at = 0;
    this.#eachVarint(field, (value) => view.setBigInt64(width * at++, value, true));
    return new Uint8Array(view.buffer, 0, count * width);
  }

  /** The storage of a field of 4-byte or 8-byte values, packed or not. */
  fixedStorage(field: number, width: number): Uint8Array {
    const type = width === 4 ? FIXED32 : FIXED64;
    const parts = this.#each(field, (start, end) => this.#bytes.subarray(start, end), type, DELIMITED);
    const storage = concatenate(parts, this.fail);
    return storage.length % width === 0 ? storage : this.fail(DAMAGED);
  }

  floats(field: number): number[] {
    const values = new Float32Array(this.fixedStorage(field, 4).buffer);
    checkLimit(values.length, MOST_FIELDS, 'fields in a message', this.fail);
    return [...values];
  }
}
