// Every archive is written as ZIP64, as numpy.savez writes its members, so that one path serves any size and count.

import { quote } from '../../runtime/errors.js';
import { encodeText } from '../../runtime/text.js';
import { concatenate, type Field, unsignedFields } from '../bytes.js';
import { crc32 } from '../crc32.js';
import type { Fail } from '../failure.js';
import {
  DEFLATED,
  DIRECTORY_END,
  DIRECTORY_ENTRY,
  LOCAL_HEADER,
  SEE_ZIP64,
  STORED,
  ZIP64_DIRECTORY_END,
  ZIP64_EXTRA_FIELD,
  ZIP64_LOCATOR,
  type ZipMember,
} from './format.js';

const ZIP64_VERSION = 45;
const UTF8_NAMES = 0x800;
/** Midnight on 1 January 1980, the earliest date, so that equal tensors give equal files. */
const TIMESTAMP = 0x00210000;
const LONGEST_NAME = 65535;

/** A local header or a directory entry: the fields that they share, between those that they do not. */
function record(member: ZipMember, before: Field[], after: Field[], wide: number[], fail: Fail): Uint8Array {
  const name = encodeText(member.name);
  if (name.length > LONGEST_NAME || name.includes(0)) {
    fail(
      `a zip name holds at most ${LONGEST_NAME} bytes and no NUL, so rename ${quote(member.name)}`,
      'INVALID_ARGUMENT',
    );
  }
  const extra = unsignedFields([2, ZIP64_EXTRA_FIELD], [2, 8 * wide.length], ...wide.map((value): Field => [8, value]));
  const fixed = unsignedFields(
    ...before,
    [2, ZIP64_VERSION],
    [2, UTF8_NAMES],
    [2, member.method],
    [4, TIMESTAMP],
    [4, member.crc],
    [4, SEE_ZIP64],
    [4, SEE_ZIP64],
    [2, name.length],
    [2, extra.length],
    ...after,
  );
  return concatenate([fixed, name, extra], fail);
}

/** What goes before a member's data. Its length depends only on the name. */
export function formatZipHeader(member: ZipMember, fail: Fail): Uint8Array {
  return record(member, [[4, LOCAL_HEADER]], [], [member.size, member.storedSize], fail);
}

/** What ends an archive whose members take `start` bytes. */
export function formatZipDirectory(members: readonly ZipMember[], start: number, fail: Fail): Uint8Array {
  const before: Field[] = [
    [4, DIRECTORY_ENTRY],
    [2, ZIP64_VERSION],
  ];
  const after: Field[] = [
    [10, 0], // no comment, disk number or attributes
    [4, SEE_ZIP64],
  ];
  const entries = concatenate(
    members.map((member) => record(member, before, after, [member.size, member.storedSize, member.headerStart], fail)),
    fail,
  );
  const count = members.length;
  const zip64End = unsignedFields(
    [4, ZIP64_DIRECTORY_END],
    [8, 44], // the bytes left in this record
    [2, ZIP64_VERSION],
    [2, ZIP64_VERSION],
    [8, 0], // disk numbers
    [8, count],
    [8, count],
    [8, entries.length],
    [8, start],
  );
  const locator = unsignedFields([4, ZIP64_LOCATOR], [4, 0], [8, start + entries.length], [4, 1]);
  const end = unsignedFields(
    [4, DIRECTORY_END],
    [4, 0], // disk numbers
    [2, Math.min(count, 0xffff)],
    [2, Math.min(count, 0xffff)],
    [4, Math.min(entries.length, SEE_ZIP64)],
    [4, Math.min(start, SEE_ZIP64)],
    [2, 0], // no comment
  );
  // NumPy recognizes an empty archive only if it starts with the plain end record.
  return count ? concatenate([entries, zip64End, locator, end], fail) : end;
}

/** A whole archive, whose members are stored as they are unless there is a function to `deflate` them. */
export function writeZip(
  files: readonly (readonly [name: string, bytes: Uint8Array])[],
  fail: Fail,
  deflate?: (bytes: Uint8Array) => Uint8Array,
): Uint8Array<ArrayBuffer> {
  const parts: Uint8Array[] = [];
  let position = 0;
  const members = files.map(([name, bytes]): ZipMember => {
    const stored = deflate?.(bytes) ?? bytes;
    const member = {
      name,
      method: deflate ? DEFLATED : STORED,
      crc: crc32(bytes),
      size: bytes.length,
      storedSize: stored.length,
      headerStart: position,
    };
    const header = formatZipHeader(member, fail);
    parts.push(header, stored);
    position += header.length + stored.length;
    return member;
  });
  return concatenate([...parts, formatZipDirectory(members, position, fail)], fail);
}
