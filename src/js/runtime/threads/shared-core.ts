// Takes the place of the core's factory in tensorcast/threads, and gives it a memory that workers can share.
import createCore from '#threaded-core';

/** In pages of 64 KiB. The first covers the link's INITIAL_MEMORY. */
const INITIAL_PAGES = 64;
const MOST_PAGES = 65536;

/** A shared memory reserves its maximum at once, which phones may refuse. */
function sharedMemory(maximum: number): WebAssembly.Memory {
  try {
    return new WebAssembly.Memory({ initial: INITIAL_PAGES, maximum, shared: true });
  } catch (error) {
    if (maximum <= INITIAL_PAGES) throw error;
    return sharedMemory(maximum / 2);
  }
}

export default function createSharedCore(module: object): unknown {
  return createCore(Object.assign(module, { wasmMemory: sharedMemory(MOST_PAGES) }));
}
