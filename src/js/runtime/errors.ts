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

/** Where a refusal arose. Each field that is set comes before the reason in the message. */
export interface ErrorContext {
  /** The path or URL of a file, without any password or query. */
  readonly file?: string;
  /** A loop of a TensorFlow 1 graph. */
  readonly loop?: string;
  /** A node of a model's graph, or a layer. */
  readonly node?: string;
  /** What that node does, in its format's words. */
  readonly op?: string;
  /** A tensor of a file. */
  readonly tensor?: string;
  /** An input that could not take its value. */
  readonly feed?: { readonly name: string; readonly dtype: string; readonly shape: readonly (number | null)[] | null };
  /** The parameter of the function that was called. */
  readonly argument?: string;
  /** The file's name for a dtype that tensors do not have. The reason says it too, so it is not put before that. */
  readonly foreignDType?: string;
}

/** An {@link ErrorContext}, and the error that led to this one. */
export type ErrorFields = ErrorContext & { readonly cause?: unknown };

function describeContext({ file, loop, node, op, tensor, feed, argument }: ErrorContext): string {
  const parts = [
    file && `${quote(file)}: `,
    loop !== undefined && `in the loop ${quote(loop)}: `,
    node !== undefined && `node ${quote(node)}${op ? ` (${op})` : ''}: `,
    tensor !== undefined && `tensor ${quote(tensor)}: `,
    feed && `cannot feed '${feed.name}' (${feed.dtype} ${formatShape(feed.shape)}): `,
    argument && `in ${argument}, `,
  ];
  return parts.filter(Boolean).join('');
}

/** Every refusal. The message names the function, the cause and the remedy; programs should test `code`. */
export class TensorcastError extends Error {
  /** The name of the class. */
  override readonly name = 'TensorcastError';
  /** What kind of refusal this is. */
  readonly code: ErrorCode;
  /** The function or file that refused. */
  readonly caller: string | undefined;
  /** The file, node, tensor or argument that it is about. */
  readonly context: ErrorContext;
  /** What is wrong, and how to mend it. */
  readonly reason: string;
  /** The message without the caller's name: the context, and then the reason. */
  readonly detail: string;

  constructor(code: ErrorCode, reason: string, caller?: string, { cause, ...context }: ErrorFields = {}) {
    const detail = describeContext(context) + reason;
    super(caller ? `${caller}: ${detail}` : detail, cause === undefined ? undefined : { cause });
    this.code = code;
    this.caller = caller || undefined;
    this.context = context;
    this.reason = reason;
    this.detail = detail;
  }
}

/** The one way to refuse. `caller` is the public function, or `''` inside one that adds its own name. */
export function refuse(code: ErrorCode, caller: string, reason: string, fields?: ErrorFields): never {
  throw new TensorcastError(code, reason, caller, fields);
}

/** Throws a refusal again, with more context or on another's behalf. Any other error is a bug, and stays as it is. */
export function rethrow(error: unknown, changes: ErrorContext & { code?: ErrorCode; caller?: string }): never {
  if (!(error instanceof TensorcastError)) throw error;
  const { code = error.code, caller = error.caller ?? '', ...context } = changes;
  return refuse(code, caller, error.reason, { ...context, ...error.context, cause: error.cause });
}

const LONGEST_NAME = 300;

/** Quotes a name in full: layers often differ only in their last few characters. */
export function quote(name: string): string {
  return JSON.stringify(name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME)}…` : name);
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
