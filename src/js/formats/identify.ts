import type { ByteSource } from './bytes.js';
import type { Fail } from './failure.js';
import { recognizeModel } from './recognize.js';

export type Format = 'npy' | 'npz' | 'safetensors';

const SNIFFED_BYTES = 256;
/** A safetensors file whose header is `{}`. */
const SHORTEST_FILE = 10;

export const PICKLE_ADVICE =
  'which only Python can run; load it there and save the arrays with numpy.savez or safetensors';

/** What people have by mistake, by how it starts. */
const LOOKALIKES: readonly (readonly [RegExp, string])[] = [
  [/^$/, 'empty (0 bytes); download or save it again'],
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer; fetch the real file with "git lfs pull"'],
  [/^(\xef\xbb\xbf)?\s*<[!?a-z]/i, 'an HTML or XML page, probably a saved error page; check the download address'],
  [/^\x80[^\0 -\xff]/, `a Python pickle, ${PICKLE_ADVICE}`],
  [/^.\x8b/s, 'compressed with gzip; decompress it first'],
  [/^GGUF/, 'a GGUF model, which is not supported'],
];

function firstCharacters(source: ByteSource): string {
  return String.fromCharCode(...source.read(0, SNIFFED_BYTES));
}

/** The format that a file's first bytes announce. */
export function identify(source: ByteSource): Format | undefined {
  const start = firstCharacters(source);
  if (start.startsWith('\x93NUMPY')) return 'npy';
  // Safetensors has no magic number: a 64-bit length, then JSON. That length may look like any other magic.
  if (/^.{4}\0{4}\s*\{/s.test(start)) return 'safetensors';
  return start.startsWith('PK\x03\x04') || start.startsWith('PK\x05\x06') ? 'npz' : undefined;
}

/** What a file of no known format is instead, to follow "it is". */
export function diagnose(source: ByteSource): string {
  const start = firstCharacters(source);
  const known = LOOKALIKES.find(([pattern]) => pattern.test(start))?.[1] ?? recognizeModel(source);
  if (known) return known;
  const text = /^[\s -~]+$/.test(start) && JSON.stringify(start.slice(0, 60));
  // The first few bytes of a real file may happen to be printable.
  if (source.size < SHORTEST_FILE) return `truncated, with only ${source.size} bytes${text ? `: ${text}` : ''}`;
  return text ? `text, perhaps a saved error page, that starts ${text}` : 'damaged at the start, or in another format';
}

const READERS = { npy: 'readNpy', npz: 'readNpz', safetensors: 'readSafetensors' };

/** Refuses a file of another format, saying what it is. */
export function expectFormat(source: ByteSource, format: Format, fail: Fail): void {
  const found = identify(source);
  if (found === format) return;
  const model = found === 'npz' && recognizeModel(source);
  if (model) fail(`not a .${format} file: it is ${model}`);
  const zip = found === 'npz' ? 'a zip archive: a PyTorch pickle, which only Python can run, or ' : '';
  fail(`not a .${format} file: it is ${found ? `${zip}a .${found} file, for ${READERS[found]}` : diagnose(source)}`);
}
