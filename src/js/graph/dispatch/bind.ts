// The one entry point of every op: converts its inputs, and then runs it, records it or adds it to a graph.

import { runDirect } from '../../runtime/core/direct.js';
import { runOp, runOpForAll, runRandomOp } from '../../runtime/core/eager.js';
import type { OpName } from '../../runtime/core/op-table.js';
import { type Op, opNamed } from '../../runtime/core/op-table.js';
import type { Stored } from '../../runtime/core/stored.js';
import type { TypeRecord } from '../../runtime/dtypes.js';
import { publish, tidy } from '../../runtime/scope.js';
import { Tensor } from '../../runtime/tensor.js';
import { store } from '../../runtime/values/encode.js';
import type { Literal, Typed } from '../../runtime/values/literal.js';
import type { Application, Value } from '../node.js';
import type { Operand, Result } from '../operand-types.js';
import type { AttributesOf } from './attributes.js';
import { type Attributes, packAttributes, targetOf } from './attributes.js';
import { currentObserver, isPlain } from './context.js';
import { builderFor, type Input, readInput, Stack, settleOperandTypes, toNodes, withStored } from './inputs.js';
import { quickInputs } from './quick-inputs.js';

export type { Application, Attributes, Value };

/** An input of an op: a tensor, a node, a variable, a plain value, or an array that mixes them. */
export type Arg = Operand | Typed | Literal | Stack | readonly Arg[];

/** Calls `use` with arguments that are each a tensor, a node or a literal. */
export function withInputs<T>(caller: string, values: readonly unknown[], use: (inputs: Input[]) => T): T {
  const inputs = values.map((value) => readInput(caller, value));
  if (!inputs.some((input) => input instanceof Stack)) return use(inputs as Input[]);
  const stack = opNamed('stack', caller);
  const stacked = (input: Input | Stack): Input => (input instanceof Stack ? bind(stack, input.items) : input);
  return tidy(() => use(inputs.map(stacked)));
}

function runForOne(op: Op, inputs: readonly Stored[], attributes: Attributes | undefined): Stored {
  const target = targetOf(op, attributes)?.number ?? 0;
  if (attributes?.state !== undefined) return runRandomOp(op, inputs, target, attributes.state);
  return runOp(op, inputs, target, packAttributes(op, attributes));
}

function run(op: Op, inputs: readonly Stored[], attributes: Attributes | undefined): Tensor[] {
  if (op.stateful) return [publish(runForOne(op, inputs, attributes))];
  return runOpForAll(op, inputs, targetOf(op, attributes)?.number ?? 0, packAttributes(op, attributes)).map(publish);
}

function bindAny(op: Op, values: readonly unknown[], attributes: Attributes = {}): Value[] {
  const { caller } = op;
  return withInputs(caller, values, (inputs): Value[] => {
    settleOperandTypes(op, inputs);
    const builder = builderFor(inputs);
    const observer = currentObserver();
    if (builder) {
      const application = builder.addOp(op, toNodes(caller, builder, inputs), attributes);
      observer?.(application);
      return [...application.outputs];
    }
    if (observer === undefined) return withStored(caller, inputs, (stored) => run(op, stored, attributes));
    return tidy(() => {
      const tensors = inputs.map((input) =>
        input instanceof Tensor ? input : publish(store(caller, input as Literal)),
      );
      const outputs = withStored(caller, tensors, (stored) => run(op, stored, attributes));
      observer({ op, inputs: tensors, attributes, outputs });
      return outputs;
    });
  });
}

/** Applies an op with one result. Call it through lib/ops.ts, unless the op or the number of its inputs varies. */
export function bind<Name extends OpName>(op: Name, values: readonly Arg[], attributes?: AttributesOf<Name>): Value;
export function bind(op: Op, values: readonly unknown[], attributes?: Attributes): Value;
export function bind(op: Op | OpName, values: readonly unknown[], attributes?: Attributes): Value {
  const row = typeof op === 'string' ? opNamed(op) : op;
  const inputs = quickInputs(row, values);
  return inputs === undefined ? bindAny(row, values, attributes)[0] : publish(runForOne(row, inputs, attributes));
}

/** Applies an op, and gives all its results. */
export function bindAll<Name extends OpName>(
  op: Name,
  values: readonly Arg[],
  attributes?: AttributesOf<Name>,
): Value[];
export function bindAll(op: Op, values: readonly unknown[], attributes?: Attributes): Value[];
export function bindAll(op: Op | OpName, values: readonly unknown[], attributes?: Attributes): Value[] {
  const row = typeof op === 'string' ? opNamed(op) : op;
  const inputs = quickInputs(row, values);
  return inputs === undefined ? bindAny(row, values, attributes) : run(row, inputs, attributes);
}

/** {@link bind}, typed for a public function whose inputs' types are `T`. */
export const apply = bind as <T>(op: Op, values: readonly unknown[], attributes?: Attributes) => Result<T>;

/** As {@link apply}, for an elementwise op. One with a single input is given it twice. */
export function applyElementwise<T>(op: Op, x: unknown, y: unknown, dtype?: TypeRecord): Result<T> {
  if (x instanceof Tensor && y instanceof Tensor && isPlain()) {
    const result = runDirect(
      op,
      x.storedFor(op.caller),
      y.storedFor(op.caller),
      dtype === undefined ? 0 : dtype.number,
    );
    if (result !== undefined) return publish(result) as Result<T>;
  }
  return apply(op, op.operands === 1 ? [x] : [x, y], dtype && { dtype });
}
