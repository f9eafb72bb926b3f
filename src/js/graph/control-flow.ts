// Branches and loops as people write them: taken at once on tensors, and built into a graph on nodes.
import { checkFunction, checkInteger, checkOptions } from '../runtime/arguments.js';
import { typeNamed } from '../runtime/dtypes.js';
import { describe, formatShape, refuse, tagOf } from '../runtime/errors.js';
import { tidy } from '../runtime/scope.js';
import { Tensor } from '../runtime/tensor.js';
import type { Builder } from './builder.js';
import { addBranches, addLoop } from './control.js';
import { bind, type Value, withInputs } from './dispatch/bind.js';
import { withGraph } from './dispatch/context.js';
import { builderFor, plainAs, toNodes } from './dispatch/inputs.js';
import { MAX_NESTING } from './lookup.js';
import { checkName } from './names.js';
import type { GraphNode, PartialShape } from './node.js';
import type { Operand } from './operand-types.js';
import { declaredShape } from './placeholders.js';

/** Options of {@link cond}. */
export interface CondOptions {
  /** The name of the resulting nodes. */
  name?: string;
}

/** Options of {@link whileLoop}. */
export interface WhileLoopOptions {
  /** The loop ends after this many passes, whatever its condition says. */
  maximumIterations?: number | Value;
  /** In a graph, a shape for each variable that changes its shape, with `null` for the sizes that do. */
  shapeInvariants?: readonly (PartialShape | undefined)[];
  /** The name of the resulting nodes. */
  name?: string;
}

/** The variables of a loop as its functions get them: a plain value has become a tensor, or in a graph a node. */
export type LoopValues<Initial extends readonly unknown[]> = {
  -readonly [Index in keyof Initial]: Initial[Index] extends Value ? Initial[Index] : Tensor;
};

/** Maps the items of arrays and plain objects, nested to any depth. */
function mapLeaves(
  caller: string,
  nest: unknown,
  change: (leaf: unknown, path: string) => unknown,
  path: string[] = [],
): unknown {
  if (path.length === MAX_NESTING)
    refuse('LIMIT_EXCEEDED', caller, `the result is cyclic, or nested over ${MAX_NESTING} deep`);
  const inner = (item: unknown, key: string): unknown => mapLeaves(caller, item, change, [...path, key]);
  if (Array.isArray(nest)) return nest.map((item, i) => inner(item, String(i)));
  if (tagOf(nest) !== 'Object') return nest === undefined ? nest : change(nest, JSON.stringify(path));
  return Object.fromEntries(Object.entries(nest as object).map(([key, item]) => [key, inner(item, key)]));
}

function nodeOf(caller: string, builder: Builder, value: unknown): GraphNode {
  return withInputs(caller, [value], (inputs) => toNodes(caller, builder, inputs)[0]);
}

function truthOf(caller: string, condition: unknown): boolean {
  if (typeof condition === 'boolean') return condition;
  if (condition instanceof Tensor && condition.dtype === 'bool' && condition.size === 1)
    return Boolean(condition.item());
  const given =
    condition instanceof Tensor ? `${condition.dtype} ${formatShape(condition.shape)}` : describe(condition);
  return refuse('INVALID_ARGUMENT', caller, `the condition must be one bool, not ${given}`);
}

function namedIf(
  caller: string,
  builder: Builder,
  name: unknown,
  make: () => readonly GraphNode[],
): readonly GraphNode[] {
  return name === undefined ? make() : builder.named(checkName(caller, name, caller), make);
}

function condInGraph(builder: Builder, condition: GraphNode, branches: (() => unknown)[], name: unknown): unknown {
  if (condition.dtype !== 'bool') refuse('INVALID_DTYPE', 'cond', `the condition is ${condition.dtype}, not bool`);
  let paths: string[] | undefined;
  let form: unknown;
  const blockOf = (branch: () => unknown) => () => {
    const leaves = new Map<string, GraphNode>();
    form = withGraph(condition.graph, branch);
    mapLeaves('cond', form, (leaf, path) => leaves.set(path, nodeOf('cond', builder, leaf)));
    paths ??= [...leaves.keys()];
    if (paths.length !== leaves.size || paths.some((path) => !leaves.has(path))) {
      refuse('INVALID_GRAPH', 'cond', 'both branches must give values that are nested alike');
    }
    return { values: paths.map((path) => leaves.get(path) as GraphNode) };
  };
  const merged = namedIf('cond', builder, name, () => addBranches(builder, condition, branches.map(blockOf)).values);
  return mapLeaves('cond', form, (_, path) => merged[(paths as string[]).indexOf(path)]);
}

