import { isFromAnotherCopy } from './owned.js';

/** The stable `code` of a {@link TensorcastError}. */
export type ErrorCode =
  | 'INVALID_ARGUMENT'
  | 'INVALID_DTYPE'
  | 'INVALID_SHAPE'
  | 'INVALID_VALUE'
  | 'LIMIT_EXCEEDED'
  | 'OUT_OF_MEMORY'
  | 'INVALID_GRAPH'
  | 'INVALID_FEED'
  | 'UNINITIALIZED_VARIABLE'
  | 'DISPOSED'
  | 'INVALID_FILE'
  | 'UNSUPPORTED_OP'
  | 'UNSUPPORTED_ENGINE';

/** Every refusal. The message names the function, the cause and the remedy; programs should test `code`. */
export class TensorcastError extends Error {
  /** The name of the class. */
  override readonly name = 'TensorcastError';
  /** What kind of refusal this is. */
  readonly code: ErrorCode;
  /** The function or file that refused. */
  readonly caller: string | undefined;
  /** The message without the caller's name. */
  readonly detail: string;

  constructor(code: ErrorCode, detail: string, caller?: string) {
    super(caller === undefined ? detail : `${caller}: ${detail}`);
    this.caller = caller;
    this.detail = detail;
    this.code = code;
  }
}

/** Throws on behalf of the public function `caller`. */
export function refuse(code: ErrorCode, caller: string, message: string): never {
  throw new TensorcastError(code, message, caller);
}

const LONGEST_QUOTE = 60;
const ANOTHER_COPY =
  'an object from another copy of tensorcast, which has a heap of its own (install and import only one, or pass the values by bytes())';

/** The built-in class of an object, such as `Float32Array`, whichever realm made it. */
export function tagOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

/** A short rendering of any value for a message. */
export function describe(value: unknown, depth = 0): string {
  if (typeof value === 'string') {
    return `'${value.length > LONGEST_QUOTE ? `${value.slice(0, LONGEST_QUOTE)}…` : value}'`;
  }
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  if (Array.isArray(value)) {
    if (depth > 1) return '[…]';
    const items = value.slice(0, 8).map((item) => describe(item, depth + 1));
    return `[${items.join(', ')}${value.length > 8 ? ', …' : ''}]`;
  }
  if (isFromAnotherCopy(value)) return ANOTHER_COPY;
  const tag = tagOf(value);
  return tag === 'Object' ? 'an object' : `${/^[AEIO]/.test(tag) ? 'an' : 'a'} ${tag}`;
}

/** A shape for a message, with `null` for what is not known. */
export function formatShape(shape: readonly (number | null)[] | null): string {
  return shape === null ? '(any shape)' : `[${shape.map(String).join(', ')}]`;
}
