// TensorFlow.js's lists change in place, forget their length and have no zeros for items that were never set. So a list
// is exported as one tensor, with a row for each item. A size of the items that is not known yet is 1, and it grows by
// broadcasting when the first item is written.
import type { Value } from '../../../graph/dispatch/bind.js';
import * as ops from '../../../lib/ops.js';
import { sizeAlong } from '../../../lib/scalars.js';
import type { ListFamily } from '../list-families.js';
import { asInt32, flat, ints, joinShapes, lacks, type Rule, type Rules, sizesOf } from './rule.js';

const isFixed = ({ item }: ListFamily): boolean => item?.includes(null) === false;

const onList =
  (build: (inputs: Value[], family: ListFamily, attributes: Parameters<Rule>[1]) => Value | Value[]): Rule =>
  (inputs, attributes, { list }) => {
    return list?.isUniform ? build(inputs, list, attributes) : lacks('of items that may differ in shape');
  };

/** The list with items of a shape, which they have already unless none was ever set. */
function withItems(list: Value, item: Value, family: ListFamily): Value {
  if (isFixed(family)) return list;
  const missing = ops.subtract(ops.add(ops.size(item), 1), ops.rank(list));
  const ranked = family.item
    ? list
    : ops.reshape(list, joinShapes(ops.shape(list), ops.ones(flat(missing), { dtype: 'int32' })));
  return (list.dtype === 'bool' ? ops.logicalAnd : ops.multiply)(ranked, ops.ones(item, { dtype: list.dtype }));
}

/** A declared shape has -1 for each size that it leaves open, and is itself -1 if it says nothing. */
const declared = (list: Value, element: Value, family: ListFamily): Value =>
  element.shape?.length === 1 ? withItems(list, ops.abs(asInt32(element)), family) : list;

function lengthened(list: Value, length: Value): Value {
  const more = ops.maximum(ops.subtract(length, sizeAlong(list, 0)), 0);
  return ops.concat([list, ops.zeros(joinShapes(more, sizesOf(list, 1)), { dtype: list.dtype })], 0);
}

function written(list: Value, rows: Value, indices: Value, family: ListFamily, resizes: unknown): Value {
  const whole = withItems(list, sizesOf(rows, 1), family);
  const long = resizes ? lengthened(whole, ops.add(ops.reduceMax(joinShapes(indices, -1)), 1)) : whole;
  return ops.scatterUpdate(long, rows, ops.reshape(indices, [-1, 1]));
}

export const listRules = (): Rules => ({
  'list.reserve': onList(([element, length], family) => {
    const item = ints(family.item?.map((size) => size ?? 1) ?? []);
    return declared(ops.zeros(joinShapes(length, item), { dtype: family.dtype }), element, family);
  }),
  'list.fromTensor': onList(([x]) => x),
  'list.zerosLike': onList(([list]) => ops.zerosLike(list)),
  'list.length': onList(([list]) => sizeAlong(list, 0)),
  'list.get': onList(([list, index, element], family) => {
    const row = ops.gather(list, flat(index), 0);
    return ops.squeeze(declared(row, element, family), { axes: [0] });
  }),
  'list.gather': onList(([list, indices, element], family) => declared(ops.gather(list, indices, 0), element, family)),
  'list.stack': onList(([list, element], family) => declared(list, element, family)),
  'list.set': onList(([list, index, item], family, { resizes }) =>
    written(list, ops.expandDims(item, 0), index, family, resizes),
  ),
  'list.scatter': onList(([list, rows, indices], family, { resizes }) => written(list, rows, indices, family, resizes)),
  'list.push': onList(([list, item], family) =>
    ops.concat([withItems(list, ops.shape(item), family), ops.expandDims(item, 0)], 0),
  ),
  'list.pop': onList(([given, element], family) => {
    const list = declared(given, element, family);
    return [ops.stridedSlice(list, [0], [-1], [1]), ops.gather(list, ops.subtract(sizeAlong(list, 0), 1), 0)];
  }),
  'list.concat': onList(([list]) => [
    ops.reshape(list, joinShapes(-1, sizesOf(list, 2))),
    ops.fill(ops.cast(sizeAlong(list, 1), { dtype: 'int64' }), sizesOf(list, 0, 1)),
  ]),
});
