// The order of a functional model's calls and layers. A file keys weights by that of the layers, so it is Keras's.

import { refuse } from '../../runtime/errors.js';
import { type Call, type Callable, KerasTensor, symbolsIn } from './symbolic.js';

/** The calls that lead from `inputs` to `outputs`, each after those that it reads, and their layers as first met. */
function walk(inputs: readonly KerasTensor[], outputs: readonly KerasTensor[]): [Call[], Callable[]] {
  const [calls, met, seen] = [[] as Call[], new Set<Callable>(), new Set<Call>()];
  // A model may be thousands of layers deep, so the stack is explicit. A call on it is one whose inputs are done.
  const stack: (KerasTensor | Call)[] = [...outputs].reverse();
  for (let top = stack.pop(); top; top = stack.pop()) {
    if (!(top instanceof KerasTensor)) calls.push(top);
    else if (!seen.has(top.source)) {
      const { source } = top;
      const parents = symbolsIn([source.inputs, source.options]);
      if (inputs.includes(top) && parents.length > 0) continue;
      if (parents.length === 0 && !inputs.includes(top)) {
        refuse('INVALID_GRAPH', 'Model', `the outputs need '${source.layer.name}', which is not among the inputs`);
      }
      seen.add(source);
      met.add(source.layer);
      stack.push(source, ...parents.reverse());
    }
  }
  return [calls, [...met]];
}

/** Layers come by their longest distance from an output, and equals in the order that they were met from there. */
export function orderOf(inputs: readonly KerasTensor[], outputs: readonly KerasTensor[]): [Call[], Callable[]] {
  const [calls, layers] = walk(inputs, outputs);
  const depths = new Map<Call | Callable, number>();
  const depthOf = (item: Call | Callable): number => depths.get(item) ?? 0;
  for (const call of [...calls].reverse()) {
    const depth = Math.max(depthOf(call), depthOf(call.layer));
    depths.set(call.layer, depth);
    for (const { source } of symbolsIn([call.inputs, call.options]))
      depths.set(source, Math.max(depth + 1, depthOf(source)));
  }
  const unread = inputs
    .map(({ source }) => source)
    .filter((call) => call.inputs === undefined && !layers.includes(call.layer));
  return [calls, [...unread.map(({ layer }) => layer), ...layers].sort((a, b) => depthOf(b) - depthOf(a))];
}
