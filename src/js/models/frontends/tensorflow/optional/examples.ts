// The versions of ParseExample, which differ in how they are given their keys.

import { type FeatureSpec, parseExamples } from '../../../../formats/io/examples.js';
import type { Arg, Value } from '../../../../graph/dispatch/bind.js';
import * as ops from '../../../../lib/ops.js';
import { inDType } from '../../../../lib/scalars.js';
import type { DType } from '../../../../runtime/data-type.js';
import type { Attrs, Converters } from '../converters/converter.js';

/** `keys` are those of the sparse, the dense and the ragged features. The results come by part, and then by feature. */
function parse(
  serialized: Value,
  keys: readonly Arg[],
  defaults: Value[],
  attrs: Attrs,
  raggedTypes: DType[] = [],
): Value[] {
  const shapes = attrs.shapes('dense_shapes');
  const specs = [
    ...attrs.dtypes('sparse_types').map((dtype): FeatureSpec => ({ form: 'sparse', dtype })),
    ...defaults.map(
      ({ dtype }, i): FeatureSpec => ({
        form: 'dense',
        dtype,
        shape: shapes[i] ?? attrs.fail('a dense feature has no shape'),
      }),
    ),
    ...raggedTypes.map((dtype): FeatureSpec => ({ form: 'ragged', dtype })),
  ];
  const features = parseExamples(
    serialized,
    ops.concat(
      keys.map((key) => ops.reshape(key, [-1])),
      0,
    ),
    specs,
    defaults,
  );
  const parts = (form: FeatureSpec['form'], part: number): Value[] =>
    features.filter((_, i) => specs[i].form === form).map((feature) => feature[part]);
  const splits = parts('ragged', 1).map((each, i) => inDType(each, attrs.dtypes('ragged_split_types')[i]));
  return [
    ...[0, 1, 2].flatMap((part) => parts('sparse', part)),
    ...parts('dense', 0),
    ...parts('ragged', 0),
    ...splits,
  ];
}

export const converters = (): Converters => ({
  ParseExample: ([serialized, , ...rest], attrs) => {
    const count = attrs.int('Nsparse') + attrs.int('Ndense');
    return parse(serialized, rest.slice(0, count), rest.slice(count), attrs);
  },
  ParseExampleV2: ([serialized, , ...rest], attrs) =>
    parse(serialized, rest.slice(0, 3), rest.slice(3), attrs, attrs.dtypes('ragged_value_types')),
  ParseSingleExample: ([serialized, ...defaults], attrs) =>
    parse(serialized, [...attrs.texts('sparse_keys'), ...attrs.texts('dense_keys')], defaults, attrs),
});
