import type { TensorDef } from '../../../../formats/tensor-def.js';
import type { Builder } from '../../../../graph/builder.js';
import { knownNumbers } from '../../../../graph/dispatch/known.js';
import { type AnyNode, GraphNode } from '../../../../graph/node.js';
import * as ops from '../../../../lib/ops.js';
import { Attrs } from '../converters/converter.js';
import type { NodeDef } from '../definition.js';
import { type Edge, edgeOf, isGuarded, type Resource } from './edge.js';
import type { Importer } from './importer.js';
import { pickList } from './resources.js';
import type { Scope } from './scope.js';

/** Imports an op that is more than a function of its inputs' values: it has handles, effects or functions. */
export type Rule = (step: Step) => readonly Edge[];

/** A family of rules, by TensorFlow's name for the op. */
export type Rules = Readonly<Record<string, Rule>>;

/** A copy of `node` that waits for `guards`, and dies with them. */
export function after(guards: readonly AnyNode[], node: GraphNode): GraphNode {
  return guards.length === 0 ? node : (node.graph.builder.withControls(guards, () => ops.identity(node)) as GraphNode);
}

/** One node of the file, while it is imported. */
export class Step {
  readonly attrs: Attrs;
  readonly importer: Importer;
  readonly builder: Builder;
  readonly name: string;
  /** What must run whenever any of its outputs is needed. */
  readonly effects: Edge[] = [];
  /** Its inputs, and the values of the variables that it read. */
  readonly sources: Edge[];
  readonly #isGuarded: boolean;

  constructor(
    readonly scope: Scope,
    readonly node: NodeDef,
    readonly inputs: readonly Edge[],
  ) {
    this.attrs = new Attrs(node, scope.library.producer);
    this.importer = scope.importer;
    this.builder = scope.importer.graph.builder;
    this.name = node.name;
    this.sources = [...inputs];
    this.#isGuarded = inputs.some(isGuarded);
  }

  /** The value of an input. A TensorFlow 1 variable is read by whichever op takes it. */
  value(position: number): GraphNode {
    return this.valueOf(this.inputs[position] ?? this.attrs.fail(`it lacks input ${position}`));
  }

  values(): GraphNode[] {
    return this.inputs.map((edge) => this.valueOf(edge));
  }

  valueOf({ value }: Edge): GraphNode {
    if (value instanceof GraphNode) return value;
    if (value?.kind === 'lists') return pickList(value);
    if (value?.kind === 'asset') return ops.identity(`assets/${value.name}`) as GraphNode;
    if (value === undefined || value.kind === 'array')
      return this.attrs.fail('it is given a handle, or nothing, for a value');
    const read = this.importer.cells.read(value);
    this.sources.push(read);
    return this.valueOf(read);
  }

  /** The handle that an input must be. */
  resource<Kind extends Resource['kind']>(position: number, kind: Kind): Resource & { kind: Kind } {
    const value = this.inputs[position]?.value;
    if (value && !(value instanceof GraphNode) && value.kind === kind) return value as Resource & { kind: Kind };
    return this.attrs.fail(`a ${kind} that is chosen while the model runs`, 'UNSUPPORTED_OP');
  }

  /**
   * What the checkpoint holds for the variable or table that this node makes. In a model that was loaded and saved
   * again, a function makes it, and the saver knows it by the node that calls that function.
   */
  restored(): TensorDef[] | undefined {
    return this.importer.restored.get(this.scope.root ?? this.node.name)?.();
  }

  /** The one number that `node` is known to be, if the import may rely on that. */
  known(node: GraphNode): number | undefined {
    const numbers = this.importer.specializes && node.dtype !== 'string' ? knownNumbers(node) : undefined;
    return numbers?.length === 1 ? numbers[0] : undefined;
  }

  /** An output that needs all the inputs. */
  output(value: Edge['value']): Edge {
    return edgeOf(value, this.sources, value instanceof GraphNode && this.#isGuarded ? [value] : []);
  }

  /** An output that those who wait for this node must run. */
  effect(node: GraphNode): Edge {
    return edgeOf(node, this.sources, [node]);
  }
}
