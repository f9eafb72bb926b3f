// Parses `tf.train.Example` messages, which serving signatures take. Field numbers are those of feature.proto.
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
import { sparseLayout, sparseTypes, splitsOf } from '../../lib/sparse/rows.js';
import { sizeOf } from '../../runtime/core/stored.js';
import type { DType } from '../../runtime/dtypes.js';
import { quote, refuse } from '../../runtime/errors.js';
import { decodeText } from '../../runtime/text.js';
import type { Fail } from '../failure.js';
import { Message } from '../protobuf/message.js';

const FEATURES = 1;
/** In the order of the fields of a `Feature`. */
const FEATURE_TYPES: readonly DType[] = ['string', 'float32', 'int64'];

/**
 * How a feature is given. A dense one has a shape, whose first size may be null for as many rows as the longest example
 * has. A sparse one gives its indices, values and dense shape, and a ragged one its values and row splits.
 */
export type FeatureSpec = { readonly dtype: DType } & (
  | { readonly form: 'sparse' | 'ragged' }
  | { readonly form: 'dense'; readonly shape: readonly (number | null)[] }
);

export type Item = Uint8Array | number | bigint;
/** Undefined for an example that lacks the feature. */
type Rows = (Item[] | undefined)[];

/** The map in a field of the example at `position`. */
export function readEntries(bytes: Uint8Array, position: number, field: number): Map<string, Message> {
  const fail: Fail = () => rejectValue(`string ${position} is not a serialized example`);
  // Examples that were concatenated stand for their union.
  return new Map(
    new Message(bytes, fail).messages(field).flatMap((features) => [...features.map(1, (entry) => entry.message(2))]),
  );
}

export function readItems(feature: Message | undefined, dtype: DType, key: string): Item[] | undefined {
  const held = FEATURE_TYPES[(feature?.lastField ?? 0) - 1];
  if (!feature || !held) return undefined;
  if (held !== dtype) rejectValue(`the feature ${quote(key)} is ${held}, not ${dtype}`);
  const list = feature.message(feature.lastField);
  return dtype === 'string' ? list.byteStrings(1) : dtype === 'float32' ? list.floats(1) : list.integers(1);
}

export function arrayOf(items: Item[], dtype: DType, shape: readonly number[] = [items.length]): HostArray {
  if (dtype === 'string') return { shape, data: items as Uint8Array[] };
  return {
    shape,
    data: dtype === 'float32' ? Float32Array.from(items as number[]) : BigInt64Array.from(items as bigint[], BigInt),
  };
}

/** Gives each example's items at full length, and their shape. */
function denseRows(rows: Rows, shape: readonly (number | null)[], fallback: Item[], key: string): [Item[][], number[]] {
  const isOpen = shape[0] === null;
  const sizes = shape.slice(Number(isOpen)) as number[];
  const size = sizeOf(sizes);
  if (isOpen ? fallback.length !== 1 : fallback.length > 0 && fallback.length !== size) {
    rejectShape(`the default of ${quote(key)} has ${fallback.length} values, not ${isOpen ? 1 : size}`);
  }
  const longest = isOpen ? rows.reduce((most, row) => Math.max(most, row?.length ?? 0), 0) : size;
  checkEntryCount(longest * rows.length);
  const filled = rows.map((row, i) => {
    if (!row && !isOpen && fallback.length < size)
      rejectValue(`example ${i} lacks the feature ${quote(key)}, which has no default`);
    if (row && (isOpen ? row.length % size !== 0 : row.length !== size)) {
      rejectValue(
        `the feature ${quote(key)} of example ${i} has ${row.length} values, not ${isOpen ? 'a multiple of ' : ''}${size}`,
      );
    }
    return isOpen ? Array.from({ length: longest }, (_, at) => row?.[at] ?? fallback[0]) : (row ?? fallback);
  });
  return [filled, isOpen ? [longest / size || 0, ...sizes] : sizes];
}

/** The inputs: the examples, the keys, and a default for each dense feature. */
function parse(
  [serialized, keys, ...defaults]: [Strings, Strings, ...HostArray[]],
  specs: readonly FeatureSpec[],
): HostArray[] {
  if (serialized.shape.length > 1) rejectShape('the examples must be one string, or a vector of them');
  if (keys.data.length !== specs.length) rejectShape(`there are ${keys.data.length} keys for ${specs.length} features`);
  const examples = serialized.data.map((bytes, i) => readEntries(bytes, i, FEATURES));
  return specs.flatMap((spec, i) => {
    const key = decodeText(keys.data[i]);
    const rows = examples.map((features) => readItems(features.get(key), spec.dtype, key));
    if (spec.form === 'dense') {
      const [filled, shape] = denseRows(rows, spec.shape, Array.from<Item>(defaults.shift()?.data ?? []), key);
      return arrayOf(filled.flat(), spec.dtype, [...serialized.shape, ...shape]);
    }
    const [lengths, values] = [
      rows.map((row) => row?.length ?? 0),
      arrayOf(
        rows.flatMap((row) => row ?? []),
        spec.dtype,
      ),
    ];
    if (spec.form === 'ragged') return [values, int64s(serialized.shape.length === 0 ? [] : splitsOf(lengths))];
    if (serialized.shape.length === 0)
      return [int64s([...Array(lengths[0]).keys()], [lengths[0], 1]), values, int64s(lengths)];
    const [indices, shape] = sparseLayout(lengths);
    return [indices, values, shape];
  });
}

const parseOp = /* @__PURE__ */ hostOp('parseExample', parse);

export function checkFeatureType(dtype: DType): DType {
  return FEATURE_TYPES.includes(dtype)
    ? dtype
    : refuse('INVALID_DTYPE', '', `a feature is ${FEATURE_TYPES.join(' or ')}, not ${dtype}`);
}

function typesOf(spec: FeatureSpec, batch: Value['shape']): ResultType[] {
  const dtype = checkFeatureType(spec.dtype);
  if (spec.form === 'ragged')
    return [
      [dtype, [null]],
      ['int64', [null]],
    ];
  if (spec.form !== 'dense') return sparseTypes(dtype, batch && batch.length + 1);
  if (spec.shape.includes(null, 1)) rejectShape("only the first size of a feature's shape may be unknown");
  return [[dtype, batch && [...batch, ...spec.shape]]];
}

/** Gives the parts of each feature. `keys` is a vector, and an empty default makes its dense feature required. */
export function parseExamples(
  serialized: Value,
  keys: Value,
  specs: readonly FeatureSpec[],
  defaults: readonly Value[],
): Value[][] {
  if (specs.length === 0) return [];
  const dense = specs.filter(({ form }) => form === 'dense');
  if (defaults.length !== dense.length)
    rejectShape(`there are ${defaults.length} defaults for ${dense.length} dense features`);
  const inputs = [
    expectDType('the examples', serialized, 'string'),
    expectDType('the keys', keys, 'string'),
    ...defaults.map((fallback, i) => expectDType('a default', fallback, dense[i].dtype)),
  ];
  const types = specs.map((spec) => typesOf(spec, serialized.shape));
  const results = parseOp(inputs, types.flat(), specs);
  return types.map(({ length }) => results.splice(0, length));
}
