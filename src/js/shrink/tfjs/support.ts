// What TensorFlow.js 4.22 can run, and the other ways to say what it cannot.

import { dtypeOfEnum } from '../../formats/protobuf/enum.js';
import { Attrs } from '../../models/frontends/tensorflow/converters/converter.js';
import { ATTRIBUTE_DEFAULTS } from '../../models/frontends/tensorflow/converters/registry.js';
import type { AttrValue, NodeDef } from '../../models/frontends/tensorflow/definition.js';
import type { DType } from '../../runtime/dtypes.js';
import { scalarNode } from './flatten.js';

/** The ops that both it and this package run, with the same meaning. */
const SHARED_OPS = `Abs Acos Acosh Add AddN AddV2 All Any ArgMax ArgMin Asin Asinh Atan Atan2 Atanh AvgPool BatchMatMul
BatchMatMulV2 BatchToSpaceND BiasAdd Bincount BitwiseAnd BroadcastArgs BroadcastTo Cast Ceil ClipByValue Complex
ComplexAbs Concat ConcatV2 Const Conv2D Conv2DBackpropInput Cos Cosh CropAndResize Cumprod Cumsum DenseBincount
DepthToSpace DepthwiseConv2dNative Div DivNoNan Einsum Elu EmptyTensorList Enter Equal Erf Exit Exp ExpandDims Expm1 FFT
Fill Floor FloorDiv FloorMod FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3 FusedDepthwiseConv2dNative Gather GatherNd
GatherV2 Greater GreaterEqual HashTableV2 IFFT IRFFT Identity If Imag InitializeTableV2 IsFinite IsInf IsNan LRN
LeakyRelu Less LessEqual LinSpace Log Log1p LogSoftmax LogicalAnd LogicalNot LogicalOr LookupTableFindV2
LookupTableImportV2 LookupTableSizeV2 LoopCond LowerBound MatMul Max MaxPool Maximum Mean Merge Min Minimum
MirrorPad Mul Neg NextIteration NoOp NonMaxSuppressionV2 NonMaxSuppressionV3 NonMaxSuppressionV4 NonMaxSuppressionV5
NotEqual OneHot OnesLike Pack Pad PadV2 Placeholder PlaceholderWithDefault Pow Prelu Prod RFFT RaggedTensorToTensor
RandomStandardNormal RandomUniform RandomUniformInt Range Rank Real RealDiv Reciprocal Relu Relu6 Reshape ResizeBilinear
ResizeNearestNeighbor ReverseV2 Round Rsqrt ScatterNd Select SelectV2 Selu Shape ShapeN Sigmoid Sign Sin Sinh Size Slice
Snapshot Softmax Softplus SpaceToBatchND SparseFillEmptyRows SparseReshape SparseSegmentMean SparseSegmentSum
SparseToDense Split SplitV Sqrt Square SquaredDifference Squeeze StatelessIf StatelessWhile StaticRegexReplace
StopGradient StridedSlice StringNGrams StringSplit StringToHashBucketFast Sub Sum Switch Tan Tanh TensorArrayConcatV3
TensorArrayGatherV3 TensorArrayReadV3 TensorArrayScatterV3 TensorArraySizeV3 TensorArrayV3 TensorArrayWriteV3
TensorListConcatV2 TensorListFromTensor TensorListGather TensorListGetItem TensorListLength TensorListPopBack
TensorListPushBack TensorListReserve TensorListSetItem TensorListStack TensorScatterUpdate Tile TopKV2 Transpose
TruncatedNormal Unique Unpack UpperBound Where While ZerosLike _FusedConv2D _FusedMatMul`;

const OTHER_NAMES: Record<string, string | undefined> = {
  BatchMatMulV3: 'BatchMatMulV2',
  Inv: 'Reciprocal',
  Rint: 'Round',
};
const HELD_DTYPES: readonly DType[] = ['float32', 'int32', 'bool', 'string', 'complex64', 'resource', 'variant'];
/** It holds these as int32, which differs only where they would wrap. */
export const WIDENED_DTYPES: readonly DType[] = ['int64', 'int8', 'uint8'];

/** What is known of the tensors that a node reads. */
export type ShapeOf = (tensor: string) => readonly (number | null)[] | null | undefined;

const textAttr = (text: string): AttrValue => ({ s: new TextEncoder().encode(text) });

/** Its defaults are not always TensorFlow's, so every attribute is spelled out. */
function withDefaults(node: NodeDef): NodeDef {
  const attrs = new Map(node.attrs);
  for (const [key, value] of Object.entries(ATTRIBUTE_DEFAULTS[node.op] ?? {})) {
    if (attrs.has(key)) continue;
    if (typeof value === 'string') attrs.set(key, textAttr(value));
    if (typeof value === 'boolean') attrs.set(key, { b: value });
    if (Array.isArray(value) && value.length > 0) attrs.set(key, { list: { i: value } });
    if (typeof value !== 'number') continue;
    attrs.set(
      key,
      /^T|type$|_idx$/.test(key)
        ? { type: value }
        : { [/alpha|beta|bias|epsilon|factor|value/.test(key) ? 'f' : 'i']: value },
    );
  }
  return { ...node, attrs };
}

