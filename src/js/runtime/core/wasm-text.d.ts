/** The core's wasm as text, which scripts/lib/wasm-text.mjs makes. */
declare module '#binary' {
  const wasmText: {
    /** The lengths of what is before the code, of the code, and of the rest. */
    readonly parts: readonly number[];
    /** For each state. */
    readonly streamOf: readonly number[];
    /** A letter for each state and byte, where A is state 0. */
    readonly next: string;
    /** 256 bytes for each stream. */
    readonly byRank: readonly number[];
    /** Where each stream starts in the text. */
    readonly starts: readonly number[];
    readonly text: string;
  };
  export default wasmText;
}
