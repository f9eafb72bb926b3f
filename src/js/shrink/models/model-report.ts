// What converting a model tells of its layers.
import { summarizeError } from '../../api/compare.js';
import { type DType, dtypeInfo } from '../../runtime/dtypes.js';
import type { Conversion, ConvertedTensor } from '../weights/convert.js';
import { addErrors, NO_ERROR } from '../weights/error-sums.js';
import type { LayerWeight } from './layer-weights.js';
import { storedAs, storedBytes } from './narrow.js';
import type { ComparedOutput } from './output-errors.js';
import type { Choice } from './shrink-layers.js';
import type { Measuring } from './shrink-program.js';

/** A layer that stayed wider than was asked for. */
export interface KeptLayer {
  /** The layer's name as `profile` gives it, and its weights' name. */
  layer: string;
  /** See `layer`. */
  weight: string;
  /** What its weights are stored as. */
  dtype: DType;
  /** Why. */
  reason: string;
}

/** What {@link convertModel} gives. */
export interface ModelConversion extends Conversion {
  /** The error of each output. It is empty if the model was not measured. */
  outputs: ComparedOutput[];
  /** How that was measured, if it was. */
  measured?: Measuring;
  /** The layers that stayed wider, the most harmful first. */
  kept: KeptLayer[];
}

function reasonFor({ aloneDb, reason, form }: Choice, to: DType | undefined): string | undefined {
  if (aloneDb !== undefined) return `narrowed on its own, it leaves ${aloneDb.toFixed(1)} dB`;
  return reason ?? (form && to && storedAs(form.tensor) !== to ? `${to} with its scales is no smaller` : undefined);
}

/** `weights` are all the layers' weights, and `choices` those that were selected. */
export function reportLayers(
  weights: readonly LayerWeight[],
  choices: readonly Choice[],
  to: DType | undefined,
): Pick<ModelConversion, 'tensors' | 'error' | 'kept'> {
  const byWeight = new Map(choices.map((choice) => [choice.weight, choice]));
  const tensors = weights.map((weight): ConvertedTensor => {
    const { name, def } = weight;
    const choice = byWeight.get(weight);
    const row = { name, shape: def.shape, from: storedAs(def), to: storedAs(def), inputBytes: storedBytes(def) };
    if (!choice?.form)
      return { ...row, outputBytes: row.inputBytes, kept: choice ? reasonFor(choice, to) : 'not selected' };
    const { tensor, sums } = choice.form;
    return { ...row, to: storedAs(tensor), outputBytes: storedBytes(tensor), error: summarizeError(sums) };
  });
  const kept = choices
    .filter(
      ({ weight, form, aloneDb }) =>
        aloneDb !== undefined || (to && dtypeInfo(storedAs(form?.tensor ?? weight.def)).bits > dtypeInfo(to).bits),
    )
    .sort((a, b) => (a.aloneDb ?? Number.MAX_VALUE) - (b.aloneDb ?? Number.MAX_VALUE))
    .map((choice) => {
      const { weight, form } = choice;
      return {
        layer: weight.layer,
        weight: weight.name,
        dtype: storedAs(form?.tensor ?? weight.def),
        reason: reasonFor(choice, to) as string,
      };
    });
  const sums = choices.flatMap(({ form }) => form?.sums ?? []);
  return { tensors, kept, error: sums.length > 0 ? summarizeError(sums.reduce(addErrors, NO_ERROR)) : undefined };
}
