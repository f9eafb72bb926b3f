/** The core's wasm, which the bundler writes as text. */
declare module '#binary' {
  const wasmText: import('./wasm-bytes.js').WasmText;
  export default wasmText;
}
