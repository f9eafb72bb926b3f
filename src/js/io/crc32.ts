/** Zip's generator polynomial, bit-reversed. */
const POLYNOMIAL = 0xedb88320;

let tables: Int32Array | undefined;

/** Entry `256 k + b` is the remainder of the byte `b` followed by `k` zero bytes. */
function buildTables(): Int32Array {
  const built = new Int32Array(8 * 256);
  for (let i = 0; i < built.length; i++) {
    let remainder = i < 256 ? i : built[i - 256];
    for (let bit = 0; bit < 8; bit++) remainder = (remainder >>> 1) ^ (remainder & 1 ? POLYNOMIAL : 0);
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

/** The CRC-32 of `bytes`, going on from that of the bytes before them. It takes eight bytes a step. */
export function crc32(bytes: Uint8Array, previous = 0): number {
  tables ??= buildTables();
  const table = tables;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let crc = ~previous;
  let i = 0;
  for (; i + 8 <= bytes.length; i += 8) {
    crc = foldWord(table, 1024, crc ^ view.getInt32(i, true)) ^ foldWord(table, 0, view.getInt32(i + 4, true));
  }
  for (; i < bytes.length; i++) crc = (crc >>> 8) ^ table[(crc ^ bytes[i]) & 255];
  return ~crc >>> 0;
}
