// Makes each layer's narrow forms: the one that was asked for, and the wider ones that it may have to fall back on.
import * as tf from '../../api/index.js';
import { dtypeInfo } from '../../runtime/dtypes.js';
import { dispose, tidy } from '../../runtime/scope.js';
import type { Tensor } from '../../runtime/tensor.js';
import type { Context } from '../weights/context.js';
import { Compensator, rowsWanted } from './compensation.js';
import { type LayerProduct, layerProduct } from './layer-product.js';
import type { LayerWeight } from './layer-weights.js';
import { isAllFinite, type Narrowed, type Narrower, narrow, storedBytes } from './narrow.js';
import type { Sample } from './samples/samples.js';
import type { Pause, Trial } from './trial.js';

export interface Forms {
  readonly weight: LayerWeight;
  /** From the narrowest up, without the original. If there are none, `reason` says why. */
  readonly narrowed: readonly Narrowed[];
  readonly reason?: string;
}

/** What guides a compensated rounding. */
export interface Guide {
  readonly trial: Trial;
  readonly samples: readonly Sample[];
}

/** The most that the sampled inputs of layers take at a time. The samples are run again for each such group of layers. */
const MOST_ROW_BYTES = 2 ** 28;

/** What was asked for, and then int8 and float16 where those are wider. */
export function fallbacksOf(settings: Narrower): Narrower[] {
  const { bits } = dtypeInfo(settings.to ?? 'float32');
  const wider: Narrower[] = [
    { action: 'quantize', to: 'int8', keepNonFinite: true },
    { action: 'cast', to: 'float16' },
  ];
  return [settings, ...wider.filter(({ to = 'float32' }) => dtypeInfo(to).bits > bits)];
}

/** Unless it `isFree` to, a layer does not leave the form that was asked for just because another is smaller. */
async function formsOf(
  weight: LayerWeight,
  [asked, ...wider]: readonly Narrower[],
  isFree: boolean,
  context: Context,
  compensator?: Compensator,
): Promise<Forms> {
  const first = await narrow(weight, asked, context, compensator);
  const narrowed = typeof first === 'string' ? [] : [first];
  const bytesOf = (form: Narrowed | undefined): number => (form ? storedBytes(form.tensor) : 0);
  for (const settings of narrowed.length > 0 || isFree ? wider : []) {
    const form = await narrow(weight, settings, context, compensator);
    if (typeof form === 'string' || bytesOf(form) >= storedBytes(weight.def) || form.warnings.length > 0) continue;
    if (isFree && bytesOf(form) <= bytesOf(narrowed.at(-1))) narrowed.pop();
    narrowed.push(form);
  }
  return { weight, narrowed, reason: typeof first === 'string' ? first : undefined };
}

/** Rows of each product's input, from all the samples. */
async function sampleRows(
  products: readonly LayerProduct[],
  { trial, samples }: Guide,
  pause: Pause,
  pieces: Tensor[][],
): Promise<void> {
  for (const [turn, sample] of products.length > 0 ? samples.entries() : []) {
    const rows = tidy(() => {
      const values = trial.run(
        products.map(({ input }) => input),
        trial.feedsOf(sample),
      );
      return products.map((product) =>
        tidy(() =>
          tf.cast(
            product.rowsOf(values.get(product.input) as Tensor, Math.ceil(rowsWanted(product) / samples.length), turn),
            'float32',
          ),
        ),
      );
    });
    for (const [i, piece] of rows.entries()) pieces[i].push(piece);
    await pause();
  }
}

function compensatorOf(product: LayerProduct, pieces: Tensor[]): Compensator | undefined {
  const rows = tf.concat(pieces, 0);
  try {
    dispose(pieces);
    return rows.size > 0 && tidy(() => isAllFinite(tf.reduceSum(tf.square(rows))))
      ? new Compensator(product, rows)
      : undefined;
  } finally {
    rows.dispose();
  }
}

/** A layer whose input cannot be sampled, as inside a loop, is rounded to nearest. */
export async function* narrowForms(
  weights: readonly LayerWeight[],
  settings: readonly Narrower[],
  guide: Guide | undefined,
  context: Context,
  pause: Pause,
): AsyncGenerator<Forms> {
  const products = new Map(
    weights.flatMap((weight) => {
      const product = guide?.samples.length ? layerProduct(weight) : undefined;
      const probes = guide?.trial.probes;
      return product && probes?.nodes.has(product.input) && probes.isPlain(product.input)
        ? [[weight, product] as const]
        : [];
    }),
  );
  for (let first = 0; first < weights.length; ) {
    const group: LayerWeight[] = [];
    for (let bytes = 0; first < weights.length && bytes < MOST_ROW_BYTES; first++) {
      const product = products.get(weights[first]);
      bytes += product ? 4 * product.depth * rowsWanted(product) : 0;
      group.push(weights[first]);
    }
    const sampled = group.flatMap((weight) => products.get(weight) ?? []);
    const pieces = sampled.map((): Tensor[] => []);
    let compensator: Compensator | undefined;
    try {
      if (guide) await sampleRows(sampled, guide, pause, pieces);
      for (const weight of group) {
        const product = products.get(weight);
        compensator = product && compensatorOf(product, pieces[sampled.indexOf(product)]);
        yield await formsOf(weight, settings, guide !== undefined, context, compensator);
        compensator?.dispose();
        await pause();
      }
    } finally {
      compensator?.dispose();
      dispose(pieces);
    }
  }
}
