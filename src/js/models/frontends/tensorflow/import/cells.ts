import type { Builder } from '../../../../graph/builder.js';
import { bind } from '../../../../graph/dispatch/bind.js';
import type { GraphNode } from '../../../../graph/node.js';
import type { OpName } from '../../../../runtime/core/op-table.js';
import { opNamed } from '../../../../runtime/core/op-table.js';
import { typeNamed } from '../../../../runtime/dtypes.js';
import { quote } from '../../../../runtime/errors.js';
import type { Attrs } from '../converters/converter.js';
import { type Cell, type Edge, edgeOf } from './edge.js';
import { isAsset } from './resources.js';

/** The node that uses a cell. */
interface User {
  readonly name: string;
  readonly attrs: Attrs;
  readonly sources: readonly Edge[];
  valueOf(edge: Edge): GraphNode;
}

/** The variables and tables of a model. One that nothing assigns after loading is a constant of the graph. */
export class Cells {
  /** Assignments that give the session's variables their first values. */
  readonly startup: Edge[] = [];
  /** The keys of constants that turned out to be assigned. The import must then start over. */
  readonly assignedConstants = new Set<string>();
  /** While the initializer is imported, an assignment only notes the value. Afterwards it is too late to start over. */
  phase: 'initializing' | 'importing' | 'loaded' = 'importing';
  readonly #cells = new Map<string, Cell>();

  constructor(
    private readonly builder: Builder,
    private readonly assigned: ReadonlySet<string>,
  ) {}

  keys(): Iterable<string> {
    return this.#cells.keys();
  }

  /** The cell with the key of `fresh`. If it is new, `restore` may give it its value. */
  open(step: User, fresh: Cell, restore: (cell: Cell) => void): Cell {
    const cell = this.#cells.get(fresh.key) ?? fresh;
    if (cell === fresh) restore(cell);
    this.#cells.set(cell.key, cell);
    if (this.phase === 'initializing' || cell.state || (cell.initial && !this.assigned.has(cell.key))) return cell;
    const { initial, dtype, shape } = cell;
    // The name is for the message about a variable that is read before it is set.
    const declared = { type: typeNamed(dtype), shape, name: `${step.name}#value` };
    cell.state = this.builder.add({ kind: 'variable', caller: 'Variable', ...declared });
    if (initial) this.startup.push(edgeOf(this.write(step, cell, initial), [initial]));
    return cell;
  }

  read(cell: Cell): Edge {
    if (!cell.state && cell.initial) return cell.initial;
    const variable =
      cell.state ?? this.builder.add({ kind: 'variable', caller: 'Variable', type: typeNamed(cell.dtype) });
    return edgeOf(this.builder.add({ kind: 'read', caller: 'read', variable }));
  }

  /** Sets a cell, or combines it with `edge` by an op, and gives its new value. */
  write(step: User, cell: Cell, edge: Edge, combine?: OpName): GraphNode {
    const value = step.valueOf(edge);
    const { state: variable } = cell;
    if (variable) {
      const op = combine === undefined ? undefined : opNamed(combine);
      return this.builder.add({ kind: 'assignment', caller: 'assign', op, variable, inputs: [value] });
    }
    const result = combine ? (bind(combine, [step.valueOf(this.read(cell)), value]) as GraphNode) : value;
    if (this.phase === 'loaded') {
      step.attrs.fail(`${quote(cell.key)} was loaded as a constant, since no signature assigns it`);
    } else if (this.phase === 'importing') this.assignedConstants.add(cell.key);
    // An asset's path stays a handle, for the table that opens it.
    else cell.initial = isAsset(edge) ? edge : edgeOf(result, [edge, ...step.sources]);
    return result;
  }
}
