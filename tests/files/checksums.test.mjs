import { expect, test } from 'vitest';
import { crc32c } from '../../dist/modules/formats/crc32.js';

function bitByBit(bytes, previous = 0) {
  let crc = ~previous;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0x82f63b78 : 0);
  }
  return ~crc >>> 0;
}

test('CRC-32C is right at every length around those where the core takes over, and starts a new chunk', () => {
  expect(crc32c(Buffer.from('123456789'))).toBe(0xe3069283);
  const noise = Uint8Array.from({ length: 200_000 }, (_, i) => Math.imul(i * i + 1, 0x9e3779b1) >>> 24);
  for (const middle of [17, 8192, 32_768, 62_192, 199_900]) {
    for (let length = middle - 17; length <= middle + 17; length++) {
      const bytes = noise.subarray(3, 3 + length);
      expect(crc32c(bytes, length)).toBe(bitByBit(bytes, length));
    }
  }
});
