// The versions of ParseExample, which differ in how they are given their keys, and ParseSequenceExample.
import { type FeatureSpec, parseExamples } from '../../../../formats/io/examples.js';
import { parseFeatureLists } from '../../../../formats/io/sequence-examples.js';
import type { Arg, Value } from '../../../../graph/dispatch/bind.js';
import * as ops from '../../../../lib/ops.js';
import { inDType } from '../../../../lib/scalars.js';
import type { DType } from '../../../../runtime/dtypes.js';
import type { Attrs, Converter, Converters } from '../converters/converter.js';

/** The sparse, the dense and the ragged features, as the attributes whose names start with `prefix` describe them. */
function specsOf(attrs: Attrs, prefix: string, denseTypes: readonly DType[]): FeatureSpec[] {
  const shapes = attrs.shapes(`${prefix}dense_shapes`);
  const raggedTypes = attrs.has(`${prefix}ragged_value_types`) ? attrs.dtypes(`${prefix}ragged_value_types`) : [];
  return [
    ...attrs.dtypes(`${prefix}sparse_types`).map((dtype): FeatureSpec => ({ form: 'sparse', dtype })),
    ...denseTypes.map(
      (dtype, i): FeatureSpec => ({
        form: 'dense',
        dtype,
        shape: shapes[i] ?? attrs.fail('a dense feature has no shape'),
      }),
    ),
    ...raggedTypes.map((dtype): FeatureSpec => ({ form: 'ragged', dtype })),
  ];
}

const joined = (keys: readonly Arg[]): Value =>
  ops.concat(
    keys.map((key) => ops.reshape(key, [-1])),
    0,
  );

/** TensorFlow lists its results by form, then by part, and then by feature. */
function inOrder(features: Value[][], specs: readonly FeatureSpec[], attrs: Attrs, prefix: string): Value[] {
  return (['sparse', 'dense', 'ragged'] as const).flatMap((form) => {
    const alike = features.filter((_, i) => specs[i].form === form);
    const asAsked = (part: Value, i: number): Value => inDType(part, attrs.dtypes(`${prefix}ragged_split_types`)[i]);
    return (alike[0] ?? []).flatMap((_, part) =>
      alike.map((parts, i) => (form === 'ragged' && part > 0 ? asAsked(parts[part], i) : parts[part])),
    );
  });
}

function parse(serialized: Value, keys: readonly Arg[], defaults: Value[], attrs: Attrs, prefix = ''): Value[] {
  const specs = specsOf(
    attrs,
    prefix,
    defaults.map(({ dtype }) => dtype),
  );
  return inOrder(parseExamples(serialized, joined(keys), specs, defaults), specs, attrs, prefix);
}

const parseSequences: Converter = ([serialized, , ...rest], attrs) => {
  const [contextKeys, listKeys, [mayBeMissing]] = [3, 3, 1].map((count) => rest.splice(0, count));
  if (!mayBeMissing) attrs.fail('it lacks the inputs for its keys');
  const specs = specsOf(attrs, 'feature_list_', attrs.dtypes('feature_list_dense_types'));
  const lists = parseFeatureLists(serialized, joined(listKeys), specs, mayBeMissing);
  return [...parse(serialized, contextKeys, rest, attrs, 'context_'), ...inOrder(lists, specs, attrs, 'feature_list_')];
};

export const converters = (): Converters => ({
  ParseExample: ([serialized, , ...rest], attrs) => {
    const count = attrs.int('Nsparse') + attrs.int('Ndense');
    return parse(serialized, rest.slice(0, count), rest.slice(count), attrs);
  },
  ParseExampleV2: ([serialized, , ...rest], attrs) => parse(serialized, rest.slice(0, 3), rest.slice(3), attrs),
  ParseSingleExample: ([serialized, ...defaults], attrs) =>
    parse(serialized, [...attrs.texts('sparse_keys'), ...attrs.texts('dense_keys')], defaults, attrs),
  ParseSequenceExampleV2: parseSequences,
});
