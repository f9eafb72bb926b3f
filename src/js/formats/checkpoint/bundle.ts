// TensorFlow's tensor bundle: PREFIX.index and PREFIX.data-00000-of-00001. Field numbers are from tensor_bundle.proto.

import type { DType } from '../../runtime/data-type.js';
import { dtypeInfo } from '../../runtime/dtypes.js';
import { decodeText } from '../../runtime/text.js';
import { allocate, memorySource, readUnsigned } from '../bytes.js';
import { crc32c } from '../crc32.js';
import { type Fail, failIn } from '../failure.js';
import { checkLimit, MOST_FILES } from '../limits.js';
import { dtypeOfEnum } from '../protobuf/enum.js';
import { Message } from '../protobuf/message.js';
import { checkKnownShape, readShape } from '../protobuf/tensor-proto.js';
import { BinaryReader } from '../protobuf/wire.js';
import { describeStandIn } from '../stand-in.js';
import type { TensorDef } from '../tensor-def.js';
import { elementCount } from '../tensor-def.js';
import { masked } from './checksum.js';
import { copyOverlap, parseSlice, resolveSlice, type Slice, sliceKey } from './slices.js';
import type { Row } from './table.js';

const HEADER = { shardCount: 1, bigEndian: 2 };
const ENTRY = { dtype: 1, shape: 2, shard: 3, offset: 4, size: 5, checksum: 6, slices: 7 };
const HIGHEST_RANK = 254;

/** A data file of a checkpoint, with refusals that name it. */
export interface Shard {
  readonly bytes: Uint8Array;
  readonly fail: Fail;
}

/** The lengths as varints, their checksum, and then the strings. The lengths are checksummed as uint32. */
function splitStrings(stored: Uint8Array, count: number, fail: Fail): { strings: Uint8Array[]; crc: number } {
  if (count > stored.length) fail('its strings are damaged');
  const reader = new BinaryReader(stored);
  let lengths: Uint32Array;
  try {
    lengths = Uint32Array.from({ length: count }, () => reader.uint32());
  } catch {
    return fail('its strings are damaged');
  }
  let end = reader.pos + 4;
  const strings = Array.from(lengths, (length) => {
    end += length;
    return stored.subarray(end - length, end);
  });
  if (end !== stored.length) fail('its strings are damaged');
  return { strings, crc: crc32c(stored.subarray(reader.pos), crc32c(new Uint8Array(lengths.buffer))) };
}

function describeEntry(entry: Message, fail: Fail): { dtype: DType; shape: readonly number[] } {
  const shape = checkKnownShape(readShape(entry.message(ENTRY.shape)), fail);
  checkLimit(shape.length, HIGHEST_RANK, 'axes', fail);
  return { dtype: dtypeOfEnum(entry.int(ENTRY.dtype), fail), shape };
}

function storedSlices(entry: Message): Slice[] {
  const readExtent = (extent: Message) => [extent.int(1), Number(extent.integers(2).pop() ?? -1)] as const;
  return entry.messages(ENTRY.slices).map((slice) => slice.messages(1).map(readExtent));
}

/** The index of a checkpoint, which finds its tensors by key. */
export class Bundle {
  readonly #entries = new Map<string, Message>();
  /** The boxes of partitioned variables, by the bytes of their keys, which are not text. */
  readonly #boxes = new Map<string, Message>();
  readonly #fail: Fail;
  /** How each data file's name goes on after the prefix, as `.data-00000-of-00002`. */
  readonly shardSuffixes: string[];

  constructor(rows: readonly Row[], fail: Fail) {
    this.#fail = fail;
    for (const [key, value] of rows) {
      if (key[0] === 0) this.#boxes.set(key.join(), new Message(value, fail));
      else this.#entries.set(decodeText(key), new Message(value, fail));
    }
    const header = this.#entries.get('') ?? fail('the checkpoint index has no header');
    this.#entries.delete('');
    if (header.int(HEADER.bigEndian)) fail('it was written on a big-endian machine, which is not supported');
    const count = header.int(HEADER.shardCount);
    checkLimit(count, MOST_FILES, 'shards', fail);
    const digits = (number: number): string => String(number).padStart(5, '0');
    this.shardSuffixes = Array.from({ length: count }, (_, i) => `.data-${digits(i)}-of-${digits(count)}`);
  }

