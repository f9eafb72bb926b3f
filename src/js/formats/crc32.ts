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

/** As {@link crc32}, but the CRC-32C of TensorFlow's checkpoints. */
export function crc32c(bytes: Uint8Array, previous = 0): number {
  castagnoliTables ??= buildTables(CASTAGNOLI_POLYNOMIAL);
  return checksum(castagnoliTables, bytes, previous);
}
