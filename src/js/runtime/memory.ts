import { residentTensors } from './core/cells.js';
import { core } from './core/core.js';

/** What {@link memory} gives. */
export interface MemoryInfo {
  /** The tensors whose values are in the wasm heap. Those that were moved out of it are not counted. */
  numTensors: number;
  /** The bytes of all values in the heap, those of graphs and sessions included. Views count once. */
  numBytes: number;
  /** The most that `numBytes` has been since {@link resetPeakMemory}, during ops too. */
  peakBytes: number;
  /** The size that the heap has grown to, with its bookkeeping and its free space. It never shrinks. */
  heapBytes: number;
}

/** What the wasm heap holds. */
export function memory(): MemoryInfo {
  return {
    numTensors: residentTensors(),
    numBytes: core.liveBytes(),
    peakBytes: core.peakBytes(),
    heapBytes: core.HEAPU8.length,
  };
}

/** Starts `memory().peakBytes` again from the present use. */
export function resetPeakMemory(): void {
  core.resetPeakBytes();
}
