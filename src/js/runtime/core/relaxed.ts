// The second module, whose kernels use relaxed SIMD. See src/kernels/relaxed/relaxed.h.
import relaxedText from '#relaxed';
import { setText } from './channel.js';
import { core } from './core.js';
import { wasmBytes } from './wasm-bytes.js';

/** The module, and the position in the core's table for each of its exports. */
export interface RelaxedKernels {
  readonly module: WebAssembly.Module;
  readonly slots: readonly (readonly [name: string, slot: number])[];
}

let installed: RelaxedKernels | null | undefined;

function install(): RelaxedKernels | null {
  const binary = wasmBytes(relaxedText);
  if (!WebAssembly.validate(binary)) return null;
  const module = new WebAssembly.Module(binary);
  const { exports } = new WebAssembly.Instance(module, { env: { memory: core.wasmMemory } });
  const slots = Object.keys(exports).flatMap((name) => {
    setText(name);
    const slot = core.relaxedSlot();
    return slot === 0 ? [] : [[name, slot] as const];
  });
  for (const [name, slot] of slots) core.wasmTable.set(slot, exports[name]);
  return { module, slots };
}

/** Puts the relaxed kernels in the core's table, once. Gives null where the engine lacks relaxed SIMD. */
export function installRelaxedKernels(): RelaxedKernels | null {
  if (installed === undefined) installed = install();
  return installed;
}
