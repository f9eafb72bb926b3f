import { formatShape } from '../errors.js';
import { type DType, dtypeInfo, fromBytes, tidy } from '../index.js';
import { quote } from '../io/failure.js';
import { type ErrorSums, errorSums, summarizeError } from '../ops/compare.js';
import { type Checkpoint, type ReadOptions, withCheckpoint } from './checkpoint.js';
import { addErrors, ERROR_HEADINGS, errorCells, errorNote, NO_ERROR } from './error-report.js';
import { withProgress } from './progress.js';
import { reject } from './refusal.js';
import { type Selection, select } from './selection.js';
import { readableCount, type StoredTensor, storedBytes, typeName } from './stored-tensor.js';
import { formatBytes, formatTable, plural, print, printJson, warn } from './terminal.js';
import { valueDType, valuePieces } from './values.js';

type CompareOptions = ReadOptions & Selection & { json?: boolean };
type Pair = [reference: StoredTensor, other: StoredTensor];

/** A complex value is compared as its two parts, and a boolean as 0 or 1. */
const COMPARED_AS: Partial<Record<DType, DType>> = { complex64: 'float32', complex128: 'float64', bool: 'uint8' };

/** Why two tensors of one name cannot be compared, if they cannot. */
function mismatch(pair: Pair): string | undefined {
  const shapes = pair.map(({ shape }) => formatShape(shape));
  if (shapes[0] !== shapes[1]) return `the shapes differ: ${shapes.join(' and ')}`;
  const kinds = pair.map((t) => (t.opaque ? typeName(t) : dtypeInfo(t.dtype).kind === 'complex'));
  return kinds[0] === kinds[1] ? undefined : `the dtypes cannot be compared: ${pair.map(typeName).join(' and ')}`;
}

function pairUp(reference: Checkpoint, other: Checkpoint, selection: Selection) {
  const byName = ({ tensors }: Checkpoint) => new Map(tensors.map((tensor) => [tensor.name, tensor]));
  const references = byName(reference);
  // The tensor of an .npy file has no name of its own.
  const unnamed =
    [reference, other].every(({ tensors }) => tensors.length === 1) && [reference.format, other.format].includes('npy');
  const others = unnamed ? new Map([[reference.tensors[0].name, other.tensors[0]]]) : byName(other);

  const pairs: Pair[] = [];
  const skipped: { name: string; reason: string }[] = [];
  for (const name of select([...new Set([...references.keys(), ...others.keys()])], selection)) {
    const [a, b] = [references.get(name), others.get(name)];
    const reason = a && b ? mismatch([a, b]) : `only in ${(a ? reference : other).file.path}`;
    if (reason) skipped.push({ name, reason });
    else pairs.push([a, b] as Pair);
  }
  return { pairs, skipped };
}

/** Walks both tensors in step, though their quantization may cut them into different pieces. */
async function measure(pair: Pair, pieceSize: number, advance: (elements: number) => void): Promise<ErrorSums> {
  const sides = pair.map((tensor) => {
    const stored = valueDType(tensor);
    const dtype = COMPARED_AS[stored] ?? stored;
    return {
      dtype,
      width: dtypeInfo(dtype).bytes,
      pieces: valuePieces(tensor, pieceSize),
      bytes: new Uint8Array(0) as Uint8Array,
    };
  });
  let sums = NO_ERROR;
  for (;;) {
    for (const side of sides) {
      if (side.bytes.length) continue;
      const next = await side.pieces.next();
      if (next.done) return sums;
      const [range, bytes] = next.value;
      side.bytes = bytes;
      advance(range.count / 2);
    }
    const count = Math.min(...sides.map(({ bytes, width }) => bytes.length / width));
    const pieceSums = tidy(() => {
      const [a, b] = sides.map(({ bytes, width, dtype }) =>
        fromBytes(bytes.subarray(0, count * width), dtype, [count]),
      );
      return errorSums(a, b);
    });
    sums = addErrors(sums, pieceSums);
    for (const side of sides) side.bytes = side.bytes.subarray(count * side.width);
  }
}

async function compareCheckpoints(reference: Checkpoint, other: Checkpoint, options: CompareOptions): Promise<void> {
  const { pairs, skipped } = pairUp(reference, other, options);
  const describeSkipped = ({ name, reason }: (typeof skipped)[number]) => `${quote(name)}: ${reason}`;
  if (pairs.length === 0)
    reject(['there is no tensor to compare', ...skipped.slice(0, 3).map(describeSkipped)].join('; '));

  const sums: ErrorSums[] = [];
  await withProgress(
    pairs.reduce((sum, [tensor]) => sum + readableCount(tensor), 0),
    async (advance) => {
      for (const pair of pairs)
        sums.push(await measure(pair, options.pieceSize, (count) => advance(pair[0].name, count)));
    },
  );
  const tensors = pairs.map(([a, b], i) => ({
    name: a.name,
    shape: a.shape,
    referenceDtype: typeName(a),
    otherDtype: typeName(b),
    referenceBytes: storedBytes(a),
    otherBytes: storedBytes(b),
    error: summarizeError(sums[i]),
  }));
  const error = summarizeError(sums.reduce(addErrors, NO_ERROR));

  if (options.json) printJson({ reference: reference.file.path, other: other.file.path, error, tensors, skipped });
  else {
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
  for (const tensor of skipped) warn(`skipped ${describeSkipped(tensor)}`);
}

export function compareCommand(referencePath: string, otherPath: string, options: CompareOptions): Promise<void> {
  return withCheckpoint(referencePath, options, (reference) =>
    withCheckpoint(otherPath, options, (other) => compareCheckpoints(reference, other, options)),
  );
}
