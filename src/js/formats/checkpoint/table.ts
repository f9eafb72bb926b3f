// LevelDB's sorted table, in which a checkpoint keeps its index.

import { TensorcastError } from '../../runtime/errors.js';
import { type ByteSource, concatenate, memorySource, readUnsigned } from '../bytes.js';
import { crc32c } from '../crc32.js';
import type { Fail } from '../failure.js';
import { diagnose } from '../identify.js';
import { checkLimit, MOST_NODES } from '../limits.js';
import { BinaryReader } from '../protobuf/wire.js';
import { isSortedTable } from '../recognize.js';
import { masked } from './checksum.js';

export type Row = readonly [key: Uint8Array, value: Uint8Array];

const FOOTER_BYTES = 48;
/** After each block: its compression, and a checksum of both. */
const TRAILER_BYTES = 5;
const SNAPPY = 1;
const LONGEST_KEY = 4096;
const DAMAGED = 'the checkpoint index is damaged';

/** The rows of a block. Each key shares a prefix with the one before it. */
async function readBlock(file: ByteSource, start: number, size: number, fail: Fail): Promise<Row[]> {
  const stored = file.read(start, size + TRAILER_BYTES);
  if (masked(crc32c(stored.subarray(0, size + 1))) !== readUnsigned(stored, size + 1, 4)) {
    fail(`${DAMAGED}: a CRC32C checksum does not match`);
  }
  if (stored[size] > SNAPPY) fail(DAMAGED);
  const contents = stored.subarray(0, size);
  const block =
    stored[size] === SNAPPY ? ((await import('./snappy.js')).expandSnappy(contents) ?? fail(DAMAGED)) : contents;
  const restarts = readUnsigned(block, block.length - 4, 4);
  const end = block.length - 4 * (restarts + 1);
  const reader = new BinaryReader(block);
  const rows: Row[] = [];
  let key: Uint8Array = new Uint8Array();
  while (reader.pos < end) {
    const [shared, added, valueLength] = [reader.uint32(), reader.uint32(), reader.uint32()];
    const valueStart = reader.pos + added;
    if (shared > key.length || shared + added > LONGEST_KEY) fail(DAMAGED);
    key = concatenate([key.subarray(0, shared), block.subarray(reader.pos, valueStart)], fail);
    reader.pos = valueStart + valueLength;
    checkLimit(rows.push([key, block.subarray(valueStart, reader.pos)]), MOST_NODES, 'tensors', fail);
  }
  return reader.pos === end ? rows : fail(DAMAGED);
}

async function readRows(file: ByteSource, fail: Fail): Promise<Row[]> {
  const footer = new BinaryReader(file.read(file.size - FOOTER_BYTES, FOOTER_BYTES));
  const [, , indexStart, indexSize] = [footer.uint32(), footer.uint32(), footer.uint32(), footer.uint32()];
  const rows: Row[] = [];
  let end = 0;
  for (const [, handle] of await readBlock(file, indexStart, indexSize, fail)) {
    const reader = new BinaryReader(handle);
    const [start, size] = [reader.uint32(), reader.uint32()];
    // Blocks that overlap would let a small file stand for a huge one.
    if (start < end) fail(DAMAGED);
    end = start + size + TRAILER_BYTES;
    for (const row of await readBlock(file, start, size, fail)) checkLimit(rows.push(row), MOST_NODES, 'tensors', fail);
  }
  return rows;
}

/** Every row of a table, with each block's checksum verified. */
export async function readTable(bytes: Uint8Array, fail: Fail): Promise<Row[]> {
  const file = memorySource(bytes);
  if (bytes.length < FOOTER_BYTES || !isSortedTable(file)) {
    fail(`not a checkpoint index: it is ${diagnose(file).replace('damaged at the start', 'truncated')}`);
  }
  try {
    return await readRows(file, fail);
  } catch (error) {
    if (error instanceof TensorcastError) throw error;
    return fail(DAMAGED);
  }
}
