import wasmText from '#binary';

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
    let rank = text.charCodeAt(at++) - 35;
    if (rank >= 90) rank = 90 + (rank - 90) * 92 + text.charCodeAt(at++) - 35;
    cursors[stream] = at;
    const byte = byRank[(stream << 8) | rank];
    bytes[i] = byte;
    state = next.charCodeAt((state << 8) | byte) - 65;
  }
  return bytes;
}
