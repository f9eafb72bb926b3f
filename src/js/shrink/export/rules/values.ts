// Tables, strings and random numbers.
import type { Value } from '../../../graph/dispatch/bind.js';
import * as ops from '../../../lib/ops.js';
import { inDType } from '../../../lib/scalars.js';
import { UNGUARDED } from '../guards.js';
import { flat, isInteger, lacks, type Rule, type Rules } from './rule.js';

/** It fills tables with a graph of its own as the model loads, and finds each by its node's name. */
const buildTable: Rule = ([keys, values], _, { emit, nodeOf }) => {
  if (keys.dtype !== 'string' && !isInteger(keys)) lacks(`with ${keys.dtype} keys`);
  const columns = [keys, values].map((column) => nodeOf(flat(column)));
  if (!columns.every(({ value }) => value)) lacks('from computed values');
  const [handle] = emit('HashTableV2', [], { key_dtype: { type: keys.dtype }, value_dtype: { type: values.dtype } });
  const table = nodeOf(handle);
  const inputs = [table, ...columns].map((node) => ({ node, index: 0, guards: UNGUARDED }));
  table.filler = { name: `${table.name}/import`, op: 'LookupTableImportV2', inputs, attributes: {}, results: [] };
  return handle;
};

/** Its functions cannot reach a table, nor can a copy of a table's handle. */
const onTable =
  (rule: Rule): Rule =>
  (inputs, attributes, site) =>
    site.nodeOf(inputs[0]).filler && !site.isInLoop
      ? rule(inputs, attributes, site)
      : lacks('inside a loop or a branch');

/** It turns the text of every attribute to lower case, a byte at a time. */
function textOf(value: unknown): Uint8Array {
  const bytes = value instanceof Uint8Array ? value : new TextEncoder().encode(String(value ?? ''));
  return bytes.some((byte) => byte > 127 || (byte >= 65 && byte <= 90))
    ? lacks('with capitals or other scripts')
    : bytes;
}

const drawn =
  (op: string): Rule =>
  ([offset, scale, shape], _, { emit, results }): Value => {
    const [unit] = emit(op, [shape], { dtype: { type: 'float32' } }, [{ dtype: 'float32', shape: results[0].shape }]);
    const spread = ops.multiply(unit, inDType(op === 'RandomUniform' ? ops.subtract(scale, offset) : scale, 'float32'));
    return ops.add(offset, inDType(isInteger(offset) ? ops.floor(spread) : spread, offset.dtype));
  };

export const valueRules = (): Rules => ({
  'table.build': buildTable,
  'table.find': onTable(([table, keys, fallback], _, { emit }) => {
    const inputs = [table, flat(keys), ops.reshape(fallback, new Int32Array())];
    return ops.reshape(
      emit('LookupTableFindV2', inputs, {}, [{ dtype: fallback.dtype, shape: [null] }])[0],
      ops.shape(keys),
    );
  }),
  'table.size': onTable((inputs, _, { emit }) => emit('LookupTableSizeV2', inputs)),
  'strings.split': (inputs, { byBytes, skipEmpty }, { emit }) =>
    byBytes ? emit('StringSplit', inputs, { skip_empty: Boolean(skipEmpty) }) : lacks('at a whole separator'),
  'strings.toHashBucketFast': (inputs, { buckets }, { emit }) =>
    Number(buckets) > 2 ** 31
      ? lacks('with buckets beyond int32')
      : emit('StringToHashBucketFast', inputs, { num_buckets: Number(buckets) }),
  'strings.nGrams': (inputs, { separator, widths, leftPad, rightPad, padWidth = 0, keepsShort }, { emit }) =>
    emit('StringNGrams', inputs, {
      separator: textOf(separator),
      ngram_widths: widths as number[],
      left_pad: textOf(leftPad),
      right_pad: textOf(rightPad),
      pad_width: Number(padWidth),
      preserve_short_sequences: Boolean(keepsShort),
    }),
  'random.uniform': drawn('RandomUniform'),
  'random.normal': drawn('RandomStandardNormal'),
  'random.truncatedNormal': drawn('TruncatedNormal'),
});
