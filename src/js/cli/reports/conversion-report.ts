import { isLostByNumPy } from '../../formats/npy/descr.js';
import { numericDTypes } from '../../runtime/dtypes.js';
import { formatShape } from '../../runtime/errors.js';
import type { ModelConversion } from '../../shrink/models/model-report.js';
import type { Conversion } from '../../shrink/weights/index.js';
import { formatOfName } from '../../shrink/weights/output/layout.js';
import { plural } from '../../shrink/weights/wording.js';
import { ERROR_HEADINGS, errorCells, errorNote } from './error-report.js';
import { formatBytes, formatTable, print, printJson, printWarnings, warn } from './terminal.js';

/** How to open a NumPy file whose values were saved as raw bytes. */
function readingAdvice(output: string, { tensors }: Conversion): string[] {
  if (!formatOfName(output)?.startsWith('np')) return [];
  return numericDTypes
    .filter((dtype) => isLostByNumPy(dtype) && tensors.some(({ to, omitted }) => to === dtype && !omitted))
    .map(
      (dtype) => `NumPy files cannot name ${dtype}: read it with .view(ml_dtypes.${dtype}) or --input-dtype ${dtype}.`,
    );
}

function printConversion(output: string, conversion: Conversion): void {
  const { tensors, error, inputBytes, outputBytes } = conversion;
  const sizes = (row: { inputBytes: number; outputBytes: number }) =>
    [row.inputBytes, row.outputBytes].map(formatBytes);
  const rows = tensors.map((row) => [
    row.name,
    formatShape(row.shape),
    row.kept ? row.from : `${row.from} → ${row.to}`,
    ...sizes(row),
    ...errorCells(row.error),
    row.kept ? `${row.omitted ? 'left out' : 'kept'}: ${row.kept}` : errorNote(row.error),
  ]);
  const converted = tensors.filter(({ kept }) => !kept).length;
  const share = ((100 * outputBytes) / inputBytes).toFixed(1);
  print([
    ...formatTable(['tensor', 'shape', 'dtype', 'before', 'after', ...ERROR_HEADINGS, ''], 3, [
      ...rows,
      ['whole file', '', '', ...sizes(conversion), ...errorCells(error), errorNote(error)],
    ]),
    '',
    `Wrote ${output}: ${converted} of ${plural(tensors.length, 'tensor')} converted, ${share}% of the size.`,
    ...readingAdvice(output, conversion),
  ]);
}

export function reportConversion(
  input: string,
  output: string,
  conversion: Conversion & Partial<ModelConversion>,
  json = false,
): void {
  const { inputBytes, outputBytes, error, tensors, warnings, outputs, measured, kept } = conversion;
  if (json) printJson({ input, output, outputs, measured, kept, inputBytes, outputBytes, error, tensors });
  else printConversion(output, conversion);
  printWarnings(warnings);
  if (!error) warn('no tensor was converted; the report says why each was kept');
}
