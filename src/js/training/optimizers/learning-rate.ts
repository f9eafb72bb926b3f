import type { Arg } from '../../graph/dispatch/bind.js';
import { defaultGraph } from '../../graph/dispatch/context.js';
import { activeTracer, EagerVariable } from '../../graph/eager-variable.js';
import { GraphNode } from '../../graph/node.js';
import { numbersAs } from '../../lib/scalars.js';
import { describe, formatShape, refuse } from '../../runtime/errors.js';
import { Tensor } from '../../runtime/tensor.js';
import { checkAmount, type LearningRate, type Schedule } from './options.js';

type Source = Exclude<LearningRate, Tensor> | EagerVariable;

/** An optimizer's learning rate, which a traced function asks for on every call. */
export class Rate {
  #source: Source;
  /** Whether a graph holds it as a constant. */
  #isBuiltIn = false;

  constructor(
    private readonly caller: string,
    given: unknown,
  ) {
    this.#source = this.#check(given);
  }

  get source(): Source {
    return this.#source;
  }

  /** Its value, if it is a number that can still be set. */
  get plain(): number | undefined {
    return typeof this.#source === 'number' && !this.#isBuiltIn ? this.#source : undefined;
  }

  set(given: unknown): void {
    const [source, { caller }] = [this.#source, this];
    if (source instanceof EagerVariable) {
      source.assign(given);
    } else if (this.#isBuiltIn || source instanceof GraphNode) {
      refuse('INVALID_GRAPH', caller, 'a graph holds this learning rate; make it a placeholder, and feed that');
    } else if (activeTracer()) {
      refuse('INVALID_GRAPH', caller, 'set the learning rate outside the traced function, or make it a variable');
    } else {
      this.#source = this.#check(given);
    }
  }

  /** Its value after a number of steps. */
  at(step: () => number): number {
    const [source, { caller }] = [this.#source, this];
    if (typeof source === 'number') return source;
    if (source instanceof EagerVariable) return Number(source.current().item());
    if (source instanceof GraphNode) {
      refuse(
        'INVALID_GRAPH',
        caller,
        `the learning rate is the node '${source.name}', which has a value only in a run`,
      );
    }
    return this.#checkNumber(typeof source === 'function' ? source(step()) : source.rateAt(step()));
  }

  /** The input of an update. `step` tells the count of steps before it, when that update is run. */
  input(step: () => number): Arg {
    const source = this.#source;
    const tracer = activeTracer();
    if (source instanceof GraphNode || (tracer && source instanceof EagerVariable)) return source;
    if (tracer) return tracer.feed('float64', () => this.at(step));
    if (defaultGraph() !== undefined) {
      if (typeof source !== 'number') {
        refuse(
          'INVALID_GRAPH',
          this.caller,
          'in a graph, the learning rate is a number or a node, such as a placeholder',
        );
      }
      this.#isBuiltIn = true;
    }
    return numbersAs(this.at(step), 'float64');
  }

  #check(given: unknown): Source {
    if (typeof given === 'function' || typeof (given as Schedule | undefined)?.rateAt === 'function')
      return given as Source;
    if (!(given instanceof EagerVariable || given instanceof GraphNode)) return this.#checkNumber(given);
    if (given.type.info.kind === 'float' && !given.shape?.length) return given;
    const type = `${given.dtype} ${formatShape(given.shape)}`;
    return refuse('INVALID_ARGUMENT', this.caller, `learningRate must be a float scalar, not ${type}`);
  }

  #checkNumber(given: unknown): number {
    const value = given instanceof Tensor && given.size === 1 ? given.item() : given;
    if (typeof value === 'number') return checkAmount(this.caller, 'learningRate', value, 0);
    return refuse('INVALID_ARGUMENT', this.caller, `learningRate must be a number, not ${describe(value)}`);
  }
}
