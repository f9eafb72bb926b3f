import { bind, type Value } from '../graph/dispatch/bind.js';
import { currentObserver, type Observer, withObserver } from '../graph/dispatch/context.js';
import { plainAs } from '../graph/dispatch/inputs.js';
import { couldMatch } from '../graph/dispatch/known.js';
import { GraphNode } from '../graph/node.js';
import type { Operand } from '../graph/operand-types.js';
import { Variable } from '../graph/variable.js';
import * as ops from '../lib/ops.js';
import { checkFunction } from '../runtime/arguments.js';
import { opNamed } from '../runtime/core/op-table.js';
import { describe, formatShape, refuse } from '../runtime/errors.js';
import { collecting, type Scoped } from '../runtime/scope.js';
import { Tensor } from '../runtime/tensor.js';
import { Typed } from '../runtime/values/literal.js';
import { isInexact } from './gradient-types.js';
import { keyOf } from './keys.js';
import { leavesOf, mapLeaves, withLeaves } from './nesting.js';
import type { Rule } from './rules/rule.js';
import type { Recorded } from './steps.js';
import { aliasOf } from './tape.js';

/**
 * Takes the gradient of each result, and gives that of each tensor argument, or `null`. If the function read trainable
 * variables, a last argument `{ variables }` lists them, and it gives `[forArguments, forVariables]`.
 */
export type GradientFunction = (...upstream: (Tensor & { readonly variables: Variable[] })[]) => unknown;

const caller = 'customGradient';

/** The tensors that a call made, which its gradient function may read for as long as any tape may call that. */
class Closure {
  readonly made: Scoped[] = [];
  #users = 0;

  retain(): Pick<Scoped, 'dispose'> {
    this.#users++;
    return { dispose: () => this.#release() };
  }

  #release(): void {
    if (--this.#users === 0) for (const item of this.made) if (item.isScoped) item.dispose();
  }
}

function gradientList(given: unknown, count: number, what: string): readonly unknown[] {
  const list = Array.isArray(given) ? leavesOf(caller, given) : [given];
  if (list.length === count) return list;
  return refuse('INVALID_ARGUMENT', caller, `the gradient function gave ${list.length} gradients for ${count} ${what}`);
}

function checkGradient(given: unknown, input: Value): Value | undefined {
  if (given === undefined || given === null) return undefined;
  const gradient = bind(opNamed('identity', caller), [plainAs(caller, given, input.type)]);
  if (gradient.dtype === input.dtype && couldMatch(gradient.shape, input.shape)) return gradient;
  const [has, needs] = [gradient, input].map(({ dtype, shape }) => `${dtype} ${formatShape(shape)}`);
  const code = gradient.dtype === input.dtype ? 'INVALID_SHAPE' : 'INVALID_DTYPE';
  return refuse(code, caller, `the gradient function gave ${has} for an input that is ${needs}`);
}

function ruleFrom(gradientFunction: GradientFunction, variables: Variable[]): Rule {
  return (_, { inputs, outputs, gradients }) => {
    const upstream = outputs.map((output, i) => gradients[i] ?? ops.zerosLike(output));
    const call = gradientFunction as (...values: unknown[]) => unknown;
    const argumentCount = inputs.length - variables.length;
    let found: readonly unknown[];
    if (variables.length === 0) {
      found = gradientList(call(...upstream), argumentCount, 'tensor arguments');
    } else {
      const pair = call(...upstream, { variables });
      if (!Array.isArray(pair) || pair.length !== 2) {
        const form = '[forArguments, forVariables]';
        refuse(
          'INVALID_ARGUMENT',
          caller,
          `the function reads '${variables[0].name}', so its gradient must be ${form}`,
        );
      }
      found = [
        ...gradientList(pair[0], argumentCount, 'tensor arguments'),
        ...gradientList(pair[1], variables.length, 'variables'),
      ];
    }
    return inputs.map((input, i) => () => checkGradient(found[i], input));
  };
}

/** The argument as the function sees it: a value that lasts as long as the closure does. */
function keptInClosure(closure: Closure, argument: Typed): Value {
  const value = argument.operand() as Value;
  if (!(value instanceof Tensor)) return value;
  const alias = aliasOf(value);
  closure.made.push(alias);
  return alias;
}

function callWithRule(fn: (...values: unknown[]) => unknown, args: unknown[], closure: Closure): unknown {
  const inputs: Value[] = [];
  const seen = mapLeaves(caller, args, (leaf) =>
    leaf instanceof Typed ? inputs[inputs.push(keptInClosure(closure, leaf)) - 1] : leaf,
  );
  const outer = currentObserver();
  const read = new Set<Variable>();
  const observer: Observer = (application) => {
    outer?.(application);
    for (const key of application.inputs.map(keyOf)) {
      if (key instanceof Variable && key.trainable && isInexact(key)) read.add(key);
    }
  };
  const pair = collecting(closure.made, () => withObserver(observer, () => fn(...(seen as unknown[]))));
  if (!Array.isArray(pair) || pair.length !== 2 || typeof pair[1] !== 'function') {
    refuse('INVALID_ARGUMENT', caller, `the function must give [result, gradientFunction], not ${describe(pair)}`);
  }
  for (const input of inputs) read.delete(keyOf(input) as Variable);
  const variables = [...read];
  const op = opNamed('identity', caller);
  const outputs = withObserver(undefined, () => leavesOf(caller, pair[0]).map((leaf) => bind(op, [leaf])));
  const recorded: Recorded = {
    op,
    inputs: [...inputs, ...variables.map((variable) => variable.operand() as Value)],
    attributes: {},
    outputs,
    rule: ruleFrom(pair[1], variables),
    retain: () => closure.retain(),
  };
  for (const output of outputs) if (output instanceof GraphNode) output.record.application = recorded;
  // A graph may be differentiated at any time, so what it holds is left to the collector.
  if (outputs[0] instanceof GraphNode) closure.retain();
  outer?.(recorded);
  return withLeaves(caller, pair[0], outputs);
}

/**
 * Gives a function a gradient of its own. As in Python, `fn` gives `[result, gradientFunction]`. The tensors that `fn`
 * makes last for as long as the gradient function may be called, and are then freed as by `tidy`.
 */
export function customGradient<Args extends unknown[] = Tensor[], Result = Tensor>(
  fn: (...args: Args) => readonly [Result, GradientFunction],
): (...args: { [Index in keyof Args]: Args[Index] extends Tensor ? Operand : Args[Index] }) => Result {
  checkFunction(caller, fn);
  return (...args) => {
    const closure = new Closure();
    const call = closure.retain();
    try {
      return callWithRule(fn as (...values: unknown[]) => unknown, args, closure) as Result;
    } finally {
      call.dispose();
    }
  };
}
