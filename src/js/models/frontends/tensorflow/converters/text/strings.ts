import { bind, bindAll } from '../../../../../graph/dispatch/bind.js';
import { lowerCase, replaceMatches } from '../../../../../lib/strings.js';
import type { Converters } from '../converter.js';
import { asString } from './as-string.js';

export const stringsConverters = (): Converters => ({
  AsString: asString,
  StringSplit: (inputs, attrs) =>
    bindAll('strings.split', inputs, { byBytes: true, skipEmpty: attrs.bool('skip_empty') }),
  StringSplitV2: (inputs, attrs) => bindAll('strings.split', inputs, { maxSplit: attrs.int('maxsplit') }),
  StringLower: ([x], attrs) => lowerCase(x, attrs.text('encoding')),
  StringJoin: (inputs, attrs) => bind('strings.join', inputs, { separator: attrs.bytes('separator') }),
  StringNGrams: (inputs, attrs) =>
    bindAll('strings.nGrams', inputs, {
      separator: attrs.bytes('separator'),
      widths: attrs.ints('ngram_widths'),
      leftPad: attrs.bytes('left_pad'),
      rightPad: attrs.bytes('right_pad'),
      padWidth: attrs.int('pad_width'),
      keepsShort: attrs.bool('preserve_short_sequences'),
    }),
  StaticRegexReplace: ([x], attrs) =>
    replaceMatches(x, attrs.text('pattern'), attrs.text('rewrite'), attrs.bool('replace_global')),
  StringToHashBucketFast: (inputs, attrs) =>
    bind('strings.toHashBucketFast', inputs, { buckets: attrs.bigint('num_buckets') }),
});
