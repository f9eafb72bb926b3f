// Turns a call's arguments into tensors, nodes and literals, and settles their dtypes.

import { release } from '../../runtime/core/cells.js';
import { MAX_RANK } from '../../runtime/core/channel.js';
import { accepts, type Op, operandEnd } from '../../runtime/core/op-table.js';
import type { Stored } from '../../runtime/core/stored.js';
import { type TypeRecord, typeNamed } from '../../runtime/dtypes.js';
import { refuse } from '../../runtime/errors.js';
import { Tensor } from '../../runtime/tensor.js';
import { store } from '../../runtime/values/encode.js';
import { inferType, Literal, readLiteral, refuseNesting, Typed } from '../../runtime/values/literal.js';
import type { Builder } from '../builder.js';
import { GraphNode, SparseNode } from '../node.js';
import { defaultGraph } from './context.js';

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
  if (value instanceof Typed) {
    if (type === undefined || value.type === type) return value.operand() as Input;
    const remedy = `convert it with cast(x, '${type.name}'), or ask for ${value.type.name}`;
    refuse('INVALID_DTYPE', caller, `a tensor of ${value.type.name} was given where ${type.name} is needed; ${remedy}`);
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
export function settleOperandTypes(op: Op, inputs: readonly Input[]): void {
  const operands = inputs.slice(op.conditions, operandEnd(op, inputs.length));
  const plain = operands.filter((input) => input.type === undefined) as Literal[];
  if (plain.length === 0) return;
  let type = operands.find((input) => input.type !== undefined)?.type;
  for (const literal of plain) literal.isBesideTensor = type !== undefined;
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
        if (!(input instanceof Tensor)) return made[made.push(store(caller, input as Literal)) - 1];
        defaultGraph()?.builder.onCapture?.(input);
        return input.storedFor(caller);
      }),
    );
  } finally {
    for (const { cell } of made) release(cell);
  }
}

/** Adds a constant for each input that is not a node. */
export function toNodes(caller: string, builder: Builder, inputs: readonly Input[]): GraphNode[] {
  return inputs.map((input) => {
    if (input instanceof GraphNode) return input;
    const isSetting = input instanceof Literal && input.isSetting;
    return withStored(caller, [input], ([value]) =>
      isSetting ? builder.addSetting(value) : builder.addConstant(value),
    );
  });
}
