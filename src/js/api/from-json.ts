import { eagerly } from '../graph/dispatch/context.js';
import type { TensorLike } from '../graph/operand-types.js';
import { checkOptions } from '../runtime/arguments.js';
import { MAX_RANK } from '../runtime/core/channel.js';
import { resolveType } from '../runtime/dtypes.js';
import type { Tensor } from '../runtime/tensor.js';
import { SPELLED_FLOATS, type TensorJson } from '../runtime/values/json.js';
import { constant } from './creation.js';

const floatOf = (part: unknown): unknown => (SPELLED_FLOATS.includes(part) ? Number(part) : part);

function withComplexParts(values: unknown, depth = 0): unknown {
  if (Array.isArray(values)) return depth > MAX_RANK ? values : values.map((item) => withComplexParts(item, depth + 1));
  const { re, im } = Object(values);
  return re === undefined ? values : { re: floatOf(re), im: floatOf(im) };
}

/** The tensor that `JSON.stringify` wrote: `fromJSON(JSON.parse(text))`. */
export function fromJSON(json: TensorJson): Tensor {
  const { dtype, shape, values } = checkOptions('fromJSON', json, ['dtype', 'shape', 'values']);
  const { name, info } = resolveType('fromJSON', dtype);
  const elements = info.kind === 'complex' ? withComplexParts(values) : values;
  return eagerly(() => constant(elements as TensorLike, name, shape));
}
