import { checkOptions } from '../../runtime/arguments.js';
import type { DType } from '../../runtime/dtypes.js';
import type { ErrorCode } from '../../runtime/errors.js';
import { Context, WEIGHTS_OPTIONS, type WeightsOptions, type WeightsWarning } from './context.js';
import { openCheckpoint } from './input/checkpoint.js';
import type { WeightsSource } from './input/source.js';
import { type StoredTensor, storedBytes, typeName } from './input/stored-tensor.js';

/** A row of {@link WeightsContents}. */
export interface InspectedTensor {
  /** Its name in the file. */
  name: string;
  /** Its dtype, or the file's name for a type that the library lacks. */
  dtype: string;
  /** The size of each axis. */
  shape: readonly number[];
  /** Its size, with any scales and zero points. */
  bytes: number;
  /** How it is quantized, with the names of its scale and zero point. */
  quantization?: { originalDtype: DType; axis?: number; blockSize?: number; scale: string; zeroPoint?: string };
  /** The name of its scale, if another tool quantized it. */
  scaledBy?: string;
  /** Why this member of an .npz file cannot be read. Converting the file needs it excluded. */
  unreadable?: { code: ErrorCode; detail: string; isDamaged: boolean };
}

/** What {@link inspectWeights} gives. */
export interface WeightsContents {
  /** As told from the contents. */
  format: 'safetensors' | 'npy' | 'npz';
  /** The size of the file, or of all the shards and their index. */
  bytes: number;
  /** How many files hold the tensors, if there are several. */
  shards?: number;
  /** Without the entry that describes quantized tensors. */
  metadata: Record<string, string>;
  /** The selected tensors, in the file's order. */
  tensors: InspectedTensor[];
  /** What the user should hear of. */
  warnings: WeightsWarning[];
}

/** As against a member that is sound, but is text, objects or no array at all. */
const isDamaged = ({ unreadable, member = '' }: StoredTensor): boolean =>
  unreadable?.code !== 'INVALID_DTYPE' && member.endsWith('.npy') && unreadable?.context.foreignDType === undefined;

function summarize(tensor: StoredTensor): InspectedTensor {
  const { name, shape, quantization, foreign, unreadable } = tensor;
  return {
    name,
    dtype: typeName(tensor),
    shape,
    bytes: storedBytes(tensor),
    quantization: quantization && {
      ...quantization,
      scale: quantization.scale.name,
      zeroPoint: quantization.zeroPoint?.name,
    },
    scaledBy: foreign?.values === tensor ? foreign.scale.name : undefined,
    unreadable: unreadable && { code: unreadable.code, detail: unreadable.detail, isDamaged: isDamaged(tensor) },
  };
}

/** Lists the tensors and metadata of a weights file or a sharded checkpoint, from its headers. */
export async function inspectWeights(source: WeightsSource, options?: WeightsOptions): Promise<WeightsContents> {
  const context = new Context('inspectWeights', checkOptions('inspectWeights', options, WEIGHTS_OPTIONS));
  const { files, tensors, bytes } = await openCheckpoint(source, context);
  const selected = context.select(tensors.map(({ name }) => name));
  return {
    format: files[0].format,
    bytes,
    shards: files.length > 1 ? files.length : undefined,
    metadata: Object.fromEntries(files.flatMap(({ metadata }) => Object.entries(metadata))),
    tensors: tensors.filter(({ name }) => selected.has(name)).map(summarize),
    warnings: context.warnings,
  };
}
