// `refuse`, with the caller and the context filled in, for readers that do not know whom they serve.
import { type ErrorCode, type ErrorContext, type ErrorFields, refuse, TensorcastError } from '../runtime/errors.js';

/** Throws for a file or a part of one; the code is `INVALID_FILE` unless given. */
export type Fail = (reason: string, code?: ErrorCode, fields?: ErrorFields) => never;

/** Refusals on behalf of a public function, or of a file on the command line. */
export function failFor(caller: string, byDefault: ErrorCode = 'INVALID_FILE'): Fail {
  return (reason, code = byDefault, fields = {}) => refuse(code, caller, reason, fields);
}

/** Refusals that also say where. */
export function failWith(fail: Fail, context: ErrorContext): Fail {
  return (reason, code, fields) => fail(reason, code, { ...context, ...fields });
}

export const failIn = (fail: Fail, tensor: string): Fail => failWith(fail, { tensor });

/** Runs `action`, and reports its refusals as those of a file or tensor. */
export function onBehalfOf<T>(fail: Fail, action: () => T): T {
  try {
    return action();
  } catch (error) {
    if (!(error instanceof TensorcastError)) throw error;
    return fail(error.reason, error.code, { ...error.context, cause: error.cause });
  }
}
