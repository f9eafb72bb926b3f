// RE2's regular expressions, on the bytes of strings. No pattern can take exponential time.

import { RE2JS, RE2JSException } from 're2js';
import type { Value } from '../../graph/dispatch/bind.js';
import { describe, refuse } from '../../runtime/errors.js';
import { decodeText } from '../../runtime/text.js';
import { expectDType, type HostArray, hostOp, rejectShape, type Strings } from '../host-op.js';
import { characterWidth, joinBytes } from './bytes.js';

const MOST_KEPT = 64;
const BACKSLASH = 0x5c;
const ZERO = 0x30;

const compiled = new Map<string, RE2JS>();

/** Also for checking a pattern that is known before its op runs. */
export function compile(pattern: string): RE2JS {
  if (compiled.size > MOST_KEPT) compiled.clear();
  try {
    if (!compiled.has(pattern)) compiled.set(pattern, RE2JS.compile(pattern));
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    refuse('INVALID_ARGUMENT', '', `the pattern ${describe(pattern)} is not valid (${error.message})`);
  }
  return compiled.get(pattern) as RE2JS;
}

function onlyString(name: string, { shape, data }: Strings): Uint8Array {
  return shape.length === 0 ? data[0] : rejectShape(`${name} must be one string`);
}

const patternIn = (input: Strings): RE2JS => compile(decodeText(onlyString('the pattern', input)));

/** Literal bytes and the numbers of groups. As in RE2, any other escape ends it, and is reported in `isValid`. */
function parseRewrite(rewrite: Uint8Array): { parts: (Uint8Array | number)[]; isValid: boolean } {
  const parts: (Uint8Array | number)[] = [];
  let from = 0;
  for (let at = rewrite.indexOf(BACKSLASH); at >= 0; at = rewrite.indexOf(BACKSLASH, from)) {
    const group = rewrite[at + 1] - ZERO;
    const isGroup = group >= 0 && group <= 9;
    parts.push(rewrite.subarray(from, at));
    if (!isGroup && rewrite[at + 1] !== BACKSLASH) return { parts, isValid: false };
    parts.push(isGroup ? group : Uint8Array.of(BACKSLASH));
    from = at + 2;
  }
  return { parts: [...parts, rewrite.subarray(from)], isValid: true };
}

function replace([texts, pattern, rewrite]: Strings[], all: boolean): HostArray[] {
  const expression = patternIn(pattern);
  const { parts, isValid } = parseRewrite(onlyString('the rewrite', rewrite));
  // RE2 leaves the text alone if the rewrite names a group that the pattern lacks.
  if ((!isValid && !all) || parts.some((part) => typeof part === 'number' && part > expression.groupCount()))
    return [texts];
  const replaceIn = (text: Uint8Array): Uint8Array => {
    const matcher = expression.matcher(text);
    const pieces: Uint8Array[] = [];
    let end = -1;
    for (let from = 0; from <= text.length && (all || end < 0) && matcher.find(from); ) {
      // An empty match right after another is passed over.
      if (matcher.end() === end) {
        from += characterWidth(text, from);
        continue;
      }
      pieces.push(text.subarray(Math.max(end, 0), matcher.start()));
      for (const part of parts) {
        pieces.push(typeof part === 'number' ? text.subarray(matcher.start(part), matcher.end(part)) : part);
      }
      from = end = matcher.end();
    }
    return end < 0 ? text : joinBytes([...pieces, text.subarray(end)]);
  };
  return [{ shape: texts.shape, data: texts.data.map(replaceIn) }];
}

function matchWhole([texts, pattern]: Strings[]): HostArray[] {
  const expression = patternIn(pattern);
  return [
    { shape: texts.shape, data: Uint8Array.from(texts.data, (text) => Number(expression.matcher(text).matches())) },
  ];
}

const replaceOp = /* @__PURE__ */ hostOp('regexReplace', replace);
const matchOp = /* @__PURE__ */ hostOp('regexFullMatch', matchWhole);
const strings = (...inputs: Value[]): Value[] => inputs.map((input) => expectDType('each input', input, 'string'));

/** Replaces every match, or only the first. `\1` in the rewrite stands for the first group. */
export function regexReplace(x: Value, pattern: Value, rewrite: Value, all: boolean): Value {
  return replaceOp(strings(x, pattern, rewrite), [['string', x.shape]], all)[0];
}

export function regexFullMatch(x: Value, pattern: Value): Value {
  return matchOp(strings(x, pattern), [['bool', x.shape]])[0];
}
