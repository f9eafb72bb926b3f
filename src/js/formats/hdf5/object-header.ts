// Every group and dataset is a list of typed messages.
import type { Cursor, FileSpace } from './cursor.js';
import { MESSAGE } from './format.js';

/** The bodies of an object's messages, by type. */
export type Messages = ReadonlyMap<number, readonly Uint8Array[]>;

const IS_SHARED = 0x02;
const TRACKS_ORDER = 0x04;
const HAS_STORAGE_LIMITS = 0x10;
const HAS_TIMES = 0x20;
const CHECKSUM_BYTES = 4;

interface Framing {
  readonly first: Cursor;
  readonly typeWidth: number;
  /** The bytes between a message's flags and its body. */
  readonly gap: number;
  /** The messages of a continuation block. */
  readonly unwrap: (block: Cursor) => Cursor;
}

function framingAt(header: Cursor): Framing {
  if (header.bytes[0] === 1) {
    const size = header.skip(8).unsigned(4);
    return { first: header.skip(4).part(size), typeWidth: 2, gap: 3, unwrap: (block) => block };
  }
  const flags = header.expect('OHDR').skip(1).unsigned(1);
  header.skip((flags & HAS_TIMES ? 16 : 0) + (flags & HAS_STORAGE_LIMITS ? 4 : 0));
  return {
    first: header.part(header.unsigned(1 << (flags & 3))),
    typeWidth: 1,
    gap: flags & TRACKS_ORDER ? 2 : 0,
    unwrap: (block) => block.expect('OCHK').part(block.left - CHECKSUM_BYTES),
  };
}

export function readMessages(file: FileSpace, address: number | undefined): Messages {
  const { first, typeWidth, gap, unwrap } = framingAt(file.at(address));
  const messages = new Map<number, Uint8Array[]>();
  const blocks = [first];
  for (const block of blocks) {
    while (block.left >= typeWidth + 3 + gap) {
      file.countRecord();
      const [type, size, flags] = [block.unsigned(typeWidth), block.unsigned(2), block.unsigned(1)];
      const body = block.skip(gap).part(size);
      if (flags & IS_SHARED) file.unsupported('shared messages');
      if (type === MESSAGE.continuation) blocks.push(unwrap(file.at(body.address(), body.length())));
      else if (!messages.get(type)?.push(body.bytes)) messages.set(type, [body.bytes]);
    }
  }
  return messages;
}
