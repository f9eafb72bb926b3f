// Lets a model whose ports are raw integers be compared with one that takes and gives the numbers they stand for.
import * as ops from '../../lib/ops.js';
import type { ModelInputs } from '../../models/model.js';
import type { ModelPort } from '../../models/program.js';
import { tagOf } from '../../runtime/errors.js';
import { Tensor } from '../../runtime/tensor.js';

type Change = (x: Tensor, port: Required<ModelPort>) => Tensor;

export const toReals: Change = (x, { dtype, quantization: { scale, zeroPoint } }) =>
  x.dtype === dtype
    ? (ops.quantizedRescale(x, { inputZeroPoints: zeroPoint, factors: scale, dtype: 'float32' }) as Tensor)
    : x;

export const toCodes: Change = (x, { dtype, quantization: { scale, zeroPoint } }) =>
  x.dtype.includes('float')
    ? (ops.quantizedRescale(ops.cast(x, { dtype: 'float32' }), { factors: 1 / scale, zeroPoint, dtype }) as Tensor)
    : x;

/** Changes each tensor that goes with a quantized port. */
export function atQuantizedPorts<Values extends ModelInputs>(
  values: Values,
  ports: readonly ModelPort[],
  change: Change,
): Values {
  const changed = (x: unknown, port: ModelPort | undefined): unknown =>
    x instanceof Tensor && port?.quantization ? change(x, { ...port, quantization: port.quantization }) : x;
  if (!ports.some((port) => port.quantization)) return values;
  if (values instanceof Tensor) return changed(values, ports[0]) as Values;
  if (tagOf(values) !== 'Object' && tagOf(values) !== 'Map') return values;
  const entries: [string, unknown][] =
    values instanceof Map ? [...(values as Map<string, unknown>)] : Object.entries(values);
  return Object.fromEntries(
    entries.map(([name, x]) => [
      name,
      changed(
        x,
        ports.find((port) => port.name === name),
      ),
    ]),
  ) as Values;
}
