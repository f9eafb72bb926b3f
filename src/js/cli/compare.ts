import { formatShape, quote } from '../runtime/errors.js';
import { compareWeights, type WeightsComparison, type WeightsOptions } from '../shrink/weights/index.js';
import { plural } from '../shrink/weights/wording.js';
import { withInputs } from './files/input-file.js';
import { spellFlag } from './flags.js';
import { ERROR_HEADINGS, errorCells, errorNote } from './reports/error-report.js';
import { withProgress } from './reports/progress.js';
import { formatBytes, formatTable, print, printJson, printWarnings, warn } from './reports/terminal.js';

function printComparison({ tensors, error }: WeightsComparison): void {
  const rows = tensors.map((row) => [
    row.name,
    formatShape(row.shape),
    row.referenceDtype === row.otherDtype ? row.otherDtype : `${row.referenceDtype} → ${row.otherDtype}`,
    formatBytes(row.referenceBytes),
    formatBytes(row.otherBytes),
    ...errorCells(row.error),
    errorNote(row.error),
  ]);
  const total = [plural(rows.length, 'tensor'), '', '', '', '', ...errorCells(error), errorNote(error)];
  print(formatTable(['tensor', 'shape', 'dtype', 'reference', 'other', ...ERROR_HEADINGS, ''], 3, [...rows, total]));
}

export async function compareCommand(
  reference: string,
  other: string,
  { json, ...flags }: WeightsOptions & { json?: boolean },
): Promise<void> {
  const comparison = await withInputs(reference, (a) =>
    withInputs(other, (b) =>
      withProgress((onProgress) => compareWeights(a.files, b.files, { ...flags, spellOption: spellFlag, onProgress })),
    ),
  );
  const { warnings, ...report } = comparison;
  if (json) printJson({ reference, other, ...report });
  else printComparison(comparison);
  printWarnings(warnings);
  for (const { name, reason } of report.skipped) warn(`skipped ${quote(name)}: ${reason}`);
}
