import * as ops from '../../../../../lib/ops.js';
import type { Converters } from '../converter.js';

export const stringsConverters = (): Converters => ({
  StringSplit: ([x, separator], attrs) =>
    ops.stringsSplit(x, separator, { byBytes: true, skipEmpty: attrs.bool('skip_empty') }),
  StringSplitV2: ([x, separator], attrs) => ops.stringsSplit(x, separator, { maxSplit: attrs.int('maxsplit') }),
  StringJoin: (inputs, attrs) => ops.stringsJoin(inputs, { separator: attrs.bytes('separator') }),
  StringNGrams: ([x, splits], attrs) =>
    ops.stringsNGrams(x, splits, {
      separator: attrs.bytes('separator'),
      widths: attrs.ints('ngram_widths'),
      leftPad: attrs.bytes('left_pad'),
      rightPad: attrs.bytes('right_pad'),
      padWidth: attrs.int('pad_width'),
      keepsShort: attrs.bool('preserve_short_sequences'),
    }),
  StringToHashBucketFast: ([x], attrs) => ops.stringsToHashBucketFast(x, { buckets: attrs.bigint('num_buckets') }),
});
