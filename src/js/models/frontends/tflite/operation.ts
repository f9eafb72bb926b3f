import type { Fail } from '../../../formats/failure.js';
import type { ScalarType, Table } from '../../../formats/flatbuffer.js';
import type { Builder } from '../../../graph/builder.js';
import type { Block } from '../../../graph/control.js';
import type { Value } from '../../../graph/dispatch/bind.js';
import { formatShape } from '../../../runtime/errors.js';
import type { LiteOperator, LiteSubgraph, LiteTensor } from './file/definition.js';
import { Operand } from './operand.js';
import { quantizeAs } from './quantization.js';
import type { Cell, State } from './state.js';

/** What a tensor of the file is while it is imported. Handles of variables and tables never reach the graph. */
export type Binding = Operand | Cell;

/** Builds an op, and gives a result for each of its outputs. */
export type Converter = (op: Operation) => Binding | Value | readonly (Binding | Value)[];

/** A family of converters, by the op's name in the schema. */
export type Converters = Readonly<Record<string, Converter>>;

/** The subgraph that an op is in. */
export interface Scope {
  readonly builder: Builder;
  readonly state: State;
  /** The assignments that it makes, which must run whether or not an output needs them. */
  readonly effects: NonNullable<Block['effects']>[number][];
  binding(tensor: LiteTensor): Binding;
  subgraph(index: number): LiteSubgraph;
  /** Builds another subgraph, inside a branch or a loop if it `isNested`. */
  call(
    subgraph: LiteSubgraph,
    inputs: readonly (Binding | Value)[],
    isNested: boolean,
  ): { outputs: Binding[]; effects: Scope['effects'] };
}

/** Reads one field of an op's options. A table's fields are listed in the order of the schema. */
export type Field<T> = (options: Table | undefined, field: number, fail: Fail) => T;

const scalar =
  (type: ScalarType, fallback = 0): Field<number> =>
  (options, field) =>
    options?.scalar(field, type, fallback) ?? fallback;

export const int = scalar('int32');
export const long = scalar('int64');
export const float = scalar('float32');
export const dilation = scalar('int32', 1);
export const flag: Field<boolean> = (options, field) => Boolean(options?.scalar(field, 'uint8'));
export const text: Field<string> = (options, field) => options?.text(field) ?? '';
export const ints: Field<number[]> = (options, field) => options?.scalars(field, 'int32') ?? [];
export const floats: Field<number[]> = (options, field) => options?.scalars(field, 'float32') ?? [];
/** A field that the schema has dropped, or that says again what the tensors do. */
export const skipped: Field<undefined> = () => undefined;

/** An enum, of which only the first values, `names`, are supported. */
export function choice<const Name extends string>(what: string, ...names: Name[]): Field<Name> {
  return (options, field, fail) => {
    const value = options?.scalar(field, 'uint8') ?? 0;
    return names[value] ?? fail(`the ${what} ${value} is not supported`, 'UNSUPPORTED_OP');
  };
}

export const padding = choice('padding', 'SAME', 'VALID');

/** One use of an op, for its converter. */
export class Operation {
  constructor(
    readonly operator: LiteOperator,
    readonly scope: Scope,
    /** Refusals name the op and its output. */
    readonly fail: Fail,
  ) {}

  get inputCount(): number {
    return this.operator.inputs.length;
  }

  binding(index: number): Binding {
    return this.scope.binding(this.operator.inputs[index] ?? this.fail(`its input ${index} is missing`));
  }

  input(index: number): Operand {
    const binding = this.binding(index);
    return binding instanceof Operand ? binding : this.fail(`its input ${index} is a handle, not a tensor`);
  }

  optional(index: number): Operand | undefined {
    return this.operator.inputs[index] && this.input(index);
  }

  /** The first `count` inputs. */
  inputs(count = this.inputCount): Operand[] {
    return Array.from({ length: Math.max(count, 1) }, (_, i) => this.input(i));
  }

  output(index = 0): LiteTensor {
    return this.operator.outputs[index] ?? this.fail(`its output ${index} is missing`);
  }

  /** The sizes that the file gives an input, which must have this rank. */
  sizes(index: number, rank: number): readonly number[] {
    const { sizes } = this.input(index).tensor;
    if (sizes.length === rank && !sizes.includes(0)) return sizes;
    return this.fail(`its input ${index} has shape ${formatShape(sizes)}, but needs ${rank} axes, none of them empty`);
  }

  options<Fields extends Record<string, Field<unknown>>>(
    fields: Fields,
  ): { [Name in keyof Fields]: ReturnType<Fields[Name]> } {
    const entries = Object.entries(fields).map(([name, read], i) => [name, read(this.operator.options, i, this.fail)]);
    return Object.fromEntries(entries);
  }
}

export type Build = (inputs: Value[], op: Operation) => Value | Value[];

/** For an op whose `count` inputs are taken as they are, codes included. By default it takes all that it is given. */
export function onValues(count: number | undefined, build: Build): Converter {
  return (op) =>
    build(
      op.inputs(count).map(({ value }) => value),
      op,
    );
}

/** For an op that computes in float32, on the numbers that any codes stand for. */
export function onReals(count: number | undefined, build: Build): Converter {
  return (op) => {
    const results = build(
      op.inputs(count).map((input) => input.real()),
      op,
    );
    return [results].flat().map((result, i) => quantizeAs(op.output(i), result));
  };
}
