import type { DType } from '../dtypes.js';
import { type CastOptions, castStep } from './cast.js';
import { convert } from './conversion.js';
import { SCHEME_KEY } from './scheme.js';

export function dequantizeCommand(
  input: string,
  output: string,
  options: Omit<CastOptions, 'rounding'> & { to?: DType },
): Promise<void> {
  return convert(input, output, options, ({ file, tensors }) => {
    if (!tensors.some((tensor) => tensor.quantization)) {
      file.fail(`it has no ${SCHEME_KEY} metadata, so it is not from "tensorcast quantize"; to widen floats, use cast`);
    }
    return (tensor) =>
      tensor.quantization
        ? castStep(tensor, options.to ?? tensor.quantization.originalDtype, { ...options, rounding: 'nearest' })
        : 'not quantized';
  });
}
