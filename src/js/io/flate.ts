// The part of fflate that is bundled. Load it through compression.ts.
export { deflateSync, inflateSync } from 'fflate';
