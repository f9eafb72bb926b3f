// Loaded first, this makes the engine refuse every module with the SIMD prefix byte, as one without SIMD would.
const { CompileError, Module, validate } = WebAssembly;
const hasSimd = (bytes) => new Uint8Array(bytes).includes(0xfd);

WebAssembly.validate = (bytes) => !hasSimd(bytes) && validate(bytes);
WebAssembly.Module = new Proxy(Module, {
  construct(target, [bytes]) {
    if (hasSimd(bytes)) throw new CompileError('invalid opcode 0xfd');
    return new target(bytes);
  },
});
