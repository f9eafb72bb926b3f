// float16 codes, for engines without Float16Array.

const float = new Float32Array(1);
const word = new Int32Array(float.buffer);

/** The nearest float16, ties to even. @param {number} value a float32 */
export function encodeFloat16(value) {
  float[0] = value;
  const sign = (word[0] >> 16) & 0x8000;
  const size = word[0] & 0x7fffffff;
  if (size >= 0x47800000) return sign | (size > 0x7f800000 ? 0x7e00 : 0x7c00);
  if (size >= 0x38800000) return sign | ((size - 0x38000000 + 0xfff + ((size >> 13) & 1)) >> 13);
  // Beside 0.5, a float32's last place is float16's smallest subnormal.
  float[0] = Math.abs(value) + 0.5;
  return sign | (word[0] - 0x3f000000);
}

/** Widens finite float16 codes, and passes any other array through. @param {ArrayLike<number>} values */
export function widenFloat16(values) {
  if (!(values instanceof Uint16Array)) return values;
  return Float32Array.from(values, (code) => {
    const exponent = (code >> 10) & 31;
    return (code >> 15 ? -1 : 1) * ((code & 1023) + (exponent ? 1024 : 0)) * 2 ** (Math.max(exponent, 1) - 25);
  });
}
