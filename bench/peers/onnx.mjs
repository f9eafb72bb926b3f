// A fed input would be copied in on every run, so inputs are the model's initializers, with graph optimization off
// to keep it from folding the work away. The output is always copied out.
import * as ort from 'onnxruntime-web/wasm';
import { widenFloat16 } from '../race/float16.mjs';
import { ElementType, encodeModel, node } from './onnx-model.mjs';

ort.env.wasm.numThreads = 1;

/** @typedef {import('../race/contender.js').Untyped} Value */

/** @type {Value} */
let session;

/** @param {Value} x @param {keyof ElementType} dtype */
const cast = (x, dtype) => node('Cast', [x], { to: ElementType[dtype] });
/** @param {number} value */
const scalar = (value) => ({ values: Float32Array.of(value), shape: [] });
/** @param {Value} x */
const uniform = ({ shape }) => node('RandomUniform', [], { shape });
/** @param {Value} x @param {bigint} axis */
const sumAlong = (x, axis) => node('ReduceSum', [x, { values: BigInt64Array.of(axis), shape: [1] }], { keepdims: 0 });
/** Divides, rounds to nearest and saturates in one pass. @param {Value} x @param {Value} scale */
const quantize = (x, scale) => node('QuantizeLinear', [x, scale, { values: Int8Array.of(0), shape: [] }]);

/** @type {import('../race/contender.js').Contender<Value>} */
export const contender = {
  upload: (values, side) => ({ values, shape: [side, side] }),
  read: (result) => widenFloat16(result.data),
  free: (tensor) => tensor.dispose?.(),
  async compile(result) {
    session = await ort.InferenceSession.create(encodeModel(result), {
      graphOptimizationLevel: 'disabled',
      logSeverityLevel: 4,
    });
    const [output] = session.outputNames;
    return async () => (await session.run({}))[output];
  },
  async release() {
    await session?.release();
    session = undefined;
  },
  works: {
    // Rounding x + u - 1/2 to nearest is its shortest way to floor, clip and cast.
    stochasticCast: (x) => quantize(node('Add', [node('Add', [x, uniform(x)]), scalar(-0.5)]), scalar(1)),
    uniform,
    divideInt32: (a, b) => node('Div', [cast(a, 'float64'), cast(b, 'float64')]),
    divide: (a, b) => node('Div', [a, b]),
    onesLike: (x) => node('ConstantOfShape', [node('Shape', [x])], { value: { ...scalar(1), shape: [1] } }),
    castFloat16: (x) => cast(x, 'float16'),
    castInt8: (x) => cast(x, 'int8'),
    reduceSum: (x) => node('ReduceSum', [x]),
    matmul: (a, b) => node('MatMul', [a, b]),
    matmulFloat64: (a, b) => node('MatMul', [a, b]),
    add: (a, b) => node('Add', [a, b]),
    exp: (x) => node('Exp', [x]),
    tanh: (x) => node('Tanh', [x]),
    softmax: (x) => node('Softmax', [x]),
    transpose: (x) => node('Transpose', [x]),
    sumAxis0: (x) => sumAlong(x, 0n),
    sumAxis1: (x) => sumAlong(x, 1n),
    quantize: (x) => quantize(x, node('Div', [node('ReduceMax', [node('Abs', [x])], { keepdims: 0 }), scalar(127)])),
  },
};
