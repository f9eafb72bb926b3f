// Writes a wasm module as ASCII, which src/js/runtime/core/wasm-bytes.ts reads. Base64 would gzip a third larger.

/** Digits start at `#`. The first 88 stand alone, and the 3 after those start a pair. */
const [ZERO, SINGLES, BASE] = [35, 88, 64];

/** Each byte is written as its rank, so that the commonest take one digit. @param {Uint8Array} bytes */
export function wasmAsText(bytes) {
  const counts = new Array(256).fill(0);
  for (const byte of bytes) counts[byte]++;
  const byRank = [...counts.keys()].sort((a, b) => counts[b] - counts[a]);
  const spellings = counts.map((_, byte) => {
    const rank = byRank.indexOf(byte);
    const digits = rank < SINGLES ? [rank] : [SINGLES + Math.floor((rank - SINGLES) / BASE), (rank - SINGLES) % BASE];
    return String.fromCharCode(...digits.map((digit) => ZERO + digit));
  });
  return { length: bytes.length, byRank, text: Array.from(bytes, (byte) => spellings[byte]).join('') };
}
