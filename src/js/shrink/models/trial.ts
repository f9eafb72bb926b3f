// Runs one signature with some weights replaced, and measures it against the original. The weights are fed, so the
// model is built only once. Its session rounds as eager calls do, and so gives the same figures everywhere.
import * as tf from '../../api/index.js';
import { elementCount } from '../../formats/tensor-def.js';
import type { GraphNode } from '../../graph/node.js';
import { Session } from '../../graph/session.js';
import type { BoundSignature, ProgramGraph } from '../../models/program.js';
import { TensorcastError } from '../../runtime/errors.js';
import { dispose, tidy } from '../../runtime/scope.js';
import type { Tensor } from '../../runtime/tensor.js';
import { OddsErrors } from './odds-errors.js';
import { type ComparedOutput, OutputErrors } from './output-errors.js';
import type { Probes } from './probes.js';
import type { Sample } from './samples/samples.js';

type Feeds = ReadonlyMap<GraphNode, Tensor>;

/** Lets the event loop run, and throws if the work was cancelled. */
export type Pause = () => Promise<void>;

export interface Measurement {
  readonly outputs: ComparedOutput[];
  /** For each value that is judged, the power of its error over its own, raised by its margin. */
  readonly noise: number[];
  /** The least ratio of signal to noise among them, with no margin. */
  readonly worstDb: number;
}

/** A real input can fare this much worse than one that is made up, and an output of a few numbers far worse. */
export const MARGIN_DB = 5;
const MARGIN_FOR_FEW_DB = 16;
const FEW = 8;

/** A sample's values are those after the first axis. */
const isFew = ({ shape }: ComparedOutput | Tensor): boolean => elementCount(shape?.slice(1) as number[]) < FEW;
const marginFor = (output: ComparedOutput): number => (isFew(output) ? MARGIN_FOR_FEW_DB : MARGIN_DB);
const raised = (noise: number, decibels: number): number => noise * 10 ** (decibels / 10);

export class Trial {
  readonly #session: Session;
  readonly #outputs: GraphNode[];
  /** For each sample that is measured on: its inputs, and the original's values. */
  readonly #references: { inputs: Feeds; values: Feeds; isDark: boolean }[] = [];

  constructor(
    private readonly built: ProgramGraph,
    private readonly signature: BoundSignature,
    readonly probes: Probes,
  ) {
    this.#session = new Session(built.graph);
    this.#outputs = signature.description.outputs.map(({ name }) => signature.outputs.get(name) as GraphNode);
  }

  /** Each run starts from the state that the model loads with. */
  run(fetches: readonly GraphNode[], ...feeds: Feeds[]): Feeds {
    const initializers = this.built.initializers();
    if (initializers.length > 0) dispose(this.#session.run(initializers));
    const nodes = [...new Set(fetches)];
    const values = this.#session.run(
      nodes,
      feeds.flatMap((each) => [...each]),
    );
    return new Map(nodes.map((node, i) => [node, values[i]]));
  }

  /** Narrow weights can lead a model to an index out of range, or a failed check. */
  #attempt(fetches: readonly GraphNode[], ...feeds: Feeds[]): Feeds | undefined {
    try {
      return this.run(fetches, ...feeds);
    } catch (error) {
      if (error instanceof TensorcastError && /^INVALID_(VALUE|SHAPE|ARGUMENT)$/.test(error.code)) return undefined;
      throw error;
    }
  }

  feedsOf(sample: Sample): Feeds {
    return new Map(
      Array.from(sample.inputs(), ([name, value]) => [this.signature.inputs.get(name) as GraphNode, value]),
    );
  }

  addReference(sample: Sample): void {
    const { draws, choices, judged } = this.probes;
    this.#references.push(
      tidy(() => {
        const inputs = this.feedsOf(sample);
        return {
          inputs,
          isDark: sample.isDark,
          values: this.run([...this.#outputs, ...draws, ...choices, ...judged], inputs),
        };
      }),
    );
  }

  /** Whether some float output is empty or zero for every sample, as a detector's is when it finds nothing. */
  get findsNothing(): boolean {
    const isBlank = (x: Tensor): boolean => tidy(() => !tf.reduceAny(tf.notEqual(x, 0)).item());
    return this.#outputs.some(
      (node) =>
        node.dtype.includes('float') && this.#references.every(({ values }) => isBlank(values.get(node) as Tensor)),
    );
  }

  /** On the first `count` samples. Inputs that are made up have margins, and their choices are held. It frees `weights`. */
  async measure(weights: Feeds, isMadeUp: boolean, pause: Pause, count?: number): Promise<Measurement> {
    const { draws, choices, judged, probabilities } = this.probes;
    const ports = this.signature.description.outputs;
    const fetches = [...new Set([...this.#outputs, ...(isMadeUp ? judged : [])])];
    const nameOf = (node: GraphNode): string => ports[this.#outputs.indexOf(node)]?.name ?? '';
    const fresh = () => new Map(fetches.map((node) => [node, new OutputErrors(nameOf(node), ports.length === 1)]));
    const [all, dark] = [fresh(), fresh()];
    const flags = isMadeUp ? probabilities.filter((node) => isFew(this.#references[0].values.get(node) as Tensor)) : [];
    const odds = new Map(flags.map((node) => [node, new OddsErrors()]));
    try {
      for (const { inputs, values, isDark } of this.#references.slice(0, count)) {
        const held = new Map(
          [...draws, ...(isMadeUp ? choices : [])].map((node) => [node, values.get(node) as Tensor]),
        );
        tidy(() => {
          const results = this.#attempt(fetches, inputs, held, weights);
          for (const [node, errors] of [...all, ...(isDark ? dark : []), ...odds])
            errors.add(values.get(node) as Tensor, results?.get(node));
        });
        await pause();
      }
    } finally {
      dispose([...weights.values()]);
    }
    const outputs = this.#outputs.map((node, i) => ({
      ...(all.get(node) as OutputErrors).summary(),
      name: ports[i].name,
    }));
    const noiseOf = (node: GraphNode): number =>
      Math.max(...[all, dark].map((errors) => (errors.get(node) as OutputErrors).noise));
    const nodes = isMadeUp ? judged : this.#outputs;
    const marginOf = (node: GraphNode): number =>
      isMadeUp && this.#outputs.includes(node) ? marginFor(outputs[this.#outputs.indexOf(node)]) : 0;
    return {
      outputs,
      noise: [
        ...nodes.map((node) => raised(noiseOf(node), marginOf(node))),
        ...Array.from(odds.values(), ({ noise }) => raised(noise, MARGIN_DB)),
      ],
      worstDb: -10 * Math.log10(Math.max(0, ...nodes.map((node) => noiseOf(node)))),
    };
  }

  dispose(): void {
    dispose([
      this.#session,
      ...this.#references.flatMap(({ inputs, values }) => [...inputs.values(), ...values.values()]),
    ]);
  }
}
