// What every public function does around its body: sorts out the arguments, names the nodes, and owns the refusals.

import type { Value } from '../../graph/dispatch/bind.js';
import { defaultGraph, withGraph } from '../../graph/dispatch/context.js';
import { readInput } from '../../graph/dispatch/inputs.js';
import { checkName } from '../../graph/names.js';
import { GraphNode } from '../../graph/node.js';
import * as ops from '../../lib/ops.js';
import { rethrow, TensorcastError, tagOf } from '../../runtime/errors.js';
import { tidy } from '../../runtime/scope.js';
import { type Options, optionsIn, type Signature, signatureOf } from '../../runtime/signature.js';
import { Tensor } from '../../runtime/tensor.js';
import { Typed } from '../../runtime/values/literal.js';
import { mayHaveWrapped, refuseWrapping } from './wrapping.js';

/** Takes the required arguments, and then an object of the optional ones. */
type Body = (...args: never[]) => unknown;

/** A function's results are one value, or arrays and objects of them. */
function mapResults(results: unknown, map: (value: Value) => Value): unknown {
  if (results instanceof Tensor || results instanceof GraphNode) return map(results);
  if (Array.isArray(results)) return results.map((result) => mapResults(result, map));
  if (tagOf(results) !== 'Object') return results;
  return Object.fromEntries(Object.entries(results as object).map(([key, result]) => [key, mapResults(result, map)]));
}

function named(name: string, given: readonly unknown[], body: Body): unknown {
  const run = (): unknown => body(...(given as never[]));
  const graph =
    defaultGraph() ??
    [...given, Object.values(given.at(-1) as Options)].flat(2).find((arg) => arg instanceof GraphNode)?.graph;
  if (graph === undefined) return run();
  let results: unknown;
  const nodes = graph.builder.named(name, () => {
    const values: Value[] = [];
    results = withGraph(graph, run);
    mapResults(results, (found) => {
      values.push(found);
      return found;
    });
    return values as GraphNode[];
  });
  let next = 0;
  return mapResults(results, () => nodes[next++]);
}

/** The required argument that is no tensor at all, if that is what a refusal is about. */
function argumentAtFault(
  { required }: Signature,
  args: readonly unknown[],
  { reason }: TensorcastError,
): string | undefined {
  return required.find((_, i) => {
    try {
      readInput('', args[i]);
      return false;
    } catch (error) {
      return (error as TensorcastError).reason === reason;
    }
  });
}

/** A refusal from an op inside the function is the function's own, as far as its user can tell. */
function rethrowAsOwn(caller: string, signature: Signature, args: readonly unknown[], error: unknown): never {
  if (!(error instanceof TensorcastError)) throw error;
  const argument =
    signature.required.length > 1 && error.code !== 'OUT_OF_MEMORY' && argumentAtFault(signature, args, error);
  if (!argument && error.caller === caller) throw error;
  return rethrow(error, argument ? { caller, argument } : { caller });
}

/** The required arguments, and then the options. */
const argumentsFor = ({ required }: Signature, args: readonly unknown[], options: Options): unknown[] => [
  ...args.slice(0, required.length),
  options,
];

/** The common counts of arguments are spelled out, since making an array of them is a tenth of a small call. */
function callWith(
  body: (...args: unknown[]) => unknown,
  signature: Signature,
  args: readonly unknown[],
  options: Options,
): unknown {
  const count = signature.required.length;
  if (count === 1) return body(args[0], options);
  return count === 2 ? body(args[0], args[1], options) : body(...argumentsFor(signature, args, options));
}

/** Calls a function whose body is one op. See {@link Signature} for the form of `parameters`. */
export function invoke<Results>(caller: string, parameters: string, args: readonly unknown[], body: Body): Results {
  const signature = signatureOf(parameters);
  const call = body as (...args: unknown[]) => Results;
  try {
    const options: Options = optionsIn(caller, signature, args);
    const name = args.length > signature.required.length ? options.name : undefined;
    const result =
      name === undefined
        ? callWith(call, signature, args, options)
        : named(checkName(caller, name, caller), argumentsFor(signature, args, options), body);
    if (mayHaveWrapped(caller, result)) refuseWrapping(caller, argumentsFor(signature, args, options), call, result);
    return result as Results;
  } catch (error) {
    return rethrowAsOwn(caller, signature, args, error);
  }
}

/** Whether `given` is `value`, or has it within `depth` levels of arrays. */
function holds(given: unknown, value: Value, depth: number): boolean {
  if (given instanceof Typed) return given.operand() === value;
  return depth > 0 && Array.isArray(given) && given.some((item) => holds(item, value, depth - 1));
}

/** As {@link invoke}, for a body of several ops, whose intermediate tensors are freed. */
export function compose<Results>(caller: string, parameters: string, args: readonly unknown[], body: Body): Results {
  // Disposing of a result must never free an argument.
  const owned = (value: Value): Value => (holds(args, value, 2) ? ops.identity(value) : value);
  const isArgument = (value: unknown): boolean => value instanceof Typed && holds(args, value as Value, 2);
  return invoke(caller, parameters, args, (...given) =>
    tidy(() => {
      const results = body(...given) as object;
      const hasArgument = results instanceof Typed ? isArgument(results) : Object.values(results).some(isArgument);
      return hasArgument ? mapResults(results, owned) : results;
    }),
  );
}
