// Upper and lower case. The engine has Unicode's tables already.

import type { Value } from '../../graph/dispatch/bind.js';
import { describe, refuse } from '../../runtime/errors.js';
import { decodeText, encodeText } from '../../runtime/text.js';
import { expectDType, type HostArray, hostOp, type Strings } from '../host-op.js';
import * as ops from '../ops.js';

type Change = 'lower' | 'upper' | 'upperAscii';

const CASE_BIT = 0x20;

function changeEach([{ shape, data }]: Strings[], change: Change): HostArray[] {
  const changed = (bytes: Uint8Array): Uint8Array => {
    if (change === 'upperAscii') return bytes.map((byte) => (byte >= 0x61 && byte <= 0x7a ? byte ^ CASE_BIT : byte));
    const text = decodeText(bytes);
    return encodeText(change === 'lower' ? text.toLowerCase() : text.toUpperCase());
  };
  return [{ shape, data: data.map(changed) }];
}

const changeOp = /* @__PURE__ */ hostOp('changeCase', changeEach);

/** With the encoding `''`, only ASCII letters change. */
export function changeCase(x: Value, to: 'lower' | 'upper', encoding: string): Value {
  if (encoding !== '' && encoding !== 'utf-8') {
    refuse('INVALID_ARGUMENT', `strings.${to}`, `the encoding must be '' or 'utf-8', not ${describe(encoding)}`);
  }
  if (encoding === '' && to === 'lower') return ops.stringsLowerAscii(x);
  return changeOp([expectDType('the input', x, 'string')], [['string', x.shape]], encoding ? to : 'upperAscii')[0];
}
