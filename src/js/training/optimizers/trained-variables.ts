// Which variables a step trains. One that it would have to leave as it is gets a refusal, and is never skipped.

import { currentObserver, withObserver } from '../../graph/dispatch/context.js';
import type { AnyNode, GraphNode } from '../../graph/node.js';
import { Variable } from '../../graph/variable.js';
import { describe, refuse } from '../../runtime/errors.js';
import { keyOf } from '../keys.js';
import { leavesOf } from '../nesting.js';

const canTrain = ({ type: { info } }: Variable): boolean => info.kind === 'float' && !info.storageOnly;
const isTrainable = (key: unknown): key is Variable => key instanceof Variable && key.trainable;

function checkDType(caller: string, variable: Variable): void {
  if (canTrain(variable)) return;
  const remedy =
    "give it a float dtype of 16 bits or more, as in new Variable(0, { dtype: 'float32' }), or make it with " +
    '{ trainable: false } and leave it out';
  refuse(
    'INVALID_DTYPE',
    caller,
    `variable '${variable.name}' is ${variable.dtype}, so it cannot be trained; ${remedy}`,
  );
}

export function checkVariables(caller: string, variables: unknown): Variable[] {
  const found = new Set<Variable>();
  for (const variable of leavesOf(caller, variables)) {
    if (!(variable instanceof Variable)) {
      refuse('INVALID_ARGUMENT', caller, `expected variables, not ${describe(variable)}; make one with new Variable`);
    }
    checkDType(caller, variable);
    if (found.has(variable)) refuse('INVALID_ARGUMENT', caller, `variable '${variable.name}' is listed twice`);
    found.add(variable);
  }
  return [...found];
}

/** Runs `fn`, and refuses a trainable variable that it reads and that no step could change. */
export function refusingUntrainable<T>(fn: () => T): T {
  const outer = currentObserver();
  const read = new Set<Variable>();
  const result = withObserver((application) => {
    outer?.(application);
    for (const key of application.inputs.map(keyOf)) if (isTrainable(key)) read.add(key);
  }, fn);
  for (const variable of read) checkDType('minimize', variable);
  return result;
}

/** The trainable variables of the loss's graph, in the order that they were made. */
export function trainableBehind(loss: GraphNode): Variable[] {
  const read = new Set<AnyNode>([loss]);
  for (const node of read) for (const input of node.inputs) read.add(input);
  const variablesAmong = (nodes: Iterable<AnyNode>): Variable[] =>
    [...new Set(Array.from(nodes, (node) => keyOf(node as GraphNode)))].filter(isTrainable);
  for (const variable of variablesAmong(read)) checkDType('minimize', variable);
  return variablesAmong(loss.graph.nodes()).filter(canTrain);
}

export function requireGradients(variables: readonly Variable[], found: readonly unknown[]): void {
  const index = found.indexOf(null);
  if (index < 0) return;
  const remedy = 'compute the loss from it by differentiable ops, inside the function or the graph, or leave it out';
  refuse('INVALID_ARGUMENT', 'minimize', `variable ${index}, '${variables[index].name}', has no gradient; ${remedy}`);
}
