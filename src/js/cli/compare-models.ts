import { withoutSecrets } from '../formats/sources/address.js';
import type { ModelPort } from '../models/index.js';
import { compareModels, type ModelComparison } from '../shrink/index.js';
import { readInputs } from './files/run-inputs.js';
import { outputLines } from './reports/model-report.js';
import { withProgress } from './reports/progress.js';
import { formatTable, print, printJson } from './reports/terminal.js';
import type { RunFlags } from './run.js';

const MOST_LAYERS_SHOWN = 10;

function printComparison({ outputs, layers, madeUp }: ModelComparison): void {
  print(outputLines(outputs));
  if (madeUp?.length) print(['', `Made up: ${madeUp.join(', ')}. For figures on real inputs, pass --input.`]);
  if (layers.length === 0) return;
  const shown = layers.slice(0, MOST_LAYERS_SHOWN);
  const causes = shown.map((row) => [
    row.layer,
    row.weight,
    row.weightError.snrDb.toFixed(1),
    row.snrDb.toFixed(1),
    `${(100 * row.share).toFixed(1)}%`,
    '',
  ]);
  print([
    '',
    `The ${shown.length} of ${layers.length} changed layers that cause most of the error; to keep one, --exclude it:`,
    ...formatTable(['layer', 'weight', 'weight SNR dB', 'output SNR dB', 'share', ''], 2, causes),
  ]);
}

export async function compareModelsCommand(reference: string, other: string, flags: RunFlags): Promise<void> {
  const { input = [], value = [], signature, tags, json } = flags;
  const isGiven = input.length + value.length > 0;
  const inputs = isGiven ? (ports: readonly ModelPort[]) => readInputs(input, value, ports) : undefined;
  const comparison = await withProgress((onProgress) =>
    compareModels(reference, other, inputs, { signature, tags, onProgress }),
  );
  if (json) printJson({ reference: withoutSecrets(reference), other: withoutSecrets(other), ...comparison });
  else printComparison(comparison);
}
