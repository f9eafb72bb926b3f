// Branches, loops, variables and tables.
import { addBranches, addLoop, type Block } from '../../../../graph/control.js';
import type { Value } from '../../../../graph/dispatch/bind.js';
import type { GraphNode, PartialShape } from '../../../../graph/node.js';
import * as ops from '../../../../lib/ops.js';
import type { LiteTensor } from '../file/definition.js';
import { Operand } from '../operand.js';
import { type Binding, type Converter, type Converters, int, type Operation, text } from '../operation.js';
import { Cell, variableName } from '../state.js';
import { asScalar } from './arrays.js';

const bindingsFrom = (op: Operation, first: number): Binding[] =>
  op.operator.inputs.map((_, i) => op.binding(i)).slice(first);

function nodeOf(op: Operation, binding: Binding | undefined): GraphNode {
  return binding instanceof Operand
    ? (binding.value as GraphNode)
    : op.fail('a subgraph does not give the tensors that it must');
}

const branch: Converter = (op) => {
  const { scope } = op;
  const { whenTrue, whenFalse } = op.options({ whenTrue: int, whenFalse: int });
  const blockOf = (index: number) => (): Block => {
    const { outputs, effects } = scope.call(scope.subgraph(index), bindingsFrom(op, 1), true);
    return { values: outputs.map((output) => nodeOf(op, output)), effects };
  };
  const { values, effects } = addBranches(
    scope.builder,
    asScalar(op.input(0).value) as GraphNode,
    [whenFalse, whenTrue].map(blockOf),
  );
  scope.effects.push(...(scope.state.isStateful ? effects : []));
  return values;
};

/** The sizes of a loop's first value that its body declares too, as it starts and as it ends. */
function invariantShape({ shape }: GraphNode, declared: readonly (LiteTensor | undefined)[]): PartialShape {
  const keeps = (size: number | null, axis: number): boolean =>
    declared.every((tensor) => tensor?.shape?.[axis] === size);
  const hasRank = declared.every((tensor) => tensor?.shape?.length === shape?.length);
  return shape && hasRank ? shape.map((size, axis) => (keeps(size, axis) ? size : null)) : null;
}

const loop: Converter = (op) => {
  const { scope } = op;
  const [test, body] = Object.values(op.options({ test: int, body: int })).map((index) => scope.subgraph(index));
  const given = bindingsFrom(op, 0);
  // What the body hands on as it is, such as a weight or a handle, is read from outside, where it may be a constant.
  const carried = [...given.keys()].filter((i) => given[i] instanceof Operand && body.inputs[i] !== body.outputs[i]);
  const withCarried = (values: readonly Value[]): (Binding | Value)[] => {
    const all: (Binding | Value)[] = [...given];
    for (const [position, i] of carried.entries()) all[i] = values[position];
    return all;
  };
  const initial = carried.map((i) => nodeOf(op, given[i]));
  const { values, effects } = addLoop(scope.builder, {
    initial,
    shapes: carried.map((i, position) => invariantShape(initial[position], [body.inputs[i], body.outputs[i]])),
    test: (current) => asScalar(nodeOf(op, scope.call(test, withCarried(current), true).outputs[0])) as GraphNode,
    body: (current) => {
      const { outputs, effects } = scope.call(body, withCarried(current), true);
      return { values: carried.map((i) => nodeOf(op, outputs[i])), effects };
    },
  });
  scope.effects.push(...(scope.state.isStateful ? effects : []));
  return withCarried(values);
};

/** An op of StableHLO's that names another, and brings a subgraph that computes it. */
const composite: Converter = (op) => {
  const { scope } = op;
  const { outputs, effects } = scope.call(
    scope.subgraph(op.options({ name: text, index: int }).index),
    bindingsFrom(op, 0),
    false,
  );
  scope.effects.push(...effects);
  return outputs;
};

function cellOf(op: Operation): Cell {
  const handle = op.binding(0);
  return handle instanceof Cell ? handle : op.fail('its first input is not a handle');
}

const readVariable: Converter = (op) => {
  const cell = cellOf(op);
  if (cell.initial && !cell.variable) return cell.initial;
  const { shape } = op.output();
  const value = op.scope.state.read(cell);
  return shape?.length ? ops.ensureShape(value, { shape: shape.map((size) => size ?? -1) }) : value;
};

const assignVariable: Converter = (op) => {
  const [{ state, effects }, cell, value] = [op.scope, cellOf(op), op.input(1)];
  if (state.isInitializing) cell.initial = value;
  else effects.push(state.assign(cell, value.value));
  return [];
};

/** As in the interpreter, a table is filled once. */
const fillTable: Converter = (op) => {
  cellOf(op).table ??= ops.tableBuild(op.input(1).value, op.input(2).value);
  return [];
};

const tableOf = (op: Operation): Value => cellOf(op).table ?? op.fail('its table is never filled');

export const controlConverters = (): Converters => ({
  IF: branch,
  WHILE: loop,
  STABLEHLO_COMPOSITE: composite,
  // Every initializer has been imported already.
  CALL_ONCE: () => [],
  VAR_HANDLE: ({ scope, operator }) => scope.state.cell(variableName(operator)),
  READ_VARIABLE: readVariable,
  ASSIGN_VARIABLE: assignVariable,
  HASHTABLE: (op) => op.scope.state.cell(`table ${op.options({ id: int }).id}`),
  HASHTABLE_IMPORT: fillTable,
  HASHTABLE_FIND: (op) => ops.tableFind(tableOf(op), op.input(1).value, asScalar(op.input(2).value)),
  HASHTABLE_SIZE: (op) => ops.reshape(ops.tableSize(tableOf(op)), [1]),
});
