import type { Fail } from '../../../formats/failure.js';
import type { Value } from '../../../graph/dispatch/bind.js';
import type { GraphNode, PartialShape } from '../../../graph/node.js';
import * as ops from '../../../lib/ops.js';
import { numbersAs } from '../../../lib/scalars.js';
import { quote } from '../../../runtime/errors.js';
import type { ProgramBuilder, State as Variable } from '../../program-builder.js';
import type { LiteOperator, LiteSubgraph, LiteTensor } from './file/definition.js';
import type { Operand } from './operand.js';

/** A variable or a table. One that only the initializer sets is a constant of the graph. */
export class Cell {
  initial: Operand | undefined;
  /** The session's variable, if a signature may assign it. */
  variable: Variable | undefined;
  table: Value | undefined;

  constructor(readonly name: string) {}
}

export function variableName({ options }: LiteOperator): string {
  return `${options?.text(0) ?? ''}/${options?.text(1) ?? ''}`;
}

/** What a variable that the file gives no first value starts as. */
function zerosFor({ dtype, sizes, quantization }: LiteTensor): Value {
  const shape = Int32Array.from(sizes);
  return quantization ? ops.fill(numbersAs(quantization.zeroPoints[0], dtype), shape) : ops.zeros(shape, { dtype });
}

/** What a model keeps from one call to the next. */
export class State {
  /** While the initializer is imported, an assignment only notes the value. */
  isInitializing = true;
  readonly #cells = new Map<string | LiteTensor, Cell>();
  #variables = 0;

  constructor(
    private readonly program: ProgramBuilder,
    private readonly fail: Fail,
  ) {}

  get isStateful(): boolean {
    return this.#variables > 0;
  }

  /** The cell with a name, or the one behind a variable tensor. */
  cell(key: string | LiteTensor): Cell {
    const cell = this.#cells.get(key) ?? new Cell(typeof key === 'string' ? key : key.name);
    this.#cells.set(key, cell);
    return cell;
  }

  /** Ends the initializer. Declares every variable that `subgraphs` change, since that cannot be done inside a loop. */
  declare(subgraphs: readonly LiteSubgraph[]): void {
    this.isInitializing = false;
    const examples = new Map<Cell, LiteTensor>();
    const assigned = new Set<Cell | undefined>();
    for (const { operators, tensors } of subgraphs) {
      const handles = new Map<LiteTensor | undefined, Cell>();
      for (const operator of operators) {
        const { name, inputs, outputs } = operator;
        if (name === 'VAR_HANDLE') handles.set(outputs[0], this.cell(variableName(operator)));
        if (name !== 'ASSIGN_VARIABLE' && name !== 'READ_VARIABLE') continue;
        const [cell, value] = [handles.get(inputs[0]), inputs[1] ?? outputs[0]];
        if (cell && value) examples.set(cell, value);
        if (name === 'ASSIGN_VARIABLE') assigned.add(cell);
      }
      for (const tensor of tensors)
        if (tensor.isVariable) this.#declare(this.cell(tensor), zerosFor(tensor), tensor.sizes);
    }
    for (const [key, cell] of this.#cells) {
      // A handle that was passed into a subgraph could be any.
      if (typeof key !== 'string' || !(assigned.has(cell) || assigned.has(undefined))) continue;
      const example = examples.get(cell);
      const initial = cell.initial?.value ?? (example && zerosFor(example));
      if (initial) this.#declare(cell, initial, null);
    }
  }

  read({ name, variable }: Cell): GraphNode {
    if (!variable) this.fail(`the variable ${quote(name)} is read, but never set`);
    return variable.read();
  }

  assign({ name, variable }: Cell, value: Value): GraphNode {
    if (!variable) this.fail(`${quote(name)} is assigned, but is not a variable`);
    return variable.write(value as GraphNode);
  }

  #declare(cell: Cell, initial: Value, shape: PartialShape): void {
    this.#variables++;
    cell.variable = this.program.state(`variable_${this.#variables}`, initial as GraphNode, shape);
  }
}
