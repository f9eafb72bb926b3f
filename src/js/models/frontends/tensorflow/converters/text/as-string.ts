import { bind, bindAll } from '../../../../../graph/dispatch/bind.js';
import { dtypeInfo } from '../../../../../runtime/dtypes.js';
import type { Converter } from '../converter.js';

/** Keras hashes integers by their text. */
export const asString: Converter = ([x], attrs) => {
  const { kind, max } = dtypeInfo(x.dtype);
  if (x.dtype === 'string') return x;
  if (kind === 'bool') return bind('gather', [['false', 'true'], bind('cast', [x], { dtype: 'int32' }), 0]);
  if (!kind.endsWith('int') || attrs.int('width') >= 0) attrs.fail('of floats, or with a width', 'UNSUPPORTED_OP');
  const powers = Array.from(String(max), (_, i) => 10n ** BigInt(i)).reverse();
  const leading = bind('truncateDiv', [bind('expandDims', [x, -1]), powers]);
  const digits = bind('abs', [bind('cast', [bind('truncateMod', [leading, 10])], { dtype: 'int32' })]);
  const isShown = bind('logicalOr', [bind('notEqual', [leading, 0]), powers.map((power) => power === 1n)]);
  const characters = bind('gather', [[...'0123456789', ''], bind('where', [isShown, digits, 10]), 0]);
  const sign = bind('gather', [['', '-'], bind('cast', [bind('less', [x, 0])], { dtype: 'int32' }), 0]);
  return bind('strings.join', [sign, ...bindAll('unstack', [characters], { count: powers.length, axis: -1 })]);
};
