import { quote } from '../../runtime/errors.js';
import { decodeText } from '../../runtime/text.js';
import { allocate, type ByteSource, readUnsigned } from '../bytes.js';
import { crc32 } from '../crc32.js';
import type { Fail } from '../failure.js';
import { inflateSync } from '../inflate.js';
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

const END_BYTES = 22;
const LOCATOR_BYTES = 20;
const ENTRY_BYTES = 46;
const LOCAL_HEADER_BYTES = 30;
const LONGEST_COMMENT = 65535;
/** Deflate's best case is 258 bytes from two bits. */
const BEST_DEFLATE_RATIO = 1032;
const DAMAGED_DIRECTORY = 'the zip directory is damaged';

/** What the end record says of the directory, and `recordStart`, where that record is. */
function locateDirectory(source: ByteSource, fail: Fail): Record<'count' | 'size' | 'start' | 'recordStart', number> {
  const tailLength = Math.min(source.size, LOCATOR_BYTES + END_BYTES + LONGEST_COMMENT);
  const tail = source.read(source.size - tailLength, tailLength);
  let end = tail.length - END_BYTES;
  while (end >= 0 && readUnsigned(tail, end, 4) !== DIRECTORY_END) end--;
  if (end < 0) fail(`the file is truncated: its ${source.size} bytes do not end with a zip directory`);

  const locator = end - LOCATOR_BYTES;
  if (readUnsigned(tail, locator, 4) !== ZIP64_LOCATOR) {
    const field = (at: number, width: number) => readUnsigned(tail, end + at, width);
    return {
      count: field(10, 2),
      size: field(12, 4),
      start: field(16, 4),
      recordStart: source.size - tailLength + end,
    };
  }
  const recordStart = readUnsigned(tail, locator + 8, 8);
  const record = source.read(recordStart, 56);
  if (readUnsigned(record, 0, 4) !== ZIP64_DIRECTORY_END) fail(DAMAGED_DIRECTORY);
  const [count, size, start] = [32, 40, 48].map((at) => readUnsigned(record, at, 8));
  return { count, size, start, recordStart };
}

/** Replaces the fields that overflowed 32 bits with their values from the ZIP64 extra field. */
function widen(fields: number[], extra: Uint8Array): number[] {
  let at = 0;
  while (at < extra.length && readUnsigned(extra, at, 2) !== ZIP64_EXTRA_FIELD)
    at += 4 + readUnsigned(extra, at + 2, 2);
  let taken = 0;
  return fields.map((value) => (value === SEE_ZIP64 ? readUnsigned(extra, at + 4 + 8 * taken++, 8) : value));
}

/** Names in a legacy code page are refused: zip does not say which one, and a guess could make two names one. */
function decodeName(bytes: Uint8Array, fail: Fail): string {
  try {
    return decodeText(bytes, true);
  } catch {
    return fail(
      `the name ${quote(decodeText(bytes))} is not UTF-8; rename that member, or zip it again with UTF-8 names`,
    );
  }
}

/** Lists the members. Their sizes come from the directory, so data descriptors need no reading.
 * A reader that shows no names, and tells two of one name apart, may have what is not UTF-8 in them replaced. */
export function readZipDirectory(
  source: ByteSource,
  fail: Fail,
  legacyNames: 'refuse' | 'replace' = 'refuse',
): ZipMember[] {
  const { count, size, start, recordStart } = locateDirectory(source, fail);
  // A directory that stops short of its end record would silently lose members.
  if (start + size !== recordStart) fail(DAMAGED_DIRECTORY);
  const directory = source.read(start, size);
  const members: ZipMember[] = [];
  let storedTotal = 0;
  for (let at = 0; at < size; ) {
    const field = (offset: number, width: number) => readUnsigned(directory, at + offset, width);
    const extraStart = at + ENTRY_BYTES + field(28, 2);
    const extraEnd = extraStart + field(30, 2);
    // Comparisons are negated throughout, since a field past the end of its record reads as NaN.
    if (field(0, 4) !== DIRECTORY_ENTRY || !(extraEnd <= size)) fail(DAMAGED_DIRECTORY);
    const nameBytes = directory.subarray(at + ENTRY_BYTES, extraStart);
    const name = legacyNames === 'refuse' ? decodeName(nameBytes, fail) : decodeText(nameBytes);
    if (field(8, 2) & 1) fail(`${quote(name)} is encrypted; unzip it with its password first`);
    const [fullSize, storedSize, headerStart] = widen(
      [field(24, 4), field(20, 4), field(42, 4)],
      directory.subarray(extraStart, extraEnd),
    );
    // Members that share their bytes are how a zip bomb beats deflate's own ratio.
    storedTotal += storedSize;
    if (!(storedTotal <= start && headerStart < start && fullSize <= storedSize * BEST_DEFLATE_RATIO)) {
      fail(`${DAMAGED_DIRECTORY}: ${quote(name)} claims ${fullSize} bytes that the file cannot hold`);
    }
    members.push({ name, method: field(10, 2), crc: field(16, 4), size: fullSize, storedSize, headerStart });
    at = extraEnd + field(32, 2);
  }
  // Writers without ZIP64 let the 16-bit count wrap.
  if (members.length % 65536 !== count % 65536) fail(DAMAGED_DIRECTORY);
  return members;
}

/** The first `length` bytes of a member, unchecked. */
export function peekZipMember(source: ByteSource, member: ZipMember, length: number, fail: Fail): Uint8Array {
  const { name, method, size, storedSize, headerStart } = member;
  if (method !== STORED && method !== DEFLATED) {
    fail(`zip compression method ${method} is not supported; save it with numpy.savez or savez_compressed`);
  }
  const header = source.read(headerStart, LOCAL_HEADER_BYTES);
  const nameLength = readUnsigned(header, 26, 2);
  const start = headerStart + LOCAL_HEADER_BYTES + nameLength + readUnsigned(header, 28, 2);
  if (
    readUnsigned(header, 0, 4) !== LOCAL_HEADER ||
    !(start + storedSize <= source.size) ||
    (method === STORED && size !== storedSize) ||
    // No checksum covers a name, but it is stored twice.
    decodeText(source.read(headerStart + LOCAL_HEADER_BYTES, nameLength)) !== name
  ) {
    fail('its zip header is damaged');
  }
  if (method === STORED) return source.read(start, length);

  const out = allocate(length, fail);
  const deflated = source.read(start, storedSize);
  let inflated: Uint8Array | undefined;
  try {
    // Given a buffer, fflate never grows it.
    inflated = inflateSync(deflated, { out });
  } catch {
    // Reported below, as is a stream that ends early.
  }
  return inflated?.length === length ? inflated : fail('its compressed data is damaged');
}

/** The whole of a member, checked against its CRC. */
export function readZipMember(source: ByteSource, member: ZipMember, fail: Fail): Uint8Array {
  const bytes = peekZipMember(source, member, member.size, fail);
  if (crc32(bytes) !== member.crc) fail('its data is damaged: the CRC-32 checksum does not match');
  return bytes;
}
