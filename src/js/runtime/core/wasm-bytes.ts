import wasmText from '#binary';

const ZERO = 35;
const SINGLES = 88;

/** Undoes `wasmAsText` of scripts/lib/wasm-text.mjs. */
export function wasmBytes(): Uint8Array<ArrayBuffer> {
  const { text, next, parts } = wasmText;
  const [before, code, after] = parts;
  const bytes = new Uint8Array(before + code + after);
  const [streamOf, byRank] = [Uint8Array.from(wasmText.streamOf), Uint8Array.from(wasmText.byRank)];
  const cursors = Int32Array.from(wasmText.starts);
  for (let i = 0, state = 0; i < bytes.length; i++) {
    if (i === before) state = 1;
    if (i === before + code) state = 0;
    const stream = streamOf[state];
    let at = cursors[stream];
    const digit = text.charCodeAt(at++) - ZERO;
    const byte =
      digit < SINGLES ? byRank[stream * SINGLES + digit] : (digit - SINGLES) * 64 + text.charCodeAt(at++) - ZERO;
    cursors[stream] = at;
    bytes[i] = byte;
    state = next.charCodeAt((state << 8) | byte) - 65;
  }
  return bytes;
}
