// In the worker this stands for the core's wasm, which the page has downloaded already and sends.
export default (globalThis as { tensorcastWasm?: unknown }).tensorcastWasm;
