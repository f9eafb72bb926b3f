import { type Comparison, type ErrorSums, errorSums, summarizeError } from '../../api/compare.js';
import { cast, notEqual, reduceSum } from '../../api/index.js';
import { failFor } from '../../formats/failure.js';
import type { ModelSource } from '../../formats/sources/source.js';
import type { TensorDef } from '../../formats/tensor-def.js';
import { tensorOf } from '../../formats/tensor-def.js';
import type { LoadOptions } from '../../models/frontend.js';
import { modelOf } from '../../models/load-model.js';
import type { ModelInputs, ModelRunOptions } from '../../models/model.js';
import type { ModelPort, Program } from '../../models/program.js';
import { weightsOf } from '../../models/program.js';
import { readModel } from '../../models/read-model.js';
import { checkOptions } from '../../runtime/arguments.js';
import { dtypeInfo } from '../../runtime/dtypes.js';
import { formatShape, quote } from '../../runtime/errors.js';
import { tidy } from '../../runtime/scope.js';
import type { Tensor } from '../../runtime/tensor.js';
import { layerWeights } from './layer-weights.js';

/** Options of {@link compareModels}. */
export interface CompareModelsOptions
  extends Omit<ModelRunOptions, 'outputs'>,
    Pick<LoadOptions, 'tags' | 'fetchOptions'> {
  /** `false` leaves out the search for layers, which loads and runs the model once for each. */
  layers?: boolean;
  /** Hears how much of that search is done, from 0 to 1, and which layer is in hand. */
  onProgress?(fraction: number, layer: string): void;
}

/** One output of two models. */
export interface ComparedOutput extends ModelPort {
  /** For real numbers and bools. */
  error?: Comparison;
  /** How many elements differ. It is absent if the shapes do. */
  different?: number;
  /** The other model's shape, if it differs. */
  otherShape?: readonly number[];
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
}

/** The inputs, or a function from the signature's inputs to them. */
export type ComparisonInputs = ModelInputs | ((ports: readonly ModelPort[]) => ModelInputs);

const CALLER = 'compareModels';
const fail = /* @__PURE__ */ failFor(CALLER);

type Outputs = Record<string, Tensor>;

function sumsOf(reference: Tensor, other: Tensor): ErrorSums | undefined {
  const isReal = [reference, other].every(({ dtype }) => !/complex|other/.test(dtypeInfo(dtype).kind));
  return isReal && formatShape(reference.shape) === formatShape(other.shape) ? errorSums(reference, other) : undefined;
}

function compareOutput(name: string, reference: Tensor, other: Tensor | undefined): ComparedOutput {
  const { dtype, shape } = reference;
  if (!other) return fail(`the other model has no output ${quote(name)}`, 'INVALID_ARGUMENT');
  if (formatShape(shape) !== formatShape(other.shape)) return { name, dtype, shape, otherShape: other.shape };
  const sums = sumsOf(reference, other);
  const differs = notEqual(reference, other.dtype === dtype ? other : cast(other, dtype));
  return {
    name,
    dtype,
    shape,
    error: sums && summarizeError(sums),
    different: reduceSum(cast(differs, 'int32')).item(),
  };
}

/** The mean over outputs of noise over power, so that large outputs do not drown small ones. */
function relativeNoise(reference: Outputs, other: Outputs): number {
  const ratios = Object.entries(reference).map(([name, value]) => {
    const sums = sumsOf(value, other[name]);
    if (!sums) return formatShape(value.shape) === formatShape(other[name].shape) ? 0 : 1;
    return sums.sumSquaredError / (sums.sumSquaredReference || 1);
  });
  return ratios.reduce((sum, ratio) => sum + ratio, 0) / ratios.length;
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
  const names = weightsOf(reference);
  const candidates = new Set(layerWeights(CALLER, other).keys());
  const weights = [...layerWeights(CALLER, reference)];
  const changed = weights.flatMap(([def, { layer }], i) => {
    onProgress?.(i / weights.length, layer);
    const found = counterpartOf(def, candidates);
    if (!found || (found.sums.sumSquaredError === 0 && found.sums.nonFinite === 0)) return [];
    const noise = noiseOf(reference.mapWeights((each) => (each === def ? found.def : each)));
    return [{ layer, weight: names.get(def) as string, weightError: summarizeError(found.sums), noise }];
  });
  const total = changed.reduce((sum, { noise }) => sum + noise, 0) || 1;
  return changed
    .sort((a, b) => b.noise - a.noise)
    .map(({ noise, ...row }) => ({ ...row, snrDb: -10 * Math.log10(noise), share: noise / total }));
}

/**
 * Runs two models on the same inputs, and measures the error of the second's outputs. It then runs the first with one
 * layer's weights from the second at a time, to tell which layers cause that error.
 */
export async function compareModels(
  reference: ModelSource,
  other: ModelSource,
  inputs: ComparisonInputs,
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
    let values: ModelInputs | undefined;
    // Each run has a fresh model, since some keep state.
    const run = (program: Program): Outputs => {
      const model = modelOf(CALLER, program);
      // A model that was converted for TensorFlow.js has only the one signature, under the default name.
      const key = program === second && Object.keys(model.signatures).length === 1 ? undefined : signature;
      try {
        values ??= typeof inputs === 'function' ? inputs(model.signatures[key ?? '']?.inputs ?? model.inputs) : inputs;
        return model.run(values, { signature: key, maxIterations });
      } finally {
        model.dispose();
      }
    };
    const [expected, actual] = [run(first), run(second)];
    const outputs = Object.entries(expected).map(([name, value]) =>
      compareOutput(name, value, Object.hasOwn(actual, name) ? actual[name] : undefined),
    );
    const noiseOf = (model: Program): number => tidy(() => relativeNoise(expected, run(model)));
    return { outputs, layers: layers ? blameLayers(first, second, noiseOf, given) : [] };
  });
}
