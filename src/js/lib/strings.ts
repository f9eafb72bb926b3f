// String ops that need Unicode's tables, which the engine has already.

import type { Value } from '../graph/dispatch/bind.js';
import { type Transform, transformNumber } from '../runtime/core/host.js';
import { describe, refuse } from '../runtime/errors.js';
import * as ops from './ops.js';
import { replacer } from './regex/replace.js';

/** Bytes that are not UTF-8 survive unless the text changes. */
function onText(change: (text: string) => string): Transform {
  const [encoder, decoder] = [new TextEncoder(), new TextDecoder('utf-8', { ignoreBOM: true })];
  return (bytes) => {
    const text = decoder.decode(bytes);
    const changed = change(text);
    return changed === text ? bytes : encoder.encode(changed);
  };
}

function transformed(x: Value, key: readonly unknown[], make: () => (text: string) => string): Value {
  return ops.stringsTransform(x, { function: transformNumber(JSON.stringify(key), () => onText(make())) });
}

/** With the encoding `''`, only ASCII letters change. */
export function lowerCase(x: Value, encoding: string): Value {
  if (encoding === '') return ops.stringsTransform(x);
  if (encoding !== 'utf-8') {
    refuse('INVALID_ARGUMENT', 'strings.lower', `the encoding must be '' or 'utf-8', not ${describe(encoding)}`);
  }
  return transformed(x, ['lower'], () => (text) => text.toLowerCase());
}

/** The pattern is in RE2's syntax, and `\1` in the rewrite stands for its first group. */
export function replaceMatches(x: Value, pattern: string, rewrite: string, all: boolean): Value {
  return transformed(x, [pattern, rewrite, all], () => replacer(pattern, rewrite, all));
}
