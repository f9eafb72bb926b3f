import { type ByteSource, memorySource } from '../bytes.js';
import { type Fail, failIn } from '../failure.js';
import { expectFormat, identify, PICKLE_ADVICE } from '../identify.js';
import { recognizeModel } from '../recognize.js';
import type { ZipMember } from '../zip/format.js';
import { peekZipMember, readZipDirectory, readZipMember } from '../zip/reader.js';
import type { DTypeHint } from './descr.js';
import { MAX_NPY_DATA_START, type NpyHeader, readNpyHeader } from './header.js';

/** One array of an .npz file, not yet expanded. */
export interface NpzArray {
  name: string;
  member: ZipMember;
  /** Refusals that name this array. */
  fail: Fail;
}

/** Folders, and what macOS adds when it zips one. */
const CLUTTER = /\/$|^__MACOSX\/(.*\/)?\._|(^|\/)\.DS_Store$/;

const MODEL_PART = /(^|\/)(saved_model\.pb|model\.weights\.(h5|npz))$/;

/** A name alone cannot tell: it may be damaged, or be one that a user gave to an array. */
export function isClutter(source: ByteSource, { member, fail }: NpzArray): boolean {
  if (!CLUTTER.test(member.name)) return false;
  const start = peekZipMember(source, member, Math.min(member.size, 8), fail);
  return identify(memorySource(start)) !== 'npy';
}

/** The members of an archive, clutter included. None of them is read. */
export function listNpzMembers(source: ByteSource, fail: Fail): NpzArray[] {
  expectFormat(source, 'npz', fail);
  // As in NumPy, the last member of a name replaces the earlier ones.
  const arrays = new Map<string, NpzArray>();
  for (const member of readZipDirectory(source, fail)) {
    if (/(^|\/)data\.pkl$/.test(member.name)) fail(`not a .npz file: it is a PyTorch pickle, ${PICKLE_ADVICE}`);
    if (MODEL_PART.test(member.name)) fail(`not a .npz file: it is ${recognizeModel(source) ?? 'a zipped model'}`);
    const name = member.name.replace(/\.npy$/, '');
    arrays.set(name, { name, member, fail: failIn(fail, name) });
  }
  return [...arrays.values()];
}

/**
 * Expands only the start of an array, and checks that the rest is no more than its header describes.
 * A small array is expanded whole by that, and so its `data` is given too.
 */
export function readNpzStart(
  source: ByteSource,
  { member, fail }: NpzArray,
  hint: DTypeHint,
): { header: NpyHeader; data?: Uint8Array } {
  const isWhole = member.size <= MAX_NPY_DATA_START;
  const start = isWhole ? readZipMember(source, member, fail) : peekZipMember(source, member, MAX_NPY_DATA_START, fail);
  const header = readNpyHeader({ ...memorySource(start), size: member.size }, hint, fail);
  const described = header.dataStart + header.byteLength;
  if (described < member.size)
    fail(`it is damaged: it expands to ${member.size} bytes, but its header describes ${described}`);
  return { header, data: isWhole ? start.subarray(header.dataStart) : undefined };
}

/** The stored values of an array. */
export function readNpzData(source: ByteSource, { member, fail }: NpzArray, header: NpyHeader): Uint8Array {
  return readZipMember(source, member, fail).subarray(header.dataStart);
}
