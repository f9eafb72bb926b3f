/** A wasm module as scripts/lib/wasm-text.mjs writes it. */
export interface WasmText {
  readonly length: number;
  /** The bytes, commonest first. */
  readonly byRank: readonly number[];
  /** The rank of each byte, in one digit or two. */
  readonly text: string;
}

const ZERO = 35;
const SINGLES = 88;
const BASE = 64;

export function wasmBytes({ length, byRank, text }: WasmText): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(length);
  for (let i = 0, at = 0; i < length; i++) {
    const digit = text.charCodeAt(at++) - ZERO;
    bytes[i] = byRank[digit < SINGLES ? digit : SINGLES + (digit - SINGLES) * BASE + text.charCodeAt(at++) - ZERO];
  }
  return bytes;
}
