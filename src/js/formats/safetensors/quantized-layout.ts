// How quantized tensors are stored in a safetensors file. docs/quantization.md documents it for other programs.

import { sizeOf } from '../../runtime/core/stored.js';
import { type DType, dtypeInfo } from '../../runtime/dtypes.js';
import { describe, formatShape, quote } from '../../runtime/errors.js';
import { type Fail, failIn } from '../failure.js';
import { isRecord, isSizeList } from '../tensors.js';
import { codeOfDType, type Declaration, type Extent, type SafetensorsEntry } from './header.js';

export const SCHEME_KEY = 'tensorcast.quantization';
const VERSION = 1;

export const QUANTIZED_DTYPES: readonly DType[] = [
  'int8',
  'uint8',
  'int16',
  'uint16',
  'int4',
  'uint4',
  'float8_e4m3fn',
  'float8_e5m2',
  'float8_e4m3fnuz',
  'float8_e4m3b11fnuz',
  'float8_e5m2fnuz',
  'float4_e2m1fn',
];

export const QUANTIZABLE_DTYPES: readonly DType[] = ['float16', 'bfloat16', 'float32', 'float64'];

/** Which elements share a scale: all of them, those at one index of `axis`, or `blockSize` neighbours along it. */
export interface Grouping {
  axis?: number;
  blockSize?: number;
}

/** A tensor of a file, without its values. */
export interface TensorSpec {
  name: string;
  dtype: DType;
  shape: readonly number[];
  /** What a safetensors header says instead, for a dtype that the format or this library lacks. */
  declared?: Omit<Declaration, 'name'>;
}

export interface Quantization<Part> extends Grouping {
  originalDtype: DType;
  scale: Part;
  zeroPoint?: Part;
}

/** An output tensor, with its scale and zero point if it is quantized. */
export interface PlannedTensor extends TensorSpec {
  quantization?: Quantization<TensorSpec>;
}

export type SchemePart = Required<TensorSpec> & { extent: Extent };
export type QuantizedEntry = SchemePart & { quantization: Quantization<SchemePart> };

/** The shape of the scales, as in ONNX's QuantizeLinear. */
export function scaleShape(shape: readonly number[], { axis, blockSize }: Grouping): number[] {
  if (axis === undefined) return [];
  if (blockSize === undefined) return [shape[axis]];
  return shape.map((size, i) => (i === axis ? Math.ceil(size / blockSize) : size));
}

/** Values, scales or zero points. 4-bit values are packed into a flat U8, and a dtype with no code is a U8. */
function quantizedPart(name: string, dtype: DType, shape: readonly number[]): Required<TensorSpec> {
  const declared =
    dtypeInfo(dtype).bits === 4
      ? { code: 'U8', shape: [Math.ceil(sizeOf(shape) / 2)] }
      : { code: codeOfDType(dtype) ?? 'U8', shape };
  return { name, dtype, shape, declared };
}

/** The parts of a tensor once it is quantized to `dtype`. Their names avoid those in `taken`, and are added to it. */
export function planQuantized(
  { name, shape, dtype: originalDtype }: TensorSpec,
  dtype: DType,
  grouping: Grouping,
  hasZeroPoint: boolean,
  taken: Set<string>,
): Required<PlannedTensor> {
  const part = (partName: string, partDtype: DType): TensorSpec => {
    if (taken.has(partName)) return part(`${partName}_`, partDtype);
    taken.add(partName);
    return quantizedPart(partName, partDtype, scaleShape(shape, grouping));
  };
  const scale = part(`${name}.scale`, 'float32');
  const zeroPoint = hasZeroPoint ? part(`${name}.zero_point`, dtype) : undefined;
  return { ...quantizedPart(name, dtype, shape), quantization: { ...grouping, originalDtype, scale, zeroPoint } };
}

/** The metadata entry that describes the quantized tensors, if there are any. */
export function formatScheme(tensors: readonly PlannedTensor[]): [key: string, json: string][] {
  const entries = [...tensors]
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap(({ name, dtype, shape, quantization }) => {
      if (!quantization) return [];
      const { originalDtype, axis, blockSize, scale, zeroPoint } = quantization;
      return [[name, { dtype, shape, originalDtype, axis, blockSize, scale: scale.name, zeroPoint: zeroPoint?.name }]];
    });
  return entries.length
    ? [[SCHEME_KEY, JSON.stringify({ version: VERSION, tensors: Object.fromEntries(entries) })]]
    : [];
}

function parseScheme(json: string, fail: Fail): Record<string, unknown> {
  let scheme: unknown;
  try {
    scheme = JSON.parse(json);
  } catch {
    // Reported below.
  }
  if (isRecord(scheme) && scheme.version !== VERSION) {
    fail(
      `its quantization scheme has version ${describe(scheme.version)}, but this tensorcast reads ${VERSION}; upgrade it`,
    );
  }
  return isRecord(scheme) && isRecord(scheme.tensors) ? scheme.tensors : fail(`its ${SCHEME_KEY} metadata is damaged`);
}

export function isIntegerIn(value: unknown, low: number, high: number): value is number {
  return Number.isSafeInteger(value) && (value as number) >= low && (value as number) <= high;
}

/** The file's quantized tensors by name. Their parts are removed from `entries`. */
export function takeQuantized(
  json: string | undefined,
  entries: Map<string, SafetensorsEntry>,
  fail: Fail,
): Map<string, QuantizedEntry> {
  const quantized = new Map<string, QuantizedEntry>();
  if (json === undefined) return quantized;
  for (const [name, fields] of Object.entries(parseScheme(json, fail))) {
    const damaged = (problem: string) => failIn(fail, name)(`its ${SCHEME_KEY} metadata is damaged: ${problem}`);
    if (!isRecord(fields)) return damaged('it is not an object');
    const invalid = (field: string) => damaged(`${field} is ${describe(fields[field])}`);
    const integer = (field: string, low: number, high: number) => {
      const value = fields[field];
      return value === undefined || isIntegerIn(value, low, high) ? value : invalid(field);
    };
    const text = (field: string) => (typeof fields[field] === 'string' ? fields[field] : invalid(field));
    const take = (partName: string, dtype: DType, shape: number[]): SchemePart => {
      const entry = entries.get(partName) ?? damaged(`the tensor ${quote(partName)} is missing`);
      const part = quantizedPart(entry.name, dtype, shape);
      const [found, wanted] = [entry, part.declared].map(({ code, shape }) => `${code} ${formatShape(shape)}`);
      if (found !== wanted) damaged(`${quote(entry.name)} should be ${wanted}, but is ${found}`);
      entries.delete(entry.name);
      return { ...part, extent: entry };
    };

    const dtype = QUANTIZED_DTYPES.find((known) => known === fields.dtype) ?? invalid('dtype');
    const originalDtype =
      QUANTIZABLE_DTYPES.find((known) => known === fields.originalDtype) ?? invalid('originalDtype');
    const shape = isSizeList(fields.shape) ? fields.shape : invalid('shape');
    const axis = integer('axis', 0, shape.length - 1);
    const blockSize = integer('blockSize', 1, axis === undefined ? 0 : Infinity);
    const scales = scaleShape(shape, { axis, blockSize });
    const scale = take(text('scale'), 'float32', scales);
    const zeroPoint = fields.zeroPoint === undefined ? undefined : take(text('zeroPoint'), dtype, scales);
    quantized.set(name, {
      ...take(name, dtype, shape),
      quantization: { originalDtype, axis, blockSize, scale, zeroPoint },
    });
  }
  return quantized;
}
