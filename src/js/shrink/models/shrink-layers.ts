// Narrows the layers of one signature as far as its outputs bear.

import { failIn } from '../../formats/failure.js';
import { tensorOf } from '../../formats/tensor-def.js';
import type { GraphNode } from '../../graph/node.js';
import * as ops from '../../lib/ops.js';
import { dtypeInfo } from '../../runtime/dtypes.js';
import { tidy } from '../../runtime/scope.js';
import type { Tensor } from '../../runtime/tensor.js';
import type { Context } from '../weights/context.js';
import { fewestSteps, levelsAfter, orderOfWidening } from './floor.js';
import type { Forms } from './ladders.js';
import type { LayerWeight } from './layer-weights.js';
import { type Narrowed, storedAs, storedBytes } from './narrow.js';
import type { Measurement, Pause, Trial } from './trial.js';

/** The form that a layer is stored in. */
export interface Choice extends Forms {
  /** Undefined for the original. */
  readonly form: Narrowed | undefined;
  /** If it was widened: the worst ratio of signal to noise that its narrowest form leaves on its own. */
  readonly aloneDb?: number;
}

export interface Search {
  readonly trial: Trial;
  /** The least ratio of signal to noise, in decibels. */
  readonly minSnr: number;
  readonly isMadeUp: boolean;
  /** Layers that are settled already. */
  readonly settled: readonly Choice[];
  readonly context: Context;
  readonly pause: Pause;
  /** Hears how much of the search is done, from 0 to 1. */
  onProgress(fraction: number, layer: string): void;
}

/** A layer's own noise only orders the steps, so it is taken on fewer runs. */
const RUNS_FOR_A_LAYER = 4;

export const reaches = ({ noise }: Measurement, minSnr: number): boolean =>
  noise.every((each) => each <= 10 ** (-minSnr / 10));

function feedsOf(choices: readonly Choice[], { reject }: Context): Map<GraphNode, Tensor> {
  const valuesOf = ({ name, order }: LayerWeight, { tensor }: Narrowed): Tensor =>
    tidy(() => {
      const values = tensorOf(tensor, failIn(reject, name));
      return order ? (ops.transpose(values, [...order]) as Tensor) : values;
    });
  return new Map(
    choices.flatMap(({ weight, form }) => (form ? [[weight.path[0], valuesOf(weight, form)] as const] : [])),
  );
}

interface Found {
  /** Undefined for a layer that stays as it was. */
  readonly forms: readonly (Narrowed | undefined)[];
  readonly measurement: Measurement;
  /** What each layer's narrowest form leaves on its own. It is empty if no layer was widened. */
  readonly alone: readonly Measurement[];
}

async function widenUntilEnough(layers: readonly Forms[], search: Search): Promise<Found> {
  const { trial, minSnr, isMadeUp, settled, context, pause, onProgress } = search;
  const chosen = (levels: readonly number[]): Choice[] =>
    layers.map((forms, i) => ({ ...forms, form: forms.narrowed[levels[i]] }));
  const measure = (choices: readonly Choice[]): Promise<Measurement> =>
    trial.measure(feedsOf([...settled, ...choices], context), isMadeUp, pause);
  const formsOf = (choices: readonly Choice[]): Found['forms'] => choices.map(({ form }) => form);
  const narrowest = chosen(layers.map(() => 0));
  const first = await measure(narrowest);
  if (reaches(first, minSnr) || layers.length === 0)
    return { forms: formsOf(narrowest), measurement: first, alone: [] };

  const alone: Measurement[] = [];
  for (const choice of narrowest) {
    onProgress((0.8 * alone.length) / layers.length, choice.weight.layer);
    alone.push(await trial.measure(feedsOf([choice], context), true, pause, choice.form ? RUNS_FOR_A_LAYER : 1));
  }
  const ladders = layers.map(({ weight, narrowed }) => [
    ...narrowed.map(({ tensor, sums }) => ({
      bytes: storedBytes(tensor),
      squaredError: sums.nonFinite ? Number.MAX_VALUE : sums.sumSquaredError,
    })),
    { bytes: storedBytes(weight.def), squaredError: 0 },
  ]);
  const order = orderOfWidening(
    ladders,
    alone.map(({ noise }) => noise),
  );
  const after = (steps: number): Choice[] => chosen(levelsAfter(order.slice(0, steps), layers.length));
  const tried = new Map<number, Measurement>();
  const steps = await fewestSteps(order.length, async (count) => {
    onProgress(0.8 + (0.2 * tried.size) / Math.log2(2 * order.length), '');
    const measurement = await measure(after(count));
    tried.set(count, measurement);
    return reaches(measurement, minSnr);
  });
  const choices = after(steps);
  return { forms: formsOf(choices), measurement: tried.get(steps) ?? (await measure(choices)), alone };
}

const hasWholeBytes = ({ tensor }: Narrowed): boolean => dtypeInfo(storedAs(tensor)).bits >= 8;

export async function keepFloor(
  layers: readonly Forms[],
  search: Search,
): Promise<{ choices: Choice[]; measurement: Measurement }> {
  const bytesOf = (forms: Found['forms']): number =>
    layers.reduce((sum, { weight }, i) => sum + storedBytes(forms[i]?.tensor ?? weight.def), 0);
  let best = await widenUntilEnough(layers, search);
  const { alone } = best;
  // The search is greedy, so from 4 bits it can end at a larger model than it does from 8.
  const from8Bits = layers.map((forms) => ({ ...forms, narrowed: forms.narrowed.filter(hasWholeBytes) }));
  const startsLower = layers.some(({ narrowed }) => !narrowed.every(hasWholeBytes));
  if (startsLower && alone.length > 0 && bytesOf(best.forms) > bytesOf(from8Bits.map(({ narrowed }) => narrowed[0]))) {
    const other = await widenUntilEnough(from8Bits, { ...search, onProgress: () => search.onProgress(1, '') });
    if (bytesOf(other.forms) < bytesOf(best.forms)) best = other;
  }
  const choices = layers.map((forms, i): Choice => {
    const form = best.forms[i];
    return form === forms.narrowed[0] ? { ...forms, form } : { ...forms, form, aloneDb: alone[i].worstDb };
  });
  return { choices, measurement: best.measurement };
}
