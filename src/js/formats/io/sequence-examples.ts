// Parses the feature lists of `tf.train.SequenceExample` messages. Their context is parsed as an `Example` is.
import type { Value } from '../../graph/dispatch/bind.js';
import {
  checkEntryCount,
  expectDType,
  type HostArray,
  hostOp,
  int64s,
  type ResultType,
  rejectShape,
  rejectValue,
  type Strings,
} from '../../lib/host-op.js';
import { sparseTypes, splitsOf } from '../../lib/sparse/rows.js';
import { sizeOf } from '../../runtime/core/stored.js';
import { quote } from '../../runtime/errors.js';
import { decodeText } from '../../runtime/text.js';
import { arrayOf, checkFeatureType, type FeatureSpec, type Item, readEntries, readItems } from './examples.js';

const FEATURE_LISTS = 2;

/** For each example, the items of each step. */
type Steps = Item[][][];
type Inputs = [serialized: Strings, keys: Strings, mayBeMissing: HostArray<Uint8Array>];

const longest = (lists: readonly { length: number }[]): number =>
  lists.reduce((most, { length }) => Math.max(most, length), 0);
const lengthsOf = (lists: readonly { length: number }[]): number[] => lists.map(({ length }) => length);

/** The values, padded with zeros to the most steps, and each example's number of steps. */
function dense(
  examples: Steps,
  { dtype, shape }: FeatureSpec & { form: 'dense' },
  batch: readonly number[],
  key: string,
): HostArray[] {
  const [size, steps] = [sizeOf(shape as number[]), longest(examples)];
  if (examples.flat().some(({ length }) => length !== size))
    rejectValue(`each step of the feature ${quote(key)} must have ${size} values`);
  checkEntryCount(examples.length * steps * size);
  const zero = dtype === 'string' ? new Uint8Array() : 0;
  const padded = examples.flatMap((example) =>
    example.flat().concat(Array((steps - example.length) * size).fill(zero)),
  );
  return [arrayOf(padded, dtype, [...batch, steps, ...(shape as number[])]), int64s(lengthsOf(examples), batch)];
}

function sparse(examples: Steps, values: HostArray, batch: readonly number[]): HostArray[] {
  const rowOf = (example: number): number[] => batch.map(() => example);
  const indices = examples.flatMap((steps, example) =>
    steps.flatMap((items, step) => items.flatMap((_, i) => [...rowOf(example), step, i])),
  );
  return [
    int64s(indices, [values.data.length, batch.length + 2]),
    values,
    int64s([...batch, longest(examples), longest(examples.flat())]),
  ];
}

function parse([serialized, keys, mayBeMissing]: Inputs, specs: readonly FeatureSpec[]): HostArray[] {
  if (serialized.shape.length > 1) rejectShape('the examples must be one string, or a vector of them');
  if (keys.data.length !== specs.length)
    rejectShape(`there are ${keys.data.length} keys for ${specs.length} feature lists`);
  const messages = serialized.data.map((bytes, i) => readEntries(bytes, i, FEATURE_LISTS));
  let denseSeen = 0;
  return specs.flatMap((spec, i) => {
    const key = decodeText(keys.data[i]);
    const lists = messages.map((message) => message.get(key));
    const examples = lists.map((list) =>
      (list?.messages(1) ?? []).map((step) => readItems(step, spec.dtype, key) ?? []),
    );
    if (spec.form === 'dense') {
      if (!mayBeMissing.data[denseSeen++] && lists.includes(undefined)) {
        rejectValue(`example ${lists.indexOf(undefined)} lacks the feature list ${quote(key)}`);
      }
      return dense(examples, spec, serialized.shape, key);
    }
    const values = arrayOf(examples.flat(2), spec.dtype);
    if (spec.form === 'sparse') return sparse(examples, values, serialized.shape);
    return [values, ...[examples, examples.flat()].map((rows) => int64s(splitsOf(lengthsOf(rows))))];
  });
}

const parseOp = /* @__PURE__ */ hostOp('parseFeatureLists', parse);

function typesOf(spec: FeatureSpec, batch: Value['shape']): ResultType[] {
  const dtype = checkFeatureType(spec.dtype);
  if (spec.form === 'ragged') return [dtype, 'int64' as const, 'int64' as const].map((each) => [each, [null]]);
  if (spec.form !== 'dense') return sparseTypes(dtype, batch && batch.length + 2);
  if (spec.shape.includes(null)) rejectShape("the shape of a feature list's step must be known");
  return [
    [dtype, batch && [...batch, null, ...spec.shape]],
    ['int64', batch],
  ];
}

/**
 * Gives the parts of each feature list: a dense one's values and lengths, a sparse one's three, and a ragged one's values
 * and two levels of splits. `mayBeMissing` has a bool for each dense one.
 */
export function parseFeatureLists(
  serialized: Value,
  keys: Value,
  specs: readonly FeatureSpec[],
  mayBeMissing: Value,
): Value[][] {
  if (specs.length === 0) return [];
  const inputs = [
    expectDType('the examples', serialized, 'string'),
    expectDType('the keys', keys, 'string'),
    expectDType('the flags', mayBeMissing, 'bool'),
  ];
  const types = specs.map((spec) => typesOf(spec, serialized.shape));
  const results = parseOp(inputs, types.flat(), specs);
  return types.map(({ length }) => results.splice(0, length));
}
