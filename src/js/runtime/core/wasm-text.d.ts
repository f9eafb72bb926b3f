/** The core's wasm, which the bundler writes as text. */
declare module '#binary' {
  const wasmText: import('./wasm-bytes.js').WasmText;
  export default wasmText;
}

/** That of the relaxed kernels, linked for the same kind of memory as the core. */
declare module '#relaxed' {
  const wasmText: import('./wasm-bytes.js').WasmText;
  export default wasmText;
}
