// TensorFlow 2's control flow: calls, branches and loops over the functions of a library, all of which are inlined.

import { addBranches, addLoop } from '../../../../graph/control.js';
import { GraphNode } from '../../../../graph/node.js';
import * as ops from '../../../../lib/ops.js';
import { quote } from '../../../../runtime/errors.js';
import type { FunctionDef } from '../definition.js';
import { parseReference } from '../files/references.js';
import { type Edge, edgeOf, guardsOf, isGuarded } from '../import/edge.js';
import { after, type Rule, type Rules, type Step } from '../import/step.js';
import { checkShape } from './structure.js';

interface Call {
  readonly outputs: Edge[];
  readonly effects: Edge[];
}

function inline(step: Step, name: string, inputs: readonly Edge[]): Call {
  const { importer, scope: outer, attrs } = step;
  const func = outer.library.get(name);
  if (inputs.length !== func.inputs.length) {
    attrs.fail(`${quote(name)} takes ${func.inputs.length} arguments, not ${inputs.length}`);
  }
  const scope = step.scope.call(func, step.node);
  // The whole call already waits for what its arguments do.
  for (const [i, { name }] of func.inputs.entries()) scope.define(name, [edgeOf(inputs[i].value, [inputs[i]])]);
  return importer.nested(() => ({
    effects: func.controlReturns.map((node) => scope.edge(`^${node}`)).filter(isGuarded),
    outputs: func.outputs.map(({ name }) =>
      scope.edge(func.returns.get(name) ?? attrs.fail(`it does not return ${quote(name)}`)),
    ),
  }));
}

export function callFunction(step: Step, name: string, inputs: readonly Edge[]): Edge[] {
  const { outputs, effects } = inline(step, name, inputs);
  for (const effect of effects) step.effects.push(effect);
  return outputs;
}

/** Python's truth: a scalar is true unless it is zero or empty, and an array if it has elements. */
function truthOf(x: GraphNode): GraphNode {
  if (x.shape?.length) return ops.greater(ops.size(x), 0) as GraphNode;
  return x.dtype === 'bool' ? x : (ops.notEqual(x, ops.zerosLike(x)) as GraphNode);
}

function branch(step: Step, index: GraphNode, names: readonly string[]): Edge[] {
  const [condition, ...inputs] = step.inputs;
  if (names.length === 0) step.attrs.fail('it has no branches');
  const known = step.known(index);
  if (known !== undefined) return callFunction(step, names[known] ?? names.at(-1), inputs);

  const calls: Call[] = [];
  const isValue = (edge: Edge): boolean => edge.value instanceof GraphNode;
  const { values, effects } = addBranches(
    step.builder,
    index,
    names.map((name) => () => {
      const call = inline(step, name, inputs);
      calls.push(call);
      return {
        values: call.outputs.filter(isValue).map((edge) => step.valueOf(edge)),
        effects: guardsOf(call.effects),
      };
    }),
  );
  const inner = calls.flatMap((call) => call.effects);
  if (inner.length > 0) step.effects.push(edgeOf(undefined, [condition, ...inner], effects));
  const merged = values.values();
  return calls[0].outputs.map((first, i) => {
    const sources = calls.map(({ outputs }) => outputs[i]);
    if (!sources.every((edge) => (isValue(first) ? edge && isValue(edge) : edge?.value === first.value))) {
      step.attrs.fail('a handle that is chosen while the model runs', 'UNSUPPORTED_OP');
    }
    const node = isValue(first) ? (merged.next().value as GraphNode) : undefined;
    return edgeOf(node ?? first.value, [condition, ...sources], node && sources.some(isGuarded) ? [node] : []);
  });
}

/** The positions at which a loop's body gives back its argument as it is. */
function unchangedPositions({ inputs, outputs, returns, nodes }: FunctionDef): boolean[] {
  const copies = new Map(
    nodes.filter(({ op }) => op === 'Identity').map(({ name, inputs }) => [name, inputs[0] ?? '']),
  );
  return outputs.map(({ name }, i) => {
    let source = parseReference(returns.get(name) ?? '').node;
    // The converters wrap a result in a copy or two.
    for (let hops = 0; hops < 8 && copies.has(source); hops++) source = parseReference(copies.get(source) ?? '').node;
    return source === inputs[i]?.name;
  });
}

/** What does not change is read from outside the loop, where it stays a constant that can be packed. */
const loop: Rule = (step) => {
  const { attrs, inputs } = step;
  const unchanged = unchangedPositions(step.scope.library.get(attrs.func('body')));
  const positions = [...inputs.keys()].filter((i) => inputs[i].value instanceof GraphNode && !unchanged[i]);
  const shapes = attrs.shapes('output_shapes');
  const current = [...inputs];
  const always: Edge[] = [];
  let hasEffects = false;
  let next: Edge[] = [];
  const { values, effects } = addLoop(step.builder, {
    initial: positions.map((i) => step.value(i)),
    shapes: positions.map((i) => checkShape(shapes[i] ?? null)),
    test: (carried) => {
      for (const [k, i] of positions.entries()) current[i] = edgeOf(carried[k], [inputs[i]]);
      const call = inline(step, attrs.func('cond'), current);
      if (call.outputs.length !== 1) attrs.fail('its condition must give one value');
      always.push(...call.outputs, ...call.effects);
      return after(guardsOf(call.effects), truthOf(step.valueOf(call.outputs[0])));
    },
    body: () => {
      const call = inline(step, attrs.func('body'), current);
      next = call.outputs;
      if (next.length !== inputs.length) attrs.fail(`its body gives ${next.length} values, not ${inputs.length}`);
      if (next.some(({ value }, i) => !(inputs[i].value instanceof GraphNode) && value !== inputs[i].value)) {
        attrs.fail('a handle that changes in a loop', 'UNSUPPORTED_OP');
      }
      for (const i of positions) current[i].sources.push(next[i]);
      const bodyEffects = [...call.effects, ...next.filter((edge, i) => current[i] === inputs[i] && isGuarded(edge))];
      for (const effect of bodyEffects) always.push(effect);
      hasEffects = always.some(isGuarded);
      return { values: positions.map((i) => step.valueOf(next[i])), effects: guardsOf(bodyEffects) };
    },
  });
  if (hasEffects) step.effects.push(edgeOf(undefined, always, effects));
  const outputs = [...inputs];
  const passes = edgeOf(undefined, always);
  for (const [k, i] of positions.entries())
    outputs[i] = edgeOf(values[k], [current[i], passes], isGuarded(next[i]) ? [values[k]] : []);
  return outputs;
};

export const functionRules = (): Rules => {
  const call: Rule = (step) => callFunction(step, step.attrs.func('f'), step.inputs);
  const either: Rule = (step) =>
    branch(step, truthOf(step.value(0)), [step.attrs.func('else_branch'), step.attrs.func('then_branch')]);
  const oneOf: Rule = (step) => branch(step, step.value(0), step.attrs.funcs('branches'));
  return {
    PartitionedCall: call,
    StatefulPartitionedCall: call,
    If: either,
    StatelessIf: either,
    Case: oneOf,
    StatelessCase: oneOf,
    While: loop,
    StatelessWhile: loop,
  };
};
