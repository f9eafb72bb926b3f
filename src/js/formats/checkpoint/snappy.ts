// Snappy's decoder. The one on npm is CommonJS, which would cost every bundle a shim and its users a warning.

import { readUnsigned } from '../bytes.js';
import { BinaryReader } from '../protobuf/wire.js';

/** Its best case is 64 bytes from 3. */
const BEST_RATIO = 22;
/** A literal's tag holds lengths up to this; past it, it says how many bytes of length follow. */
const LONGEST_SHORT_LITERAL = 60;

/** A block is its full length, and then literals and copies of earlier output. Gives undefined if it is damaged. */
export function expandSnappy(block: Uint8Array): Uint8Array | undefined {
  const reader = new BinaryReader(block);
  const size = reader.uint32();
  if (size > BEST_RATIO * block.length) return undefined;
  const output = new Uint8Array(size);
  let [at, end] = [reader.pos, 0];
  const take = (width: number): number => {
    at += width;
    return readUnsigned(block, at - width, width);
  };
  while (at < block.length) {
    const tag = take(1);
    const [kind, short] = [tag & 3, (tag >> 2) + 1];
    const isLong = kind === 0 && short > LONGEST_SHORT_LITERAL;
    const length = isLong ? take(short - LONGEST_SHORT_LITERAL) + 1 : kind === 1 ? ((tag >> 2) & 7) + 4 : short;
    const distance = kind === 1 ? (tag >> 5) * 256 + take(1) : kind === 0 ? 0 : take(2 * kind - 2);
    // Negated, since a field past the end of the block reads as NaN.
    if (!(end + length <= size && (kind === 0 || (distance > 0 && distance <= end)))) return undefined;
    // A copy may overlap what it writes.
    for (let i = 0; i < length; i++, end++) output[end] = kind === 0 ? block[at++] : output[end - distance];
  }
  return at === block.length && end === size ? output : undefined;
}
