import type { TypeRecord } from '../../runtime/dtypes.js';
import { refuse } from '../../runtime/errors.js';
import { publish } from '../../runtime/scope.js';
import { Tensor } from '../../runtime/tensor.js';
import { store } from '../../runtime/values/encode.js';
import { GraphNode } from '../node.js';
import type { TensorLike } from '../operand-types.js';
import { withInputs } from './bind.js';
import { eagerly } from './context.js';
import { readInput } from './inputs.js';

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
