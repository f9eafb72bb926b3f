// Chooses the stored form of each of a program's layers, by running it.

import type { TensorLike } from '../../graph/operand-types.js';
import { type ModelInputs, namedValues } from '../../models/model.js';
import { type BoundSignature, describeUnsupported, type ProgramGraph } from '../../models/program.js';
import { dtypeInfo } from '../../runtime/dtypes.js';
import { quote, TensorcastError } from '../../runtime/errors.js';
import { collecting, dispose, type Scoped } from '../../runtime/scope.js';
import type { Context } from '../weights/context.js';
import { type Forms, fallbacksOf, narrowForms } from './ladders.js';
import type { LayerWeight } from './layer-weights.js';
import type { Narrower } from './narrow.js';
import type { ComparedOutput } from './output-errors.js';
import { probesOf } from './probes.js';
import { type SamplePort, samplePorts } from './samples/made-up.js';
import { type SampleReport, type Samples, samplesFor } from './samples/samples.js';
import { type Choice, keepFloor, reaches } from './shrink-layers.js';
import { MARGIN_DB, type Pause, Trial } from './trial.js';

/** Samples along the first axis, or a function from the signature's inputs to them. */
export type Calibration = ModelInputs | ((ports: readonly SamplePort[]) => ModelInputs | Promise<ModelInputs>);

export interface Goal {
  readonly settings: Narrower;
  readonly compensates: boolean;
  /** Undefined if every layer is to be narrowed. */
  readonly minSnr: number | undefined;
  readonly calibration: Calibration | undefined;
}

/** How the outputs of a shrunk model were measured. */
export interface Measuring extends SampleReport {
  /** The ratio of signal to noise that every output had to reach: `minSnr`, and more if inputs were made up. */
  floorDb?: number;
  /** Whether choices such as an argMax were held as the original made them, which is done on inputs that are made up. */
  heldChoices: boolean;
}

export interface Shrinking {
  readonly choices: Choice[];
  readonly outputs: ComparedOutput[];
  measured?: Measuring;
}

const CALLER = 'convertModel';
/** The longest that the event loop is kept waiting, where a single step allows. */
const MILLISECONDS_BETWEEN_PAUSES = 50;

function pauses(signal: AbortSignal | undefined): Pause {
  let last = performance.now();
  return async () => {
    if (performance.now() - last > MILLISECONDS_BETWEEN_PAUSES) {
      await new Promise((resolve) => setTimeout(resolve));
      last = performance.now();
    }
    signal?.throwIfAborted();
  };
}

export class Shrinker {
  readonly #result: Shrinking = { choices: [], outputs: [] };
  readonly #pause: Pause;
  /** The tensors of the samples. */
  readonly #owned: Scoped[] = [];
  #total = 0;

  constructor(
    private readonly built: ProgramGraph,
    private readonly goal: Goal,
    private readonly context: Context,
  ) {
    this.#pause = pauses(goal.settings.signal);
  }

  /** Each layer is judged by the first signature that reads it, starting with the default. */
  async shrink(weights: readonly LayerWeight[]): Promise<Shrinking> {
    const { main, signatures } = this.built;
    let left = weights;
    this.#total = weights.length;
    for (const [name, signature] of [['', main] as const, ...[...signatures].filter(([, other]) => other !== main)]) {
      const probes = probesOf(
        signature,
        weights.map(({ path }) => path[0]),
      );
      const own = left.filter(({ path }) => probes.nodes.has(path[path.length - 1]));
      left = left.filter((weight) => !own.includes(weight));
      if (own.length === 0) continue;
      const trial = new Trial(this.built, signature, probes);
      try {
        const samples = await this.#start(trial, signature, name);
        await (samples ? this.#measured(own, trial, samples, name) : this.#unmeasured(own));
      } finally {
        trial.dispose();
        dispose(this.#owned.splice(0));
      }
    }
    await this.#unmeasured(left);
    this.#report(0, 1, '');
    return this.#result;
  }

  #report(layers: number, fraction: number, name: string): void {
    this.goal.settings.onProgress?.(
      this.#total ? (this.#result.choices.length + layers * fraction) / this.#total : 1,
      name,
    );
  }

  async #given(signature: BoundSignature, ports: readonly SamplePort[]): Promise<Map<string, TensorLike>> {
    const { calibration } = this.goal;
    if (calibration === undefined || signature !== this.built.main) return new Map();
    const given = new Map(
      namedValues(CALLER, signature, typeof calibration === 'function' ? await calibration(ports) : calibration),
    );
    const unknown = [...given.keys()].find((name) => !ports.some((port) => port.name === name));
    if (unknown === undefined) return given as Map<string, TensorLike>;
    return this.context.reject(
      `the calibration names ${quote(String(unknown))}, but the inputs are ${ports.map(({ name }) => quote(name)).join(', ')}`,
      'INVALID_FEED',
    );
  }

