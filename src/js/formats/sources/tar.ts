// The .tar.gz files that model hubs serve.
import { type ParsedTarFileItem, parseTar } from 'nanotar';
import { decodeText } from '../../runtime/text.js';
import { concatenate } from '../bytes.js';
import type { Fail } from '../failure.js';
import { checkLimit, MOST_FILE_BYTES, MOST_FILES } from '../limits.js';

const BLOCK_BYTES = 512;
const DAMAGED = 'the tar archive is truncated or damaged';

export async function gunzip(bytes: Uint8Array, fail: Fail): Promise<Uint8Array> {
  const reader = new Blob([bytes as BlobPart]).stream().pipeThrough(new DecompressionStream('gzip')).getReader();
  const chunks: Uint8Array[] = [];
  for (let length = 0; ; ) {
    const { value } = await reader.read().catch(() => fail('its gzip data is truncated or damaged'));
    if (!value) return concatenate(chunks, fail);
    chunks.push(value);
    length += value.length;
    checkLimit(length, MOST_FILE_BYTES, 'bytes, once expanded,', fail);
  }
}

/** The name in the header before `data`. POSIX's format keeps the start of a long one apart, which nanotar does not read. */
function fullName(name: string, data: Uint8Array): string {
  const header = new Uint8Array(data.buffer, data.byteOffset - BLOCK_BYTES, BLOCK_BYTES);
  const field = (start: number, end: number): string => decodeText(header.subarray(start, end)).replace(/\0.*/s, '');
  const prefix = field(257, 263) === 'ustar' ? field(345, 500) : '';
  return prefix && field(0, 100) === name ? `${prefix}/${name}` : name;
}

/** The regular files of a tar archive. Links are left out, since they could lead anywhere. */
export function readTar(bytes: Uint8Array, fail: Fail): [path: string, bytes: Uint8Array][] {
  if (bytes.length % BLOCK_BYTES !== 0) fail(DAMAGED);
  // The parser reads its argument's whole buffer, and follows a negative size backwards for ever.
  const whole = bytes.byteLength === bytes.buffer.byteLength ? bytes : bytes.slice();
  const filter = ({ size }: { size: number }): boolean => size >= 0 || fail(DAMAGED);
  let members: ParsedTarFileItem[];
  try {
    members = parseTar(whole, { filter });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return fail(DAMAGED);
  }
  const files = members.filter(({ type }) => type === 'file');
  checkLimit(files.length, MOST_FILES, 'files', fail);
  return files.map(({ name, data }) => (data ? [fullName(name, data), data] : [name, new Uint8Array()]));
}
