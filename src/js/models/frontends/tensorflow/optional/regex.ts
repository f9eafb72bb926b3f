import type { Value } from '../../../../graph/dispatch/bind.js';
import * as ops from '../../../../lib/ops.js';
import { compile, regexFullMatch, regexReplace } from '../../../../lib/text/regex.js';
import type { Attrs, Converters } from '../converters/converter.js';

const textOf = (attrs: Attrs, name: string): Value => ops.identity(attrs.text(name));

/** Checked as the model loads. */
function patternOf(attrs: Attrs): Value {
  compile(attrs.text('pattern'));
  return textOf(attrs, 'pattern');
}

export const converters = (): Converters => ({
  RegexReplace: ([x, pattern, rewrite], attrs) => regexReplace(x, pattern, rewrite, attrs.bool('replace_global')),
  StaticRegexReplace: ([x], attrs) =>
    regexReplace(x, patternOf(attrs), textOf(attrs, 'rewrite'), attrs.bool('replace_global')),
  RegexFullMatch: ([x, pattern]) => regexFullMatch(x, pattern),
  StaticRegexFullMatch: ([x], attrs) => regexFullMatch(x, patternOf(attrs)),
});
