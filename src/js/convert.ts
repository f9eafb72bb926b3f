import { withInputs } from './dispatch/bind.js';
import { eagerly } from './dispatch/context.js';
import { readInput } from './dispatch/inputs.js';
import type { TypeRecord } from './dtypes.js';
import { refuse } from './errors.js';
import { GraphNode } from './graph/node.js';
import type { TensorLike } from './ops/types.js';
import { publish } from './scope.js';
import { Tensor } from './tensor.js';
import { store } from './values/encode.js';

export type { TensorLike };

/** An argument's values, for functions that cannot be part of a graph. It may make a tensor, so call it in `tidy`. */
export function toTensor(caller: string, value: TensorLike, type?: TypeRecord): Tensor {
  return eagerly(() =>
    withInputs(caller, [readInput(caller, value, type)], ([input]) => {
      if (input instanceof GraphNode) {
        refuse('INVALID_GRAPH', caller, `'${input.name}' is a graph node, with no values; get them from session.run`);
      }
      if (!(input instanceof Tensor)) return publish(store(caller, input));
      input.storedFor(caller);
      return input;
    }),
  );
}