/** Its einsum has no ellipsis, so each axis of one gets a letter, if their number is known. */
function withoutEllipsis(node: NodeDef, shapeOf: ShapeOf): NodeDef {
  const equation = new Attrs(node, 0).text('equation');
  const spare = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'].filter((letter) => !equation.includes(letter)).join('');
  const terms = equation.split(/,|->/);
  const counts = node.inputs.map((input, i) =>
    terms[i].includes('...') ? (shapeOf(input)?.length ?? Number.NaN) - terms[i].length + 3 : 0,
  );
  const most = Math.max(...counts);
  if (!(most <= spare.length)) return node;
  const spelled = terms.map((term, i) => term.replace('...', spare.slice(most - (counts[i] ?? most), most)));
  return {
    ...node,
    attrs: new Map(node.attrs).set('equation', textAttr(`${spelled.slice(0, -1)}->${spelled.at(-1)}`)),
  };
}

/** Its own op, run in a graph model, gives Keras's causal mask as all ones. */
function bandPart({ name, inputs: [x, ...counts] }: NodeDef): NodeDef[] {
  const at = (ending: string): string => `${name}/${ending}`;
  const int32: [string, AttrValue][] = [['DstT', { type: 3 }]];
  const step = (ending: string, op: string, ...inputs: string[]): NodeDef =>
    withDefaults({ name: ending ? at(ending) : name, op, inputs, attrs: new Map(op === 'Cast' ? int32 : []) });
  const nodes = [
    step('whole', 'Cast', x),
    step('ones', 'OnesLike', at('whole')),
    step('rank', 'Rank', x),
    scalarNode(at('zero'), 0, 'int32'),
  ];
  for (const side of [0, 1]) {
    nodes.push(
      scalarNode(at(`from_last_${side}`), 2 - side, 'int32'),
      step(`axis_${side}`, 'Sub', at('rank'), at(`from_last_${side}`)),
      step(`index_${side}`, 'Cumsum', at('ones'), at(`axis_${side}`)),
      step(`count_${side}`, 'Cast', counts[side]),
      step(`offset_${side}`, 'Sub', at(`index_${side}`), at(`index_${1 - side}`)),
      step(`near_${side}`, 'LessEqual', at(`offset_${side}`), at(`count_${side}`)),
      step(`open_${side}`, 'Less', at(`count_${side}`), at('zero')),
      step(`kept_${side}`, 'LogicalOr', at(`near_${side}`), at(`open_${side}`)),
    );
  }
  const kept = step('kept', 'LogicalAnd', at('kept_0'), at('kept_1'));
  return [...nodes, kept, step('zeros', 'ZerosLike', x), step('', 'SelectV2', kept.name, x, at('zeros'))];
}

/** Nodes that TensorFlow.js can run in place of one. The last has its name. */
export function rewritten(original: NodeDef, shapeOf: ShapeOf): NodeDef[] {
  const node = withDefaults({ ...original, op: OTHER_NAMES[original.op] ?? original.op });
  const { name, op, inputs, attrs } = node;
  const step = (ending: string, newOp: string, ...from: string[]): NodeDef => ({
    name: name + ending,
    op: newOp,
    inputs: from,
    attrs,
  });
  const one = (): NodeDef => scalarNode(`${name}/one`, 1, 'float32');
  if (op === 'Einsum') return [withoutEllipsis(node, shapeOf)];
  if (op === 'MatrixBandPart') return bandPart(node);
  if (op === 'Erfc') return [one(), step('/erf', 'Erf', inputs[0]), step('', 'Sub', `${name}/one`, `${name}/erf`)];
  if (op !== 'Softsign') return [node];
  const divisor = [step('/abs', 'Abs', inputs[0]), step('/sum', 'AddV2', `${name}/abs`, `${name}/one`)];
  return [one(), ...divisor, step('', 'RealDiv', inputs[0], `${name}/sum`)];
}

/** The dtypes that a node's attributes name. */
export function dtypesOf(node: NodeDef): DType[] {
  const numbers = [...node.attrs.values()].flatMap((value) => value.type ?? value.list?.type ?? []);
  return numbers.filter(Boolean).map((number) => dtypeOfEnum(number, (message) => new Attrs(node, 0).fail(message)));
}

function lackingVariant(node: NodeDef, shapeOf: ShapeOf): string | undefined {
  const { op, inputs } = node;
  const attrs = new Attrs(node, 0);
  const [channels, depth] = [shapeOf(inputs[0] ?? '')?.[3], shapeOf(inputs[1] ?? '')?.[2]];
  if (attrs.has('data_format') && attrs.text('data_format') !== 'NHWC') return 'channels first';
  if (op.startsWith('FusedBatchNorm') && attrs.bool('is_training')) return 'training';
  if (op === 'Einsum' && attrs.text('equation').includes('...')) return 'an ellipsis of unknown rank';
  if (op.endsWith('Conv2D') && channels && depth && channels !== depth) return 'groups';
  if (op === 'Conv2DBackpropInput' && attrs.ints('dilations').some((step) => step !== 1)) return 'dilation';
  const isArithmetic = /^(Add|AddV2|Sub|Mul|Sum|Prod)$/.test(op);
  return isArithmetic && dtypesOf(node).some((dtype) => dtype.endsWith('int8')) ? '8-bit integers' : undefined;
}

/** The ops and dtypes among `nodes` that TensorFlow.js lacks. */
export function lacking(nodes: readonly NodeDef[], shapeOf: ShapeOf): string[] {
  const ops = new Set(SHARED_OPS.split(/\s+/));
  const found = nodes.flatMap((node) => {
    const variant = ops.has(node.op) ? lackingVariant(node, shapeOf) : undefined;
    const dtypes = dtypesOf(node).filter((dtype) => ![...HELD_DTYPES, ...WIDENED_DTYPES].includes(dtype));
    return [...(ops.has(node.op) && !variant ? [] : [variant ? `${node.op} with ${variant}` : node.op]), ...dtypes];
  });
  return [...new Set(found)].sort();
}
