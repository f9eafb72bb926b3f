import { reserveWords, words } from '../runtime/core/channel.js';
import { core } from '../runtime/core/core.js';

/** The generator polynomials of zip and of Castagnoli, bit-reversed. */
const ZIP_POLYNOMIAL = 0xedb88320;
const CASTAGNOLI_POLYNOMIAL = 0x82f63b78;

let zipTables: Int32Array | undefined;
let castagnoliTables: Int32Array | undefined;

/** Entry `256 k + b` is the remainder of the byte `b` followed by `k` zero bytes. */
function buildTables(polynomial: number): Int32Array {
  const built = new Int32Array(8 * 256);
  for (let i = 0; i < built.length; i++) {
    let remainder = i < 256 ? i : built[i - 256];
    for (let bit = 0; bit < 8; bit++) remainder = (remainder >>> 1) ^ (remainder & 1 ? polynomial : 0);
    built[i] = remainder;
  }
  return built;
}

function foldWord(table: Int32Array, base: number, word: number): number {
  return (
    table[base + 768 + (word & 255)] ^
    table[base + 512 + ((word >>> 8) & 255)] ^
    table[base + 256 + ((word >>> 16) & 255)] ^
    table[base + (word >>> 24)]
  );
}

/** Takes eight bytes a step. */
function checksum(table: Int32Array, bytes: Uint8Array, previous: number): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let crc = ~previous;
  let i = 0;
  for (; i + 8 <= bytes.length; i += 8) {
    crc = foldWord(table, 1024, crc ^ view.getInt32(i, true)) ^ foldWord(table, 0, view.getInt32(i + 4, true));
  }
  for (; i < bytes.length; i++) crc = (crc >>> 8) ^ table[(crc ^ bytes[i]) & 255];
  return ~crc >>> 0;
}

/** The CRC-32 of `bytes`, going on from that of the bytes before them. */
export function crc32(bytes: Uint8Array, previous = 0): number {
  zipTables ??= buildTables(ZIP_POLYNOMIAL);
  return checksum(zipTables, bytes, previous);
}

/** See src/numeric/crc32c.h. */
const BLOCK_BYTES = 16;
const REMAINDER_BYTES = 209 * BLOCK_BYTES;
/** It stays in the level-1 cache. */
const CHUNK_BYTES = 32_768;
const LEAST_FOLDED_BYTES = 8192;

/** Has the core fold whole blocks into a few that have the same CRC-32C. They last until the next call into it. */
function folded(blocks: Uint8Array, previous: number): Uint8Array {
  const { buffer, byteOffset } = words();
  const chunk = new Uint8Array(buffer, byteOffset, CHUNK_BYTES);
  for (let at = 0, kept = 0; at < blocks.length; kept = REMAINDER_BYTES) {
    const part = blocks.subarray(at, at + CHUNK_BYTES - kept);
    chunk.set(part, kept);
    // A CRC's state is added to the first four bytes.
    if (at === 0) new Int32Array(buffer, byteOffset, 1)[0] ^= ~previous;
    const end = kept + part.length;
    core.foldCrc32c(byteOffset, end / BLOCK_BYTES);
    chunk.copyWithin(0, end - REMAINDER_BYTES, end);
    at += part.length;
  }
  return chunk.subarray(0, REMAINDER_BYTES);
}

/** As {@link crc32}, but the CRC-32C of TensorFlow's checkpoints. */
export function crc32c(bytes: Uint8Array, previous = 0): number {
  castagnoliTables ??= buildTables(CASTAGNOLI_POLYNOMIAL);
  if (bytes.length < LEAST_FOLDED_BYTES || !reserveWords(CHUNK_BYTES / 8))
    return checksum(castagnoliTables, bytes, previous);
  const whole = bytes.length - (bytes.length % BLOCK_BYTES);
  const crc = checksum(castagnoliTables, folded(bytes.subarray(0, whole), previous), ~0);
  return checksum(castagnoliTables, bytes.subarray(whole), crc);
}
