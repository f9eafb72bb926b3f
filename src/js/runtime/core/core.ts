import wasmText from '#binary';
import createCore, { type MainModule } from '#core';
import { refuse } from '../errors.js';
import { wasmBytes } from './wasm-bytes.js';

export { wasmText };

type Core = Omit<MainModule, 'HEAPU8'> & { HEAPU8: Uint8Array };

/** A module whose only content is the type of a function that takes a v128. */
const SIMD_PROBE = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 1, 123, 0];

function load(): Core {
  const unsupported = (problem: string): never => refuse('UNSUPPORTED_ENGINE', 'tensorcast', problem);
  if (typeof WebAssembly !== 'object' || !WebAssembly.validate(Uint8Array.from(SIMD_PROBE))) {
    unsupported(
      'this engine lacks WebAssembly SIMD; use Node 20, Chrome 115, Firefox 100, Safari 16.4 or later, on a processor ' +
        'with SSE4.1 or NEON',
    );
  }
  const wasmBinary = wasmBytes(wasmText);
  // The factory has filled in its argument by the time that it returns, unless it failed.
  const module = { wasmBinary, locateFile: (name: string): string => name };
  try {
    // From Emscripten 4.0.12 a failure only rejects a promise, too late to be reported. Compiling again shows it.
    Promise.resolve(createCore(module)).catch(() => {});
    if ('textAddress' in module) return module as unknown as Core;
    new WebAssembly.Module(wasmBinary);
  } catch (error) {
    const isPolicy = /content.security|csp|unsafe-eval/i.test(String(error));
    const advice = isPolicy ? " (the Content-Security-Policy must allow 'wasm-unsafe-eval')" : '';
    unsupported(`WebAssembly did not start${advice}: ${error}`);
  }
  return unsupported('WebAssembly compiled but did not start; the engine may be short of memory');
}

/** The C++ core's Embind functions and its heap. Growth detaches views of the heap, so none may be kept. */
export const core: Core = load();
