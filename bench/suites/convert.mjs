import { benchmarkConversion } from '../convert.mjs';

/** @type {import('../lib/suite.js').Suite} */
export async function run({ sizes }) {
  return { details: await benchmarkConversion(sizes && sizes[0] * Float32Array.BYTES_PER_ELEMENT) };
}
