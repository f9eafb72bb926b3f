import { type Fail, failFor } from '../../../../formats/failure.js';
import { checkLimit, DEEPEST_NESTING, MOST_NODES } from '../../../../formats/limits.js';
import { Graph } from '../../../../graph/graph.js';
import { Constants } from '../../../constants.js';
import type { FunctionDef, ModelDef } from '../definition.js';
import { Cells } from './cells.js';
import type { Imported } from './edge.js';
import { type Edge, edgeOf } from './edge.js';
import { NodeIndex } from './node-index.js';

export interface ImportOptions {
  /** Whether to build known values in, which leaves out branches that are never taken; those values cannot be fed. */
  readonly specializes: boolean;
  /** The keys of the variables that are known to be assigned. */
  readonly assigned: ReadonlySet<string>;
}

/** What all the nodes of one import share: the graph, its constants and variables, and the limits. */
export class Importer {
  readonly graph = new Graph();
  readonly fail: Fail;
  readonly cells: Cells;
  /** Every call of a function shares them. */
  readonly constants: Constants;
  readonly specializes: boolean;
  readonly standIns: Edge[] = [];
  /** The checkpoint's values, until they are in the graph. */
  restored: ModelDef['restored'];
  readonly assets: ModelDef['assets'];
  readonly #assetNodes: ModelDef['assetNodes'];
  /** What each call of a function became, and the top-level node that it lies in. */
  readonly calls: { root: string | undefined; imported: ReadonlyMap<string, Imported> }[] = [];
  protected readonly captures = new Map<string, Edge>();
  readonly #indexes = new WeakMap<FunctionDef, NodeIndex>();
  #nodes = 0;
  #depth = 0;

  constructor(
    readonly caller: string,
    { restored, assets, assetNodes }: ModelDef,
    { specializes, assigned }: ImportOptions,
  ) {
    this.fail = failFor(caller);
    this.constants = new Constants(this.graph, this.fail);
    this.cells = new Cells(this.graph.builder, assigned);
    this.specializes = specializes;
    this.restored = restored;
    this.assets = assets;
    this.#assetNodes = assetNodes;
  }

  /** What a node of a top-level graph stands for in place of its op: an asset's path, or the initializer's table. */
  given(name: string, isTop: boolean): Edge | undefined {
    const asset = this.#assetNodes.get(name);
    if (asset !== undefined) return edgeOf({ kind: 'asset', name: asset });
    return isTop ? this.captures.get(name) : undefined;
  }

  /** Every call of a function shares one index of its nodes. */
  indexOf(func: FunctionDef): NodeIndex {
    const index = this.#indexes.get(func) ?? new NodeIndex(func.nodes, this.fail);
    this.#indexes.set(func, index);
    return index;
  }

  /** Runs the import of a function's or a loop's body. */
  nested<T>(build: () => T): T {
    checkLimit(this.#depth + 1, DEEPEST_NESTING, 'levels of nested functions and loops', this.fail);
    this.#depth++;
    try {
      return build();
    } finally {
      this.#depth--;
    }
  }

  countNodes(count: number): void {
    checkLimit(this.#nodes + count, MOST_NODES, 'nodes, once its functions are inlined,', this.fail);
    this.#nodes += count;
  }
}
