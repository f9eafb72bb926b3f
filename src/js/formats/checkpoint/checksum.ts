/** LevelDB and TensorFlow store a CRC rotated and offset, since the CRC of bytes that hold their own CRC is weak. */
export function masked(crc: number): number {
  return (((crc >>> 15) | (crc << 17)) + 0xa282ead8) >>> 0;
}
