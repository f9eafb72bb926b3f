// Loaded first, this makes the engine refuse every module with a SIMD opcode or type, as one without SIMD would.
const { CompileError, Module, validate } = WebAssembly;
const [SIMD_PREFIX, V128] = [0xfd, 0x7b];
const hasSimd = (bytes) => new Uint8Array(bytes).some((byte) => byte === SIMD_PREFIX || byte === V128);

WebAssembly.validate = (bytes) => !hasSimd(bytes) && validate(bytes);
WebAssembly.Module = new Proxy(Module, {
  construct(target, [bytes]) {
    if (hasSimd(bytes)) throw new CompileError('invalid opcode 0xfd');
    return new target(bytes);
  },
});