  /** Runs the original. Gives undefined if that cannot be done, and the layers may be narrowed all the same. */
  async #start(trial: Trial, signature: BoundSignature, name: string): Promise<Samples | undefined> {
    const { reject, spell } = this.context;
    const { settings, minSnr } = this.goal;
    const isRisky = minSnr !== undefined && dtypeInfo(settings.to ?? 'float32').bits < 8;
    const ports = samplePorts(this.built, signature);
    const given = await this.#given(signature, ports);
    try {
      const { unsupportedOps } = signature.description;
      if (unsupportedOps.length > 0) reject(`it ${describeUnsupported(unsupportedOps)}`, 'UNSUPPORTED_OP');
      const samples = collecting(this.#owned, () => samplesFor(ports, given, reject));
      for (const sample of samples.measuring) {
        trial.addReference(sample);
        await this.#pause();
      }
      const again = await trial.measure(new Map(), false, this.#pause, 1);
      if (again.worstDb < 100) reject('its outputs change from run to run');
      if (isRisky && given.size === 0 && trial.probes.ranks && trial.findsNothing) reject('it finds nothing in them');
      return samples;
    } catch (error) {
      if (!(error instanceof TensorcastError) || given.size > 0) throw error;
      const problem = `${name ? `the signature ${quote(name)}` : 'the model'} cannot be measured on made-up inputs (${error.detail})`;
      const remedy = `pass sample inputs with ${spell('calibration')}`;
      if (!name && isRisky)
        reject(
          `${problem}, and ${settings.to} ruins many models; ${remedy}, or ${spell('minSnr', 'none')} to go without measuring`,
        );
      this.context.warn({
        kind: 'not-measured',
        message: `its outputs were not measured: ${problem}`,
        remedy: name ? undefined : remedy,
      });
      return undefined;
    }
  }

  /** With a floor, a layer that cannot be measured keeps 8 bits or more. */
  async #unmeasured(weights: readonly LayerWeight[]): Promise<void> {
    const { settings, minSnr } = this.goal;
    const safe = fallbacksOf(settings).find(
      ({ to = 'float32' }) => minSnr === undefined || dtypeInfo(to).bits >= 8,
    ) as Narrower;
    for await (const forms of narrowForms(weights, [safe], undefined, this.context, this.#pause)) {
      this.#report(1, 0, forms.weight.layer);
      this.#result.choices.push({
        ...forms,
        form: forms.narrowed[0],
        reason: forms.reason ?? (safe === settings ? undefined : 'it could not be measured'),
      });
    }
  }

  async #measured(weights: readonly LayerWeight[], trial: Trial, samples: Samples, name: string): Promise<void> {
    const { settings, minSnr, compensates } = this.goal;
    const isMadeUp = samples.report.source === 'made up';
    const floorDb = minSnr === undefined ? undefined : minSnr + (isMadeUp ? MARGIN_DB : 0);
    const guide = compensates ? { trial, samples: samples.guiding } : undefined;
    const layers: Forms[] = [];
    for await (const forms of narrowForms(
      weights,
      minSnr === undefined ? [settings] : fallbacksOf(settings),
      guide,
      this.context,
      this.#pause,
    )) {
      this.#report(0.5, layers.push(forms), forms.weight.layer);
    }
    const { choices, measurement } = await keepFloor(layers, {
      trial,
      minSnr: minSnr ?? -Infinity,
      isMadeUp,
      settled: this.#result.choices.filter(({ weight }) => trial.probes.nodes.has(weight.path[0])),
      context: this.context,
      pause: this.#pause,
      onProgress: (fraction, layer) => this.#report(weights.length, (1 + fraction) / 2, layer),
    });
    if (!reaches(measurement, minSnr ?? -Infinity))
      this.context.warn({
        kind: 'precision',
        message: `the signature ${quote(name)} is at ${measurement.worstDb.toFixed(1)} dB, through layers that it shares with another`,
      });
    if (trial.probes.ranks && choices.some(({ aloneDb }) => aloneDb !== undefined)) {
      this.context.warn({
        kind: 'size',
        message: 'the model ranks candidates, and two that swap places count as error, so layers stayed wide',
        remedy: `if their order does not matter, pass ${this.context.spell('minSnr', 'none')} and check the result on real inputs`,
      });
    }
    this.#result.choices.push(...choices);
    this.#result.outputs.push(
      ...measurement.outputs.map((output) => ({ ...output, name: name ? `${name}/${output.name}` : output.name })),
    );
    const guiding = compensates ? samples.report.guiding : 0;
    this.#result.measured ??= {
      ...samples.report,
      guiding,
      floorDb,
      heldChoices: isMadeUp && trial.probes.choices.length > 0,
    };
  }
}
