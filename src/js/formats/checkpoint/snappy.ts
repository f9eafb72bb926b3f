// Snappy, which few checkpoints use, so this file is loaded only for those.
import { uncompress } from 'snappyjs';
import { readUnsigned } from '../bytes.js';
import { BinaryReader } from '../protobuf/wire.js';

/** A literal's tag holds lengths up to this; past it, it says how many bytes of length follow. */
const LONGEST_SHORT_LITERAL = 60;
/** The bytes of a copy's distance, by the kind of its tag. */
const DISTANCE_BYTES = [0, 1, 2, 4];

/** Whether the tags end where the block does. The library reads a literal of 2 GiB as a step backwards, and hangs. */
function hasSoundTags(block: Uint8Array): boolean {
  const reader = new BinaryReader(block);
  reader.uint32();
  let at = reader.pos;
  while (at < block.length) {
    const [kind, short] = [block[at] & 3, (block[at++] >> 2) + 1];
    const extra = short - LONGEST_SHORT_LITERAL;
    at += kind > 0 ? DISTANCE_BYTES[kind] : extra > 0 ? extra + readUnsigned(block, at, extra) + 1 : short;
  }
  return at === block.length;
}

/** Gives undefined, or throws, if the block is damaged. Snappy's best case is 64 bytes from 3. */
export function expandSnappy(block: Uint8Array): Uint8Array | undefined {
  return hasSoundTags(block) ? uncompress(new Uint8Array(block), 22 * block.length) : undefined;
}
