// What a checkpoint is made of: variables and optimizers, each under the path that leads to it.

import { Variable } from '../../graph/variable.js';
import { describe, quote, refuse } from '../../runtime/errors.js';
import { mapLeaves } from '../nesting.js';
import { Optimizer } from '../optimizers/optimizer.js';

export class Contents {
  readonly variables = new Map<string, Variable>();
  readonly optimizers = new Map<string, Optimizer>();
  /** A variable that is shared goes by the first of its names. */
  readonly names = new Map<Variable, string>();

  constructor(
    private readonly caller: string,
    nested: unknown,
  ) {
    mapLeaves(caller, nested, (leaf, path) => {
      const name = path.map(String).join('/');
      if (path.length === 0) {
        refuse('INVALID_ARGUMENT', caller, `expected an object, as in { weights, optimizer }, not ${describe(leaf)}`);
      }
      if (this.optimizers.has(name)) this.#refuseClash(name);
      if (leaf instanceof Optimizer) return this.optimizers.set(name, leaf);
      if (!(leaf instanceof Variable)) {
        refuse('INVALID_ARGUMENT', caller, `${quote(name)} must be a variable or an optimizer, not ${describe(leaf)}`);
      }
      if (!this.names.has(leaf)) this.names.set(leaf, name);
      return this.add(name, leaf);
    });
  }

  add(name: string, variable: Variable): void {
    if (this.variables.has(name)) this.#refuseClash(name);
    this.variables.set(name, variable);
  }

  #refuseClash(name: string): never {
    return refuse('INVALID_ARGUMENT', this.caller, `two things would be stored as ${quote(name)}; rename one`);
  }
}

/** Where an optimizer's state for one variable is stored. */
export const slotKey = (optimizer: string, slot: string, variable: string): string =>
  `${optimizer}/${slot}/${variable}`;
