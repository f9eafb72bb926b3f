import { type Comparison, type ErrorSums, errorSums, summarizeError } from '../../api/compare.js';
import { failFor } from '../../formats/failure.js';
import type { ModelSource } from '../../formats/sources/source.js';
import type { TensorDef } from '../../formats/tensor-def.js';
import { tensorOf } from '../../formats/tensor-def.js';
import type { LoadOptions } from '../../models/frontend.js';
import { modelOf } from '../../models/load-model.js';
import type { ModelInputs, ModelRunOptions } from '../../models/model.js';
import type { ModelPort, Program, ProgramGraph } from '../../models/program.js';
import { weightsOf } from '../../models/program.js';
import { readModel } from '../../models/read-model.js';
import { checkOptions } from '../../runtime/arguments.js';
import { formatShape, quote } from '../../runtime/errors.js';
import { tidy } from '../../runtime/scope.js';
import type { Tensor } from '../../runtime/tensor.js';
import type { LayerWeight } from './layer-weights.js';
import { layerWeights } from './layer-weights.js';
import type { ComparedOutput } from './output-errors.js';
import { OutputErrors } from './output-errors.js';
import { atQuantizedPorts, toCodes, toReals } from './quantized-ports.js';
import { samplePorts } from './samples/made-up.js';
import { samplesFor } from './samples/samples.js';

/** Options of {@link compareModels}. */
export interface CompareModelsOptions
  extends Omit<ModelRunOptions, 'outputs'>,
    Pick<LoadOptions, 'tags' | 'fetchOptions'> {
  /** `false` leaves out the search for layers, which loads and runs the model once for each. */
  layers?: boolean;
  /** Hears how much of that search is done, from 0 to 1, and which layer is in hand. */
  onProgress?(fraction: number, layer: string): void;
}

/** What one layer's changed weights do to the outputs on their own. */
export interface ComparedLayer {
  /** The layer's node, and its weights' name in the reference. */
  layer: string;
  /** See `layer`. */
  weight: string;
  /** The error of the weights themselves. */
  weightError: Comparison;
  /** The outputs' signal over noise in decibels, with the noise of each taken relative to its own power. */
  snrDb: number;
  /** Its part of the noise that all layers cause, from 0 to 1. */
  share: number;
}

/** What {@link compareModels} gives. */
export interface ModelComparison {
  /** The outputs of the signature. */
  outputs: ComparedOutput[];
  /** The layers whose weights differ, the most harmful first. */
  layers: ComparedLayer[];
  /** What was made up for each input, if none were given. */
  madeUp?: string[];
}

/** The inputs, or a function from the signature's inputs to them. */
export type ComparisonInputs = ModelInputs | ((ports: readonly ModelPort[]) => ModelInputs);

const CALLER = 'compareModels';
const fail = /* @__PURE__ */ failFor(CALLER);

/** Of the runs that are made up, these few are enough to rank the layers. */
const RUNS_FOR_A_LAYER = 2;

type Outputs = Record<string, Tensor>;

/** Each output's errors over all the runs. */
function errorsOf(expected: readonly Outputs[], actual: readonly Outputs[]): OutputErrors[] {
  return Object.keys(expected[0]).map((name, _, { length }) => {
    if (!Object.hasOwn(actual[0], name)) fail(`the other model has no output ${quote(name)}`, 'INVALID_ARGUMENT');
    const errors = new OutputErrors(name, length === 1);
    for (const [run, outputs] of expected.entries()) errors.add(outputs[name], actual[run][name]);
    return errors;
  });
}

function withGraphOf<T>(program: Program, use: (built: ProgramGraph) => T): T {
  const built = program.build(CALLER);
  try {
    return use(built);
  } finally {
    built.graph.dispose();
  }
}

const layersOf = (program: Program): LayerWeight[] =>
  withGraphOf(program, (built) => layerWeights(built, weightsOf(program)));

/** The inputs that `convertModel` measures on when it has no calibration. */
function madeUpInputs(program: Program, name: string | undefined): { runs: ModelInputs[]; madeUp: string[] } {
  return withGraphOf(program, (built) => {
    const ports = samplePorts(built, built.signatures.get(name ?? '') ?? built.main);
    const { measuring, report } = samplesFor(ports, new Map(), (problem) =>
      fail(`${problem}; pass the inputs`, 'INVALID_FEED'),
    );
    return { runs: measuring.map((sample) => sample.inputs()), madeUp: report.madeUp };
  });
}

