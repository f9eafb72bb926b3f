// The one entry point of every op: converts its inputs, and then runs it or adds it to a graph.
import { type TypeRecord, typeNamed } from '../dtypes.js';
import { refuse } from '../errors.js';
import type { Builder } from '../graph/builder.js';
import { defaultGraph } from '../graph/context.js';
import { GraphNode, SparseNode } from '../graph/node.js';
import { release } from '../runtime/cells.js';
import { MAX_RANK } from '../runtime/channel.js';
import { runDirect } from '../runtime/direct.js';
import { NO_ATTRIBUTES, runOp } from '../runtime/eager.js';
import { accepts, type Op, opNamed } from '../runtime/op-table.js';
import type { Stored } from '../runtime/stored.js';
import { publish, tidy } from '../scope.js';
import { Tensor } from '../tensor.js';
import { store } from '../values/encode.js';
import { inferType, Literal, readLiteral, refuseNesting } from '../values/literal.js';
import { quickInputs } from './quick-inputs.js';
import type { Result, UnaryOp } from './types.js';

export type Input = Tensor | GraphNode | Literal;

/** Arrays with tensors or nodes among them, such as `[batch, 3]`, which stand for the stack of their items. */
export class Stack {
  constructor(readonly items: readonly (Input | Stack)[]) {}

  get type(): TypeRecord | undefined {
    return this.items.find((item) => item.type !== undefined)?.type;
  }
}

/** Checks an argument. Given a `type`, plain values are converted to it, and tensors must have it. */
export function readInput(caller: string, value: unknown, type?: TypeRecord, depth = 0): Input | Stack {
  if (value instanceof Literal || value instanceof Stack) return value;
  if (value instanceof Tensor || value instanceof GraphNode) {
    if (type === undefined || value.type === type) return value;
    const remedy = `convert it with cast(x, '${type.name}'), or ask for ${value.dtype}`;
    refuse('INVALID_DTYPE', caller, `a tensor of ${value.dtype} was given where ${type.name} is needed; ${remedy}`);
  }
  if (value instanceof SparseNode) {
    refuse('INVALID_ARGUMENT', caller, `'${value.name}' is sparse; convert it with sparseToDense first`);
  }
  const literal = readLiteral(caller, value, type);
  if (literal !== undefined) return literal;
  if (depth === MAX_RANK) refuseNesting(caller);
  return new Stack(Array.from(value as unknown[], (item) => readInput(caller, item, type, depth + 1)));
}

/** Plain values take `type`; tensors keep their own, for the op to check. */
export function plainAs(caller: string, value: unknown, type: TypeRecord | undefined): Input | Stack {
  const input = readInput(caller, value);
  return input.type === undefined ? readInput(caller, value, type) : input;
}

/** Plain operands take the dtype of a tensor beside them, or else one that fits them all. */
function settleOperandTypes(op: Op, inputs: readonly Input[]): void {
  const operands = inputs.slice(op.conditions, op.operands);
  const plain = operands.filter((input) => input.type === undefined) as Literal[];
  if (plain.length === 0) return;
  let type = operands.find((input) => input.type !== undefined)?.type;
  if (type === undefined) {
    const sorts = plain.reduce((all, literal) => all | literal.sorts, 0);
    type = inferType(op.caller, sorts);
    // Whoever writes sqrt(2.0) cannot say that the number is a float.
    const float32 = typeNamed('float32');
    if (type.info.kind === 'int' && !accepts(op, type) && accepts(op, float32)) type = float32;
  }
  // Where the op refuses the dtype, its own message is the one to give.
  if (accepts(op, type)) for (const literal of plain) literal.type = type;
}

/** The graph that a call with these inputs adds to, if any. */
export function builderFor(inputs: readonly unknown[]): Builder | undefined {
  return (defaultGraph() ?? inputs.find((input) => input instanceof GraphNode)?.graph)?.builder;
}

/** Lends the stored values of inputs that are not nodes. */
export function withStored<T>(caller: string, inputs: readonly Input[], use: (stored: Stored[]) => T): T {
  const made: Stored[] = [];
  try {
    return use(
      inputs.map((input) => {
        if (input instanceof Tensor) return input.storedFor(caller);
        return made[made.push(store(caller, input as Literal)) - 1];
      }),
    );
  } finally {
    for (const { cell } of made) release(cell);
  }
}

/** Adds a constant for each input that is not a node. */
export function toNodes(caller: string, builder: Builder, inputs: readonly Input[]): GraphNode[] {
  return inputs.map((input) =>
    input instanceof GraphNode ? input : withStored(caller, [input], ([value]) => builder.addConstant(value)),
  );
}

/** Calls `use` with arguments that are each a tensor, a node or a literal. */
export function withInputs<T>(caller: string, values: readonly unknown[], use: (inputs: Input[]) => T): T {
  const inputs = values.map((value) => readInput(caller, value));
  if (!inputs.some((input) => input instanceof Stack)) return use(inputs as Input[]);
  const stack = { ...opNamed('stack'), caller };
  const stacked = (input: Input | Stack): Input =>
    input instanceof Stack ? apply<Tensor>(stack, input.items, undefined, [0]) : input;
  return tidy(() => use(inputs.map(stacked)));
}

function applyToAny(op: Op, values: readonly unknown[], type: TypeRecord | undefined, attributes: readonly number[]) {
  const { caller } = op;
  return withInputs(caller, values, (inputs): Tensor | GraphNode => {
    settleOperandTypes(op, inputs);
    const builder = builderFor(inputs);
    if (builder)
      return builder.add({ kind: 'op', caller, op, type, attributes, inputs: toNodes(caller, builder, inputs) });
    return withStored(caller, inputs, (stored) => publish(runOp(op, stored, type?.number ?? 0, attributes)));
  });
}

/** Applies an op to inputs whose types are `T`. `target` is the dtype asked for. */
export function apply<T>(
  op: Op,
  values: readonly unknown[],
  target?: TypeRecord,
  attributes = NO_ATTRIBUTES,
): Result<T> {
  const inputs = quickInputs(op, values);
  if (inputs === undefined) return applyToAny(op, values, target, attributes) as Result<T>;
  return publish(runOp(op, inputs, target === undefined ? 0 : target.number, attributes)) as Result<T>;
}

/** As {@link apply}, for an elementwise op. One with a single input is given it twice. */
export function applyElementwise<T>(op: Op, x: unknown, y: unknown, target?: TypeRecord): Result<T> {
  if (x instanceof Tensor && y instanceof Tensor && defaultGraph() === undefined) {
    const result = runDirect(
      op,
      x.storedFor(op.caller),
      y.storedFor(op.caller),
      target === undefined ? 0 : target.number,
    );
    if (result !== undefined) return publish(result) as Result<T>;
  }
  return apply(op, op.operands === 1 ? [x] : [x, y], target);
}

export function unary(name: string): UnaryOp {
  const op = opNamed(name);
  return (x) => applyElementwise(op, x, x);
}
