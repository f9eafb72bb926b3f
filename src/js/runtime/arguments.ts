import { describe, refuse, tagOf } from './errors.js';

/** An options object, or `{}` for undefined. A name outside `known` is refused, since it is usually a misspelling. */
export function checkOptions<T extends object>(
  caller: string,
  options: T | undefined,
  known: readonly (keyof T & string)[],
): Partial<T> {
  if (options === undefined) return {};
  if (tagOf(options) !== 'Object') {
    refuse('INVALID_ARGUMENT', caller, `options must be an object { ${known.join(', ')} }, not ${describe(options)}`);
  }
  for (const name in options) {
    if (!known.includes(name)) {
      refuse('INVALID_ARGUMENT', caller, `unknown option ${describe(name)}; the options are ${known.join(', ')}`);
    }
  }
  return options;
}

/** A boolean argument, false by default. */
export function checkFlag(caller: string, name: string, value: unknown = false): boolean {
  if (typeof value === 'boolean') return value;
  return refuse('INVALID_ARGUMENT', caller, `${name} must be true or false, not ${describe(value)}`);
}

/** A whole number that a double holds exactly. */
export function checkInteger(caller: string, name: string, value: unknown): number {
  const number = typeof value === 'bigint' ? Number(value) : value;
  if (Number.isSafeInteger(number)) return number as number;
  const problem = Number.isInteger(number) ? 'below 2^53' : 'a whole number';
  return refuse('INVALID_ARGUMENT', caller, `${name} must be ${problem}, not ${describe(value)}`);
}

export function checkFunction(caller: string, value: unknown): void {
  if (typeof value !== 'function') refuse('INVALID_ARGUMENT', caller, `expected a function, not ${describe(value)}`);
}

/** Refuses the result of an async callback, whose later half would run outside the scope it was given. */
export function checkSynchronous(caller: string, result: unknown): void {
  if (tagOf(result) === 'Promise') {
    // Its later half will likely fail on freed tensors, and nobody is left to handle that.
    (result as Promise<unknown>).catch(() => {});
    refuse('INVALID_ARGUMENT', caller, 'the function returned a promise; it must be synchronous, so await outside it');
  }
}

/**
 * The bytes of an `ArrayBuffer`, or of any view of one. Those of a shared or resizable buffer are copied, since they
 * could change while they are read, and browsers' decoders refuse them.
 */
export function checkBytes(caller: string, bytes: unknown): Uint8Array {
  const isView = ArrayBuffer.isView(bytes);
  if (!isView && !tagOf(bytes).endsWith('ArrayBuffer')) {
    refuse('INVALID_ARGUMENT', caller, `expected an ArrayBuffer or a view of one, not ${describe(bytes)}`);
  }
  try {
    const view = isView
      ? new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength)
      : new Uint8Array(bytes as ArrayBuffer);
    const isFixed = tagOf(view.buffer) === 'ArrayBuffer' && !('resizable' in view.buffer && view.buffer.resizable);
    return isFixed ? view : view.slice();
  } catch {
    return refuse('INVALID_ARGUMENT', caller, 'the buffer is detached: it was transferred, so pass a copy instead');
  }
}
