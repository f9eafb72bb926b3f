import { type DType, dtypeInfo } from '../dtypes.js';
import { formatShape } from '../errors.js';
import { type Fail, failIn } from '../io/failure.js';
import { sizeOf } from '../runtime/stored.js';
import { reasonToKeep } from './cast.js';
import { type ConversionOptions, convert, type Planner } from './conversion.js';
import { outputFormat } from './output-layout.js';
import { type Grouping, scaleShape } from './pieces.js';
import { quantizeTensor } from './quantize-stream.js';
import { reject } from './refusal.js';
import { checkRounding, type RoundingOptions, tensorSeed } from './rounding.js';
import { QUANTIZABLE_DTYPES, quantizedPart } from './scheme.js';
import { partsOf, type StoredTensor } from './stored-tensor.js';

/** Biases and norms are a sliver of a model and sensitive to error, so by default only matrices are quantized. */
const DEFAULT_MIN_RANK = 2;

export interface QuantizeOptions extends ConversionOptions, RoundingOptions, Grouping {
  to: DType;
  zeroPoint?: boolean;
  minRank?: number;
}

function reasonNotToQuantize(tensor: StoredTensor): string | undefined {
  const narrow = QUANTIZABLE_DTYPES.includes(tensor.dtype) ? undefined : `already ${tensor.dtype}`;
  return reasonToKeep(tensor) ?? narrow ?? (sizeOf(tensor.shape) ? undefined : 'empty');
}

function groupingFor(shape: readonly number[], options: Grouping, fail: Fail): Grouping {
  const { blockSize, axis = blockSize && -1 } = options;
  // A scalar has one scale, whatever the layout.
  if (axis === undefined || shape.length === 0) return {};
  if (axis < -shape.length || axis >= shape.length) {
    fail(`its shape ${formatShape(shape)} has no axis ${axis}; count from the end, as in --axis -1, or use --exclude`);
  }
  return { axis: axis < 0 ? axis + shape.length : axis, blockSize };
}

function planQuantization(options: QuantizeOptions): Planner {
  const { to } = options;
  const symmetric = !options.zeroPoint && dtypeInfo(to).kind !== 'uint';
  return ({ file, tensors }, selected) => {
    const highestRank = selected.reduce(
      (rank, t) => (reasonNotToQuantize(t) ? rank : Math.max(rank, t.shape.length)),
      0,
    );
    const minRank = options.minRank ?? Math.min(DEFAULT_MIN_RANK, highestRank);
    const taken = new Set(tensors.flatMap(partsOf<StoredTensor>).map(({ name }) => name));
    const unused = (name: string): string => (taken.has(name) ? unused(`${name}_`) : name);

    return (tensor) => {
      const { name, shape } = tensor;
      const reason =
        reasonNotToQuantize(tensor) ?? (shape.length < minRank ? `below --min-rank ${minRank}` : undefined);
      if (reason) return reason;
      const fail = failIn(file.fail, name);
      const grouping = groupingFor(shape, options, fail);
      const scales = scaleShape(shape, grouping);
      const output = {
        ...quantizedPart(name, to, shape),
        quantization: {
          ...grouping,
          originalDtype: tensor.dtype,
          scale: quantizedPart(unused(`${name}.scale`), 'float32', scales),
          zeroPoint: symmetric ? undefined : quantizedPart(unused(`${name}.zero_point`), to, scales),
        },
      };
      return { output, run: (job) => quantizeTensor({ tensor, output, seed: tensorSeed(name, options), job, fail }) };
    };
  };
}

export function quantizeCommand(input: string, output: string, options: QuantizeOptions): Promise<void> {
  checkRounding(options);
  if (outputFormat(output) !== 'safetensors')
    reject(`${output}: only a .safetensors file can hold values with their scales`);
  if (options.zeroPoint && dtypeInfo(options.to).kind === 'float') {
    reject(`--zero-point needs an integer target; ${options.to} is always symmetric`);
  }
  return convert(input, output, options, planQuantization(options));
}
