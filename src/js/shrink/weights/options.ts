import { optionalDType } from '../../formats/npy/npy.js';
import { QUANTIZABLE_DTYPES, QUANTIZED_DTYPES } from '../../formats/safetensors/quantized-layout.js';
import { checkFlag, checkFunction, checkInteger, checkOptions } from '../../runtime/arguments.js';
import { type DType, type DTypeLike, dtypeInfo, numericDTypes } from '../../runtime/dtypes.js';
import { describe } from '../../runtime/errors.js';
import type { Tensor } from '../../runtime/tensor.js';
import { Context, WEIGHTS_OPTIONS, type WeightsOptions } from './context.js';
import type { WritableFile } from './output/writable-file.js';

/** Options of {@link convertWeights}. They are the flags of the command that has the action's name. */
export interface ConvertOptions extends WeightsOptions {
  /** Round the floats to another dtype, store them as small values with scales, or turn such values back into floats. */
  action: 'cast' | 'quantize' | 'dequantize';
  /** The new dtype. Only dequantizing has a default: each tensor's original. */
  to?: DTypeLike;
  /** `'nearest'` by default. */
  rounding?: 'nearest' | 'stochastic';
  /** For stochastic rounding; 0 by default. Each tensor's stream is made from it and the tensor's name. */
  seed?: number;
  /** Clamps values that overflow a float dtype, which otherwise become infinite or NaN. */
  saturate?: boolean;
  /** Gives each index along this axis its own scale. */
  axis?: number;
  /** Gives each run of this many values along `axis`, the last by default, its own scale. */
  blockSize?: number;
  /** Covers each group's minimum to its maximum, not a symmetric range. Unsigned targets always do. */
  zeroPoint?: boolean;
  /** Tensors of lower rank are not quantized. The default is 2, or the highest rank selected if that is lower. */
  minRank?: number;
  /** Keeps a tensor that holds a NaN or an infinity, which quantizing otherwise refuses. It costs one more pass. */
  keepNonFinite?: boolean;
  /** The one file to write, whose ending gives its format. Without it, each input file gives a .safetensors file. */
  output?: string;
  /** Opens each file to write. Without it, they are gathered as the result's `files`. */
  createFile?(name: string): WritableFile | Promise<WritableFile>;
  /** Sees each piece of a tensor before and after. Both are freed when it returns. */
  onValues?(tensor: string, before: Tensor, after: Tensor): void;
}

/** The options once they are checked. */
export type Settings = Omit<ConvertOptions, 'to'> & { to?: DType };

type Action = ConvertOptions['action'];

const ACTION_OPTIONS = {
  cast: ['rounding', 'seed', 'saturate'],
  quantize: ['rounding', 'seed', 'axis', 'blockSize', 'zeroPoint', 'minRank', 'keepNonFinite'],
  dequantize: ['saturate'],
} as const;

/** The dtypes that an action can give. */
export function targetsOf(action: Action): readonly DType[] {
  if (action !== 'cast') return action === 'quantize' ? QUANTIZED_DTYPES : QUANTIZABLE_DTYPES;
  return numericDTypes.filter((dtype) => /float|int/.test(dtypeInfo(dtype).kind) && dtype[0] !== 'q');
}

function checkValues(caller: string, settings: Settings, { reject, spell }: Context): void {
  const { action, to, rounding = 'nearest', seed, blockSize, zeroPoint, output } = settings;
  const targets = targetsOf(action);
  if (to ? !targets.includes(to) : action !== 'dequantize') {
    reject(`to ${action}, ${spell('to')} must be one of ${targets.join(', ')}, not ${to}`, 'INVALID_DTYPE');
  }
  for (const name of ['seed', 'axis', 'blockSize', 'minRank'] as const) {
    if (settings[name] !== undefined) settings[name] = checkInteger(caller, name, settings[name]);
  }
  for (const name of ['saturate', 'zeroPoint', 'keepNonFinite'] as const) checkFlag(caller, name, settings[name]);
  for (const name of ['createFile', 'onValues'] as const) {
    if (settings[name] !== undefined) checkFunction(caller, settings[name]);
  }
  if (output !== undefined && typeof output !== 'string') reject(`output must be a name, not ${describe(output)}`);
  if (blockSize !== undefined && blockSize < 1) reject(`blockSize must be 1 or more, not ${blockSize}`);
  if (rounding !== 'nearest' && rounding !== 'stochastic') {
    reject(`rounding must be 'nearest' or 'stochastic', not ${describe(rounding)}`);
  }
  if (seed !== undefined && rounding !== 'stochastic') {
    reject(`${spell('seed')} has no effect without ${spell('rounding', 'stochastic')}`);
  }
  if (zeroPoint && to && dtypeInfo(to).kind === 'float') {
    reject(`${spell('zeroPoint')} needs an integer target; ${to} is always symmetric`);
  }
}

export function checkConvertOptions(
  options: ConvertOptions,
  caller = 'convertWeights',
): { settings: Settings; context: Context } {
  const action = options?.action;
  if (!Object.hasOwn(ACTION_OPTIONS, action)) {
    new Context(caller, {}).reject(`action must be 'cast', 'quantize' or 'dequantize', not ${describe(action)}`);
  }
  const known = ['action', 'to', ...ACTION_OPTIONS[action], 'output', 'createFile', 'onValues'] as const;
  checkOptions(caller, options, [...known, ...WEIGHTS_OPTIONS]);
  const context = new Context(caller, options);
  const settings = { ...options, to: optionalDType(options.to, context.reject) };
  checkValues(caller, settings, context);
  return { settings, context };
}
