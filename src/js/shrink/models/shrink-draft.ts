// From a model that is about to be written to its files, with its selected layers narrowed.
import type { OutputFile } from '../../formats/manifest-writer.js';
import type { Context } from '../weights/context.js';
import { type LayerWeight, layerWeights } from './layer-weights.js';
import type { Draft } from './model-files.js';
import { type ModelConversion, reportLayers } from './model-report.js';
import { narrow } from './narrow.js';
import { type Goal, Shrinker, type Shrinking } from './shrink-program.js';

/** Widening loses nothing, so there is nothing to measure. */
async function widened(weights: readonly LayerWeight[], { settings }: Goal, context: Context): Promise<Shrinking> {
  const result: Shrinking = { choices: [], outputs: [] };
  const advance = context.progress(weights.length);
  for (const weight of weights) {
    const form = await narrow(weight, settings, context);
    result.choices.push({
      weight,
      narrowed: [],
      ...(typeof form === 'string' ? { form: undefined, reason: form } : { form }),
    });
    advance(weight.name, 1);
  }
  return result;
}

export async function shrinkDraft(
  caller: string,
  draft: Draft,
  goal: Goal,
  context: Context,
): Promise<Pick<ModelConversion, 'tensors' | 'error' | 'outputs' | 'measured' | 'kept'> & { parts: OutputFile[] }> {
  const { action, to, minRank = 0 } = goal.settings;
  const built = draft.program.build(caller);
  try {
    const weights = layerWeights(built, draft.names);
    const names = context.select(
      weights.map(({ name }) => name),
      weights.map(({ layer }) => layer),
    );
    const selected = weights.filter(({ name, def }) => names.has(name) && def.shape.length >= minRank);
    const { choices, outputs, measured } = await (action === 'dequantize'
      ? widened(selected, goal, context)
      : new Shrinker(built, goal, context).shrink(selected));
    for (const warning of choices.flatMap(({ form }) => form?.warnings ?? [])) context.warn(warning);
    const replaced = new Map(choices.flatMap(({ weight, form }) => (form ? [[weight.def, form.tensor] as const] : [])));
    return {
      outputs,
      measured,
      ...reportLayers(weights, choices, action === 'dequantize' ? undefined : to),
      parts: draft.files(replaced),
    };
  } finally {
    built.graph.dispose();
  }
}
