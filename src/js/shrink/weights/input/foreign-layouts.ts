// Recognizes tensors that other tools quantized, by the names of their parts.
import { dtypeInfo } from '../../../runtime/dtypes.js';
import { restoreForeign } from './foreign-values.js';
import type { ForeignGroup, StoredTensor } from './stored-tensor.js';

/** The ending of the values' name, and what replaces it in the names of the other parts. */
interface Naming {
  values: string;
  scale: string;
  zeroPoint?: string;
  /** A second scale for the whole tensor, which multiplies or divides the first. */
  factor?: string;
  divisor?: string;
  /** The shape of packed values. */
  shape?: string;
  /** With one of these, or with `opaque`, the layout is recognized but not applied. */
  unsupported?: readonly string[];
  opaque?: boolean;
}

const NAMINGS: readonly Naming[] = [
  // transformers' fine-grained float8. Despite its name, the scale multiplies.
  { values: '', scale: '_scale_inv' },
  // compressed-tensors, and transformers' FBGEMM and ModelOpt.
  { values: '', scale: '_scale', zeroPoint: '_zero_point', factor: '_scale_2', unsupported: ['_g_idx'] },
  {
    values: '_packed',
    scale: '_scale',
    zeroPoint: '_zero_point',
    divisor: '_global_scale',
    shape: '_shape',
    unsupported: ['_g_idx'],
  },
  // ComfyUI.
  { values: 'weight', scale: 'scale_weight' },
  // GPTQ and AWQ, EETQ, bitsandbytes, Quanto, MLX and gpt-oss.
  { values: 'qweight', scale: 'scales', opaque: true },
  { values: 'weight', scale: 'weight_scales', opaque: true },
  { values: 'weight', scale: 'SCB', opaque: true },
  { values: '', scale: '.absmax', unsupported: ['.quant_map', '.nested_absmax', '.nested_quant_map'], opaque: true },
  { values: '._data', scale: '._scale', unsupported: ['._shift'], opaque: true },
  { values: 'weight', scale: 'scales', unsupported: ['biases'], opaque: true },
  { values: '_blocks', scale: '_scales', opaque: true },
];

/** Calibrations of a layer's activations, which belong with its quantized weight. */
const ACTIVATION_SCALES = ['input_scale', 'input_global_scale', 'output_scale', 'activation_scale', 'scale_input'];

/** Floats of 16 bits or more are the weights themselves, whatever lies beside them. */
function mayBeScaled({ dtype, opaque, quantization }: StoredTensor): boolean {
  const { kind, bits } = dtypeInfo(dtype);
  return !opaque && !quantization && (kind === 'float' ? bits <= 8 : kind === 'int' || kind === 'uint');
}

async function markGroup(values: StoredTensor, naming: Naming, byName: Map<string, StoredTensor>): Promise<void> {
  const stem = values.name.slice(0, values.name.length - naming.values.length);
  const find = (ending?: string) => (ending === undefined ? undefined : byName.get(stem + ending));
  const scale = find(naming.scale);
  // A cast of a whole model leaves a tensor and its namesake in one dtype, which no quantizer does.
  if (!scale || scale.quantization || (scale.dtype === values.dtype && scale.dtype !== 'uint8')) return;
  const [zeroPoint, factor, divisor, shape] = [naming.zeroPoint, naming.factor, naming.divisor, naming.shape].map(find);
  const unsupported = (naming.unsupported ?? []).flatMap((ending) => find(ending) ?? []);
  const parameters = [scale, zeroPoint, factor, divisor, shape, ...unsupported].filter((part) => part !== undefined);

  const group: ForeignGroup = { values, scale, parameters };
  if (!naming.opaque && unsupported.length === 0) {
    const name = naming.shape ? stem : values.name;
    const isFree = name === values.name || !byName.has(name);
    if (isFree) group.restored = await restoreForeign(name, { values, scale, zeroPoint, factor, divisor, shape });
  }
  const layer = values.name.slice(0, values.name.lastIndexOf('.') + 1);
  const activations = ACTIVATION_SCALES.flatMap((name) => byName.get(layer + name) ?? []);
  for (const part of [values, ...parameters, ...activations]) part.foreign = group;
}

/** Sets `foreign` on every part of a tensor that another tool quantized, whichever shard the part is in. */
export async function markForeign(tensors: readonly StoredTensor[]): Promise<void> {
  const byName = new Map(tensors.map((tensor) => [tensor.name, tensor]));
  for (const values of tensors.filter(mayBeScaled)) {
    for (const naming of NAMINGS) {
      if (!values.foreign && values.name.endsWith(naming.values)) await markGroup(values, naming, byName);
    }
  }
}
