// TensorFlow 2's tensor lists, and TensorFlow 1's tensor arrays, whose flow value here carries the list itself.
import { bind, bindAll, type Value } from '../../../../graph/dispatch/bind.js';
import type { GraphNode, PartialShape } from '../../../../graph/node.js';
import type { Attrs, Converters } from '../converters/converter.js';
import { edgeOf } from '../import/edge.js';
import type { TensorArray } from '../import/resources.js';
import type { Rule, Rules } from '../import/step.js';
import { checkShape } from './structure.js';

const ANY_SHAPE = -1;

const items = (attrs: Attrs) => ({ dtype: attrs.dtype('element_dtype') });

/** `ops` holds the other converters, two of which serve lists as well as numbers. */
export const listConverters = (ops: Converters): Converters => ({
  EmptyTensorList: ([shape, most], attrs) => bind('list.reserve', [shape, 0, most], items(attrs)),
  TensorListReserve: (inputs, attrs) => bind('list.reserve', inputs, items(attrs)),
  TensorListFromTensor: (inputs) => bind('list.fromTensor', inputs),
  TensorListGetItem: (inputs, attrs) => bind('list.get', inputs, items(attrs)),
  TensorListSetItem: (inputs, attrs) =>
    bind('list.set', inputs, { resizes: attrs.bool('resize_if_index_out_of_bounds') }),
  TensorListPushBack: (inputs) => bind('list.push', inputs),
  TensorListPopBack: (inputs, attrs) => bindAll('list.pop', inputs, items(attrs)),
  TensorListLength: (inputs) => bind('list.length', inputs),
  TensorListStack: (inputs, attrs) =>
    bind('list.stack', inputs, { ...items(attrs), length: attrs.int('num_elements') }),
  TensorListGather: (inputs, attrs) => bind('list.gather', inputs, items(attrs)),
  TensorListConcatV2: ([list], attrs) => bindAll('list.concat', [list, ANY_SHAPE], items(attrs)),
  TensorListScatterIntoExistingList: (inputs) => bind('list.scatter', inputs, { resizes: true }),
  TensorListScatterV2: ([rows, indices, shape, length], attrs) => {
    const empty = bind('list.reserve', [shape, bind('maximum', [length, 0])], items(attrs));
    return bind('list.scatter', [empty, rows, indices], { resizes: true });
  },
  ZerosLike: (inputs, attrs) =>
    inputs[0].dtype === 'variant' ? bind('list.zerosLike', inputs) : ops.ZerosLike(inputs, attrs),
  AddN: (inputs, attrs) =>
    inputs[0]?.dtype === 'variant'
      ? inputs.reduce((sum, list) => bind('list.add', [sum, list]))
      : ops.AddN(inputs, attrs),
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
    const list = bind('list.reserve', [shapeInput(elementShape), step.value(0)], { dtype }) as GraphNode;
    return [edgeOf({ kind: 'array', dtype, elementShape, grows: attrs.bool('dynamic_size') }), step.output(list)];
  },
  TensorArrayReadV3: onArray((list, [index], { dtype, elementShape }) =>
    bind('list.get', [list, index, shapeInput(elementShape)], { dtype }),
  ),
  TensorArrayWriteV3: onArray((list, inputs, { grows }) => bind('list.set', [list, ...inputs], { resizes: grows })),
  TensorArrayScatterV3: onArray((list, [indices, rows], { grows }) =>
    bind('list.scatter', [list, rows, indices], { resizes: grows }),
  ),
  TensorArrayGatherV3: onArray((list, [indices], { dtype }, attrs) =>
    bind('list.gather', [list, indices, shapeInput(checkShape(attrs.shape('element_shape')))], { dtype }),
  ),
  TensorArrayConcatV3: onArray((list, _, { dtype }, attrs) =>
    bindAll('list.concat', [list, shapeInput(checkShape(attrs.shape('element_shape_except0')))], { dtype }),
  ),
  TensorArraySizeV3: onArray((list) => bind('list.length', [list])),
  TensorArrayCloseV3: () => [],
});
