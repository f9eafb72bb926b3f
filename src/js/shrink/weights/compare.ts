import { type Comparison, type ErrorSums, errorSums, summarizeError } from '../../api/compare.js';
import { fromBytes } from '../../api/index.js';
import { checkOptions } from '../../runtime/arguments.js';
import { type DType, dtypeInfo } from '../../runtime/dtypes.js';
import { formatShape, quote } from '../../runtime/errors.js';
import { tidy } from '../../runtime/scope.js';
import { Context, WEIGHTS_OPTIONS, type WeightsOptions, type WeightsWarning } from './context.js';
import { addErrors, NO_ERROR } from './error-sums.js';
import { type Checkpoint, openCheckpoint, requireReadable } from './input/checkpoint.js';
import type { WeightsSource } from './input/source.js';
import { readableCount, type StoredTensor, storedBytes, typeName } from './input/stored-tensor.js';
import { valueDType, valuePieces } from './input/values.js';

/** A row of a {@link WeightsComparison}. */
export interface ComparedTensor {
  /** Its name in the reference. */
  name: string;
  /** The shape that both have. */
  shape: readonly number[];
  /** Its dtype in the reference. */
  referenceDtype: string;
  /** Its dtype in the other file. */
  otherDtype: string;
  /** Its size in the reference, with any scales and zero points. */
  referenceBytes: number;
  /** Its size in the other file. */
  otherBytes: number;
  /** The other's error. */
  error: Comparison;
}

/** What {@link compareWeights} gives. */
export interface WeightsComparison {
  /** Over all the compared tensors. */
  error: Comparison;
  /** The tensors that both files have. */
  tensors: ComparedTensor[];
  /** The others, and why they were not compared. */
  skipped: { name: string; reason: string }[];
  /** What else the user should hear of. */
  warnings: WeightsWarning[];
}

type Pair = [reference: StoredTensor, other: StoredTensor];

/** A complex value is compared as its two parts, and a boolean as 0 or 1. */
const COMPARED_AS: Partial<Record<DType, DType>> = { complex64: 'float32', complex128: 'float64', bool: 'uint8' };

/** Why two tensors of one name cannot be compared, if they cannot. */
function mismatch(pair: Pair): string | undefined {
  const shapes = pair.map(({ shape }) => formatShape(shape));
  if (shapes[0] !== shapes[1]) return `the shapes differ: ${shapes.join(' and ')}`;
  if (pair.some(({ member }) => member !== undefined)) return 'it holds strings, not numbers';
  const unapplied = pair.filter((tensor) => tensor.foreign?.values === tensor);
  if (unapplied.length === 1) return 'another tool quantized it, in a layout that is not supported';
  const kinds = pair.map((t) => (t.opaque ? typeName(t) : dtypeInfo(t.dtype).kind === 'complex'));
  return kinds[0] === kinds[1] ? undefined : `the dtypes cannot be compared: ${pair.map(typeName).join(' and ')}`;
}

/** A checkpoint's tensors by name, with another tool's scales applied to their values. */
function comparable({ tensors }: Checkpoint): Map<string, StoredTensor> {
  const shown = tensors.flatMap((tensor) => {
    const { foreign } = tensor;
    if (!foreign?.restored) return tensor;
    if (tensor !== foreign.values) return foreign.parameters.includes(tensor) ? [] : tensor;
    const byteLength = foreign.parameters.reduce((sum, part) => sum + part.byteLength, tensor.byteLength);
    return { ...foreign.restored, byteLength, foreign };
  });
  return new Map(shown.map((tensor) => [tensor.name, tensor]));
}

/** The dtype that a tensor is stored in, even if it is compared as the floats that it stands for. */
function storedType(tensor: StoredTensor): string {
  return typeName(tensor.read === tensor.foreign?.restored?.read ? tensor.foreign.values : tensor);
}

function pairUp(reference: Checkpoint, other: Checkpoint, context: Context) {
  const references = comparable(reference);
  // The tensor of an .npy file has no name of its own.
  const unnamed =
    [reference, other].every(({ tensors }) => tensors.length === 1) &&
    [reference, other].some(({ files }) => files[0].format === 'npy');
  const others = unnamed ? new Map([[reference.tensors[0].name, other.tensors[0]]]) : comparable(other);

  const pairs: Pair[] = [];
  const skipped: WeightsComparison['skipped'] = [];
  for (const name of context.select([...new Set([...references.keys(), ...others.keys()])])) {
    const [a, b] = [references.get(name), others.get(name)];
    for (const tensor of [a, b]) if (tensor) requireReadable(tensor, context);
    const reason = a && b ? mismatch([a, b]) : `only in ${(a ? reference : other).input.name}`;
    if (reason) skipped.push({ name, reason });
    else pairs.push([a, b] as Pair);
  }
  return { pairs, skipped };
}

/** Walks both tensors in step, though their quantization may cut them into different pieces. */
async function measure(pair: Pair, pieceSize: number, advance: (elements: number) => void): Promise<ErrorSums> {
  const sides = pair.map((tensor) => {
    const stored = valueDType(tensor);
    const dtype = COMPARED_AS[stored] ?? stored;
    return {
      dtype,
      width: dtypeInfo(dtype).bytes,
      pieces: valuePieces(tensor, pieceSize),
      bytes: new Uint8Array(0) as Uint8Array,
    };
  });
  let sums = NO_ERROR;
  for (;;) {
    for (const side of sides) {
      if (side.bytes.length) continue;
      const next = await side.pieces.next();
      if (next.done) return sums;
      const [range, bytes] = next.value;
      side.bytes = bytes;
      advance(range.count / 2);
    }
    const count = Math.min(...sides.map(({ bytes, width }) => bytes.length / width));
    const pieceSums = tidy(() => {
      const [a, b] = sides.map(({ bytes, width, dtype }) =>
        fromBytes(bytes.subarray(0, count * width), dtype, [count]),
      );
      return errorSums(a, b);
    });
    sums = addErrors(sums, pieceSums);
    for (const side of sides) side.bytes = side.bytes.subarray(count * side.width);
  }
}

/** Measures the error of one weights file against another, pairing tensors by name. Either may be quantized or sharded. */
export async function compareWeights(
  reference: WeightsSource,
  other: WeightsSource,
  options?: WeightsOptions,
): Promise<WeightsComparison> {
  const context = new Context('compareWeights', checkOptions('compareWeights', options, WEIGHTS_OPTIONS));
  const { pairs, skipped } = pairUp(
    await openCheckpoint(reference, context),
    await openCheckpoint(other, context),
    context,
  );
  if (pairs.length === 0) {
    const reasons = skipped.slice(0, 3).map(({ name, reason }) => `${quote(name)}: ${reason}`);
    context.reject(['there is no tensor to compare', ...reasons].join('; '));
  }
  const advance = context.progress(pairs.reduce((sum, [tensor]) => sum + readableCount(tensor), 0));
  const tensors: ComparedTensor[] = [];
  let total = NO_ERROR;
  for (const [a, b] of pairs) {
    const sums = await measure([a, b], context.pieceSize, (count) => advance(a.name, count));
    total = addErrors(total, sums);
    tensors.push({
      name: a.name,
      shape: a.shape,
      referenceDtype: storedType(a),
      otherDtype: storedType(b),
      referenceBytes: storedBytes(a),
      otherBytes: storedBytes(b),
      error: summarizeError(sums),
    });
  }
  return { error: summarizeError(total), tensors, skipped, warnings: context.warnings };
}
