import type { Value } from '../../graph/dispatch/bind.js';
import { dtypeInfo } from '../../runtime/dtypes.js';
import * as ops from '../ops.js';

/** Integers in decimal, and bools as words. */
export function asString(x: Value): Value {
  const { kind, max } = dtypeInfo(x.dtype);
  if (x.dtype === 'string') return x;
  if (kind === 'bool') return ops.gather(['false', 'true'], ops.cast(x, { dtype: 'int32' }), 0);
  const powers = Array.from(String(max), (_, i) => 10n ** BigInt(i)).reverse();
  const leading = ops.truncateDiv(ops.expandDims(x, -1), powers);
  const digits = ops.abs(ops.cast(ops.truncateMod(leading, 10), { dtype: 'int32' }));
  const isShown = ops.logicalOr(
    ops.notEqual(leading, 0),
    powers.map((power) => power === 1n),
  );
  const characters = ops.gather([...'0123456789', ''], ops.where(isShown, digits, 10), 0);
  const sign = ops.gather(['', '-'], ops.cast(ops.less(x, 0), { dtype: 'int32' }), 0);
  return ops.stringsJoin([sign, ...ops.unstack(characters, { count: powers.length, axis: -1 })]);
}
