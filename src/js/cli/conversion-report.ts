import { formatShape } from '../errors.js';
import { quote } from '../io/failure.js';
import { isLostByNumPy } from '../io/npy-header.js';
import { type ErrorSums, summarizeError } from '../ops/compare.js';
import { addErrors, ERROR_HEADINGS, errorCells, errorNote, NO_ERROR } from './error-report.js';
import { outputFormat } from './output-layout.js';
import type { PlannedTensor } from './scheme.js';
import { type StoredTensor, storedBytes, typeName } from './stored-tensor.js';
import { formatBytes, formatTable, plural, print, printJson, warn } from './terminal.js';

/** How one tensor fared. */
export interface Outcome {
  /** Why it was copied unchanged. */
  kept?: string;
  sums?: ErrorSums;
  /** How many values were outside the target's range. */
  overflow?: number;
  /** What the user must hear of, even if they do not read the table. */
  warnings?: string[];
}

export interface TensorResult extends Outcome {
  tensor: StoredTensor;
  output: PlannedTensor;
  outputBytes: number;
}

interface Files {
  input: string;
  output: string;
  inputBytes: number;
  outputBytes: number;
}

/** How to open a NumPy file whose values were saved as raw bytes. */
function readingAdvice(path: string, results: TensorResult[]): string[] {
  if (outputFormat(path) === 'safetensors') return [];
  return [...new Set(results.map(({ output }) => output.dtype))]
    .filter(isLostByNumPy)
    .map(
      (dtype) => `NumPy files cannot name ${dtype}: read it with .view(ml_dtypes.${dtype}) or --input-dtype ${dtype}.`,
    );
}

export function reportConversion(files: Files, results: TensorResult[], json = false): void {
  const tensors = results.map(({ tensor, output, outputBytes, kept, sums, overflow }) => ({
    name: tensor.name,
    shape: tensor.shape,
    from: typeName(tensor),
    to: kept ? typeName(tensor) : output.dtype,
    inputBytes: storedBytes(tensor),
    outputBytes,
    kept,
    error: sums && summarizeError(sums),
    overflow,
  }));
  const converted = results.flatMap(({ sums }) => sums ?? []);
  const error = converted.length ? summarizeError(converted.reduce(addErrors, NO_ERROR)) : undefined;

  if (json) printJson({ ...files, error, tensors });
  else {
    const sizes = (row: { inputBytes: number; outputBytes: number }) =>
      [row.inputBytes, row.outputBytes].map(formatBytes);
    const rows = tensors.map((row) => [
      row.name,
      formatShape(row.shape),
      row.kept ? row.from : `${row.from} → ${row.to}`,
      ...sizes(row),
      ...errorCells(row.error),
      row.kept ? `kept: ${row.kept}` : errorNote(row.error),
    ]);
    const share = ((100 * files.outputBytes) / files.inputBytes).toFixed(1);
    print([
      ...formatTable(['tensor', 'shape', 'dtype', 'before', 'after', ...ERROR_HEADINGS, ''], 3, [
        ...rows,
        ['whole file', '', '', ...sizes(files), ...errorCells(error), errorNote(error)],
      ]),
      '',
      `Wrote ${files.output}: ${converted.length} of ${plural(tensors.length, 'tensor')} converted, ${share}% of the size.`,
      ...readingAdvice(files.output, results),
    ]);
  }
  for (const { tensor, warnings = [] } of results) {
    for (const warning of warnings) warn(`${quote(tensor.name)}: ${warning}`);
  }
  if (converted.length === 0) warn('no tensor was converted; the report says why each was kept');
}
