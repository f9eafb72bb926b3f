import { checkOptions } from './arguments.js';
import { eagerly } from './dispatch/context.js';
import { resolveType } from './dtypes.js';
import { constant } from './ops/creation.js';
import type { TensorLike } from './ops/types.js';
import { MAX_RANK } from './runtime/channel.js';
import type { Tensor } from './tensor.js';
import { SPELLED_FLOATS, type TensorJson } from './values/json.js';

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