/**
 * What `trueFn` gives if the condition holds, and else what `falseFn` does. In a graph both are called once, to build
 * their nodes, and a run takes only one. They give values of the same dtypes, alone or in arrays and objects.
 */
export function cond<T>(pred: Operand, trueFn: () => T, falseFn: () => T, options?: CondOptions): T {
  const { name } = checkOptions('cond', options, ['name']);
  for (const branch of [trueFn, falseFn]) checkFunction('cond', branch);
  const [condition] = withInputs('cond', [pred], (inputs) => inputs);
  const builder = builderFor([condition]);
  if (builder) return condInGraph(builder, nodeOf('cond', builder, condition), [falseFn, trueFn], name) as T;
  return truthOf('cond', condition instanceof Tensor ? condition : pred) ? trueFn() : falseFn();
}

type Step = (...values: Value[]) => unknown;
const LOOP = 'whileLoop';

/** A plain next value takes its variable's dtype. */
function nextValues(body: Step, values: readonly Value[]): Value[] {
  const result = body(...values);
  const list = Array.isArray(result) && (values.length > 1 || result.length === 1) ? result : [result];
  if (list.length !== values.length) {
    refuse('INVALID_ARGUMENT', LOOP, `the body must give an array of ${values.length} values, not ${describe(result)}`);
  }
  return list.map((value, i) => bind('identity', [plainAs(LOOP, value, values[i].type)]));
}

function loopNow(test: Step, body: Step, initial: Value[], most: number): Value[] {
  let values = initial;
  for (let pass = 0; pass < most && tidy(() => truthOf(LOOP, test(...values))); pass++) {
    const previous = values;
    values = tidy(() => nextValues(body, previous));
    for (const value of previous) (value as Tensor).dispose();
  }
  return values;
}

function loopInGraph(
  builder: Builder,
  test: Step,
  body: Step,
  initial: GraphNode[],
  options: WhileLoopOptions,
): Value[] {
  const { maximumIterations: most, shapeInvariants = [], name } = options;
  const shapes = initial.map(({ shape }, i) =>
    shapeInvariants[i] === undefined ? shape : declaredShape(LOOP, shapeInvariants[i]),
  );
  const count = bind('zeros', [new Int32Array(0)], {
    dtype: typeof most === 'object' ? most.dtype : 'int64',
  }) as GraphNode;
  const build = (): readonly GraphNode[] =>
    addLoop(builder, {
      initial: [count, ...initial],
      shapes: [[], ...shapes],
      test: ([pass, ...values]) => {
        const goesOn = nodeOf(LOOP, builder, plainAs(LOOP, test(...values), typeNamed('bool')));
        return most === undefined ? goesOn : (bind('logicalAnd', [goesOn, bind('less', [pass, most])]) as GraphNode);
      },
      body: ([pass, ...values]) => ({ values: [bind('add', [pass, 1]), ...nextValues(body, values)] as GraphNode[] }),
    }).values.slice(1);
  return [...namedIf(LOOP, builder, name, build)];
}

/**
 * Repeats `body` on the loop's variables while `cond` holds, and gives their last values. In a graph each function is
 * called once, to build its nodes, and a variable keeps its dtype and, but for `shapeInvariants`, its shape.
 */
export function whileLoop<const Initial extends readonly Operand[]>(
  cond: (...values: LoopValues<Initial>) => Operand,
  body: (...values: LoopValues<Initial>) => Operand,
  loopVars: Initial,
  options?: WhileLoopOptions,
): LoopValues<Initial> {
  const given = checkOptions(LOOP, options, ['maximumIterations', 'shapeInvariants', 'name']);
  for (const step of [cond, body]) checkFunction(LOOP, step);
  if (!Array.isArray(loopVars) || loopVars.length === 0) {
    refuse('INVALID_ARGUMENT', LOOP, `loopVars must be an array of one or more values, not ${describe(loopVars)}`);
  }
  const [test, step] = [cond, body] as unknown as Step[];
  const { maximumIterations: most } = given;
  return withInputs(LOOP, loopVars, (inputs) => {
    const builder = builderFor([...inputs, most]);
    if (builder) {
      const initial = toNodes(LOOP, builder, inputs);
      return withGraph(initial[0].graph, () => loopInGraph(builder, test, step, initial, given));
    }
    const limit =
      most === undefined
        ? Infinity
        : checkInteger(LOOP, 'maximumIterations', most instanceof Tensor ? most.item() : most);
    // The copies are the loop's own, so it can free each pass's values.
    const copies = inputs.map((input) => bind('identity', [input]));
    return loopNow(test, step, copies, limit);
  }) as LoopValues<Initial>;
}
