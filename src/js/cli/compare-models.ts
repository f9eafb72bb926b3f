import { withoutSecrets } from '../formats/sources/address.js';
import type { ModelPort } from '../models/index.js';
import { formatShape } from '../runtime/errors.js';
import { type ComparedOutput, compareModels, type ModelComparison } from '../shrink/index.js';
import { readInputs } from './files/run-inputs.js';
import { ERROR_HEADINGS, errorCells, errorNote } from './reports/error-report.js';
import { withProgress } from './reports/progress.js';
import { formatTable, print, printJson } from './reports/terminal.js';
import type { RunFlags } from './run.js';

const MOST_LAYERS_SHOWN = 10;

function noteOn({ dtype, error, different, otherShape }: ComparedOutput): string {
  if (otherShape) return `the other has shape ${formatShape(otherShape)}`;
  return dtype.includes('float') ? errorNote(error) : `${different} differ`;
}

function printComparison({ outputs, layers }: ModelComparison): void {
  const rows = outputs.map((row) => [
    row.name,
    row.dtype,
    formatShape(row.shape),
    ...errorCells(row.error),
    noteOn(row),
  ]);
  print(formatTable(['output', 'dtype', 'shape', ...ERROR_HEADINGS, ''], 3, rows));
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
    `The ${shown.length} of ${layers.length} changed layers that cause most of the error; to keep one, --exclude its weight:`,
    ...formatTable(['layer', 'weight', 'weight SNR dB', 'output SNR dB', 'share', ''], 2, causes),
  ]);
}

export async function compareModelsCommand(reference: string, other: string, flags: RunFlags): Promise<void> {
  const { input = [], value = [], signature, tags, json } = flags;
  const inputs = (ports: readonly ModelPort[]) => readInputs(input, value, ports);
  const comparison = await withProgress((onProgress) =>
    compareModels(reference, other, inputs, { signature, tags, onProgress }),
  );
  if (json) printJson({ reference: withoutSecrets(reference), other: withoutSecrets(other), ...comparison });
  else printComparison(comparison);
}
