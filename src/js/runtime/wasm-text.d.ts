/** The core's wasm as text, which scripts/lib/bundle.mjs makes. */
declare module '#binary' {
  const wasmText: { readonly length: number; readonly byRank: readonly number[]; readonly text: string };
  export default wasmText;
}
