import { QUANTIZABLE_DTYPES, SCHEME_KEY } from '../../../formats/safetensors/quantized-layout.js';
import { castStep } from './cast.js';
import { NOT_SELECTED, omitStep, type Planner } from './step.js';

export const planDequantize: Planner = ({ checkpoint: { input, tensors, partial }, selected, settings }) => {
  if (!tensors.some(({ quantization, foreign }) => quantization || foreign?.restored)) {
    if (tensors.some(({ foreign }) => foreign)) {
      input.fail('another tool quantized it, in a layout that is not supported; dequantize it with that tool');
    }
    input.fail(
      `nothing in it is quantized: it is not from "tensorcast quantize", which writes ${SCHEME_KEY} metadata, and has ` +
        `no other tool's scales${partial ? ', though another shard may; name its folder' : '; to widen plain floats, use cast'}`,
    );
  }
  return (tensor) => {
    const { quantization, foreign } = tensor;
    if (foreign?.restored && (tensor === foreign.values || foreign.parameters.includes(tensor))) {
      // The values and their scales go together, whichever of them the patterns match.
      if (!selected.has(foreign.values)) return NOT_SELECTED;
      if (tensor !== foreign.values) return omitStep('applied to its values');
      // Those tools store scales in the model's own dtype, or in float32.
      const original = QUANTIZABLE_DTYPES.find((dtype) => dtype === foreign.scale.dtype) ?? 'float32';
      return castStep(foreign.restored, settings.to ?? original, settings);
    }
    if (!selected.has(tensor)) return NOT_SELECTED;
    if (quantization) {
      const { originalDtype } = quantization;
      const { to = originalDtype, saturate } = settings;
      // The values came from that dtype, so only their rounding can have carried one past its range.
      return castStep(tensor, to, { ...settings, saturate: saturate || to === originalDtype });
    }
    return foreign && !foreign.restored ? 'quantized by another tool' : 'not quantized';
  };
};