/** Names do not survive every conversion, so a weight's counterpart is the nearest one of its shape. */
function counterpartOf(weight: TensorDef, candidates: Set<TensorDef>): { def: TensorDef; sums: ErrorSums } | undefined {
  let best: { def: TensorDef; sums: ErrorSums } | undefined;
  for (const def of candidates) {
    if (def.dtype !== weight.dtype || formatShape(def.shape) !== formatShape(weight.shape)) continue;
    const sums = tidy(() => errorSums(tensorOf(weight, fail), tensorOf(def, fail)));
    if (!best || sums.sumSquaredError < best.sums.sumSquaredError) best = { def, sums };
    // Unrelated weights are about as far apart as they are large.
    if (sums.sumSquaredError * 16 <= sums.sumSquaredReference) break;
  }
  if (best) candidates.delete(best.def);
  return best;
}

function blameLayers(
  reference: Program,
  other: Program,
  noiseOf: (model: Program) => number,
  { onProgress }: CompareModelsOptions,
): ComparedLayer[] {
  const candidates = new Set(layersOf(other).map(({ def }) => def));
  const weights = layersOf(reference);
  const changed = weights.flatMap(({ def, name, layer }, i) => {
    onProgress?.(i / weights.length, layer);
    const found = counterpartOf(def, candidates);
    if (!found || (found.sums.sumSquaredError === 0 && found.sums.nonFinite === 0)) return [];
    const noise = noiseOf(reference.mapWeights((each) => (each === def ? found.def : each)));
    return [{ layer, weight: name, weightError: summarizeError(found.sums), noise }];
  });
  const total = changed.reduce((sum, { noise }) => sum + noise, 0) || 1;
  return changed
    .sort((a, b) => b.noise - a.noise)
    .map(({ noise, ...row }) => ({ ...row, snrDb: -10 * Math.log10(noise), share: noise / total }));
}

/**
 * Runs two models on the same inputs, and measures the error of the second's outputs. It then runs the first with one
 * layer's weights from the second at a time, to tell which layers cause that error. Without `inputs`, they are made up.
 */
export async function compareModels(
  reference: ModelSource,
  other: ModelSource,
  inputs?: ComparisonInputs,
  options?: CompareModelsOptions,
): Promise<ModelComparison> {
  const given = checkOptions(CALLER, options, [
    'signature',
    'maxIterations',
    'tags',
    'fetchOptions',
    'layers',
    'onProgress',
  ]);
  const { signature, maxIterations, tags, fetchOptions, layers = true } = given;
  const first = (await readModel(CALLER, reference, { tags, fetchOptions })).program.mapWeights((tensor) => tensor);
  const second = (await readModel(CALLER, other, { tags, fetchOptions })).program.mapWeights((tensor) => tensor);
  return tidy(() => {
    const invented = inputs === undefined ? madeUpInputs(first, signature) : undefined;
    let runs = invented?.runs;
    let reals: ModelInputs[] | undefined;
    const run = (program: Program, count?: number): Outputs[] => {
      const model = modelOf(CALLER, program);
      // A model that was converted for TensorFlow.js has only the one signature, under the default name.
      const key = program === second && Object.keys(model.signatures).length === 1 ? undefined : signature;
      try {
        const ports = model.signatures[key ?? ''] ?? model;
        runs ??= [typeof inputs === 'function' ? inputs(ports.inputs) : (inputs as ModelInputs)];
        reals ??= runs.map((values) => atQuantizedPorts(values, ports.inputs, toReals));
        return reals.slice(0, count).map((values) => {
          model.resetState();
          const outputs = model.run(atQuantizedPorts(values, ports.inputs, toCodes), { signature: key, maxIterations });
          return atQuantizedPorts(outputs, ports.outputs, toReals);
        });
      } finally {
        model.dispose();
      }
    };
    const expected = run(first);
    const outputs = errorsOf(expected, run(second)).map((errors) => errors.summary());
    // Each output's noise is over its own power, so that large outputs do not drown small ones.
    const noiseOf = (model: Program): number =>
      tidy(
        () =>
          errorsOf(expected.slice(0, RUNS_FOR_A_LAYER), run(model, RUNS_FOR_A_LAYER)).reduce(
            (sum, { noise }) => sum + noise,
            0,
          ) / outputs.length,
      );
    return {
      outputs,
      layers: layers ? blameLayers(first, second, noiseOf, given) : [],
      ...(invented && { madeUp: invented.madeUp }),
    };
  });
}