  get keys(): string[] {
    return [...this.#entries.keys()];
  }

  /** The bytes of all its tensors. */
  get byteLength(): number {
    return this.#allEntries().reduce((sum, entry) => sum + entry.int(ENTRY.size), 0);
  }

  #allEntries(): Message[] {
    return [...this.#entries.values(), ...this.#boxes.values()];
  }

  /** Refuses data files that are too short, or that are something else. */
  checkShards(shards: readonly Shard[]): void {
    const ends = shards.map(() => 0);
    for (const entry of this.#allEntries()) {
      const shard = entry.int(ENTRY.shard);
      if (!(shard in ends)) this.#fail(`the checkpoint index names the shard ${shard}, of ${shards.length}`);
      ends[shard] = Math.max(ends[shard], entry.int(ENTRY.offset) + entry.int(ENTRY.size));
    }
    shards.forEach(({ bytes, fail }, i) => {
      const standIn = bytes.length !== ends[i] && describeStandIn(memorySource(bytes));
      if (standIn) fail(`it is ${standIn}`);
      if (bytes.length < ends[i]) fail(`it is truncated: it has ${bytes.length} bytes of ${ends[i]}`);
    });
  }

  /** The dtype and shape of a tensor, without its data. */
  describe(key: string): { dtype: DType; shape: readonly number[] } {
    return describeEntry(this.#entry(key), failIn(this.#fail, key));
  }

  #entry(key: string): Message {
    return this.#entries.get(key) ?? failIn(this.#fail, key)('the checkpoint does not hold it');
  }

  /** A tensor, with its checksum verified; or the part of it that a restore op's `shape_and_slices` names. */
  read(key: string, shards: readonly Shard[], part = ''): TensorDef {
    const entry = this.#entry(key);
    const slices = storedSlices(entry);
    if (slices.length === 0 && part === '') return this.#readStored(key, entry, shards);

    const fail = failIn(this.#fail, key);
    const { dtype, shape } = describeEntry(entry, fail);
    const width = dtypeInfo(dtype).bytes;
    if (width === 0 || shape.length === 0) fail('only arrays of numbers can be read in slices');
    const whole: Slice = shape.map(() => [0, -1]);
    const slice = resolveSlice(part === '' ? whole : parseSlice(part, fail), shape, fail);
    const sizes = slice.map(([, length]) => length);
    const byteLength = width * elementCount(sizes);
    const available = shards.reduce((sum, { bytes }) => sum + bytes.length, 0);
    if (byteLength > available) fail('its slices do not cover it');
    const target = { slice, data: allocate(byteLength, fail) };
    let copied = 0;
    for (const stored of slices.length > 0 ? slices : [whole]) {
      const box = resolveSlice(stored, shape, fail);
      const overlaps = box.every(([start, length], i) => {
        return Math.max(start, slice[i][0]) < Math.min(start + length, slice[i][0] + slice[i][1]);
      });
      if (!overlaps) continue;
      const boxEntry = stored === whole ? entry : this.#boxes.get(sliceKey(key, stored).join());
      const { data } = this.#readStored(key, boxEntry ?? fail('a slice of it is missing'), shards);
      if (!(data instanceof Uint8Array) || data.length !== width * elementCount(box.map(([, length]) => length))) {
        return fail('a slice of it has the wrong size');
      }
      copied += copyOverlap({ slice: box, data }, target, width);
      if (copied > byteLength) break;
    }
    return copied === byteLength ? { dtype, shape: sizes, data: target.data } : fail('its slices do not cover it');
  }

  #readStored(key: string, entry: Message, shards: readonly Shard[]): TensorDef {
    const shard = shards[entry.int(ENTRY.shard)];
    const fail = failIn(shard.fail, key);
    const { dtype, shape } = describeEntry(entry, fail);
    const [offset, size] = [entry.int(ENTRY.offset), entry.int(ENTRY.size)];
    const stored = shard.bytes.subarray(offset, offset + size);
    const count = elementCount(shape);
    const text = dtype === 'string' ? splitStrings(stored, count, fail) : undefined;
    if (!text && stored.length !== count * dtypeInfo(dtype).bytes) fail(`${size} bytes do not fit its ${dtype} shape`);
    if (masked(text?.crc ?? crc32c(stored)) !== (readUnsigned(entry.fixedStorage(ENTRY.checksum, 4), 0, 4) || 0)) {
      fail('its data is damaged: the CRC32C checksum does not match');
    }
    return { dtype, shape, data: text?.strings ?? stored };
  }
}
