// TensorFlow 2's tensor lists, and TensorFlow 1's tensor arrays, whose flow value here carries the list itself.

import { bind, type Value } from '../../../../graph/dispatch/bind.js';
import type { GraphNode, PartialShape } from '../../../../graph/node.js';
import * as ops from '../../../../lib/ops.js';
import type { Attrs, Converters } from '../converters/converter.js';
import type { TensorArray } from '../import/edge.js';
import { edgeOf } from '../import/edge.js';
import type { Rule, Rules } from '../import/step.js';
import { checkShape } from './structure.js';

const ANY_SHAPE = -1;

const items = (attrs: Attrs) => ({ dtype: attrs.dtype('element_dtype') });

/** Two of the other converters serve lists as well as numbers. */
export const listConverters = (converters: Converters): Converters => ({
  EmptyTensorList: ([shape, most], attrs) => ops.listReserve(shape, 0, most, items(attrs)),
  TensorListReserve: ([element, length, most], attrs) => ops.listReserve(element, length, most, items(attrs)),
  TensorListFromTensor: ([x, element]) => ops.listFromTensor(x, element),
  TensorListGetItem: ([list, index, element], attrs) => ops.listGet(list, index, element, items(attrs)),
  TensorListSetItem: ([list, index, item], attrs) =>
    ops.listSet(list, index, item, { resizes: attrs.bool('resize_if_index_out_of_bounds') }),
  TensorListPushBack: ([list, item]) => ops.listPush(list, item),
  TensorListPopBack: ([list, element], attrs) => ops.listPop(list, element, items(attrs)),
  TensorListLength: ([list]) => ops.listLength(list),
  TensorListStack: ([list, element], attrs) =>
    ops.listStack(list, element, { ...items(attrs), length: attrs.int('num_elements') }),
  TensorListGather: ([list, indices, element], attrs) => ops.listGather(list, indices, element, items(attrs)),
  TensorListConcatV2: ([list], attrs) => ops.listConcat(list, ANY_SHAPE, items(attrs)),
  TensorListScatterIntoExistingList: ([list, rows, indices]) => ops.listScatter(list, rows, indices, { resizes: true }),
  TensorListScatterV2: ([rows, indices, shape, length], attrs) => {
    const empty = ops.listReserve(shape, ops.maximum(length, 0), undefined, items(attrs));
    return ops.listScatter(empty, rows, indices, { resizes: true });
  },
  ZerosLike: (inputs, attrs) =>
    inputs[0].dtype === 'variant' ? bind('list.zerosLike', inputs) : converters.ZerosLike(inputs, attrs),
  AddN: (inputs, attrs) =>
    inputs[0]?.dtype === 'variant'
      ? inputs.reduce((sum, list) => ops.listAdd(sum, list))
      : converters.AddN(inputs, attrs),
});

function shapeInput(shape: PartialShape): Int32Array | number {
  return shape ? Int32Array.from(shape, (size) => size ?? ANY_SHAPE) : ANY_SHAPE;
}

/** The op takes the handle, its own inputs, and then the flow. */
const onArray =
  (build: (list: Value, inputs: Value[], array: TensorArray, attrs: Attrs) => Value | Value[]): Rule =>
  (step) => {
    const inputs = step.inputs.slice(1).map((edge) => step.valueOf(edge));
    const outputs = build(inputs[inputs.length - 1], inputs.slice(0, -1), step.resource(0, 'array'), step.attrs);
    return [outputs].flat().map((node) => step.output(node as GraphNode));
  };

export const tensorArrayRules = (): Rules => ({
  TensorArrayV3: (step) => {
    const { attrs } = step;
    const [dtype, elementShape] = [attrs.dtype('dtype'), checkShape(attrs.shape('element_shape'))];
    const list = ops.listReserve(shapeInput(elementShape), step.value(0), undefined, { dtype }) as GraphNode;
    return [edgeOf({ kind: 'array', dtype, elementShape, grows: attrs.bool('dynamic_size') }), step.output(list)];
  },
  TensorArrayReadV3: onArray((list, [index], { dtype, elementShape }) =>
    ops.listGet(list, index, shapeInput(elementShape), { dtype }),
  ),
  TensorArrayWriteV3: onArray((list, inputs, { grows }) => bind('list.set', [list, ...inputs], { resizes: grows })),
  TensorArrayScatterV3: onArray((list, [indices, rows], { grows }) =>
    ops.listScatter(list, rows, indices, { resizes: grows }),
  ),
  TensorArrayGatherV3: onArray((list, [indices], { dtype }, attrs) =>
    ops.listGather(list, indices, shapeInput(checkShape(attrs.shape('element_shape'))), { dtype }),
  ),
  TensorArrayConcatV3: onArray((list, _, { dtype }, attrs) =>
    ops.listConcat(list, shapeInput(checkShape(attrs.shape('element_shape_except0'))), { dtype }),
  ),
  TensorArraySizeV3: onArray((list) => ops.listLength(list)),
  TensorArrayCloseV3: () => [],
});
