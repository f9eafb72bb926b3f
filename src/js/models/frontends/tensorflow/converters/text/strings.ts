import * as ops from '../../../../../lib/ops.js';
import { lowerCase, replaceMatches } from '../../../../../lib/strings.js';
import type { Converters } from '../converter.js';
import { asString } from './as-string.js';

export const stringsConverters = (): Converters => ({
  AsString: asString,
  StringSplit: ([x, separator], attrs) =>
    ops.stringsSplit(x, separator, { byBytes: true, skipEmpty: attrs.bool('skip_empty') }),
  StringSplitV2: ([x, separator], attrs) => ops.stringsSplit(x, separator, { maxSplit: attrs.int('maxsplit') }),
  StringLower: ([x], attrs) => lowerCase(x, attrs.text('encoding')),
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
  StaticRegexReplace: ([x], attrs) =>
    replaceMatches(x, attrs.text('pattern'), attrs.text('rewrite'), attrs.bool('replace_global')),
  StringToHashBucketFast: ([x], attrs) => ops.stringsToHashBucketFast(x, { buckets: attrs.bigint('num_buckets') }),
});
