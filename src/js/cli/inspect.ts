import { formatShape } from '../errors.js';
import { sizeOf } from '../runtime/stored.js';
import { type ReadOptions, withCheckpoint } from './checkpoint.js';
import { type Selection, select } from './selection.js';
import { type StoredTensor, storedBytes, typeName } from './stored-tensor.js';
import { formatBytes, formatTable, plural, print, printJson } from './terminal.js';

/** Some tools keep whole configurations and thumbnails in the metadata. */
const LONGEST_METADATA = 200;

function summarize(tensor: StoredTensor) {
  const { name, shape, quantization } = tensor;
  return {
    name,
    dtype: typeName(tensor),
    shape,
    bytes: storedBytes(tensor),
    quantization: quantization && {
      ...quantization,
      scale: quantization.scale.name,
      zeroPoint: quantization.zeroPoint?.name,
    },
  };
}

function quantizationNote({ quantization }: ReturnType<typeof summarize>): string {
  if (!quantization) return '';
  const { originalDtype, axis, blockSize, zeroPoint } = quantization;
  const layout =
    axis === undefined
      ? 'per tensor'
      : blockSize
        ? `in blocks of ${blockSize} on axis ${axis}`
        : `per index of axis ${axis}`;
  return `quantized from ${originalDtype} ${layout}${zeroPoint === undefined ? '' : ', with zero points'}`;
}

function metadataLine([key, text]: [string, string]): string {
  return `  ${key}: ${text.length > LONGEST_METADATA ? `${text.slice(0, LONGEST_METADATA)}… (--json shows it all)` : text}`;
}

export function inspectCommand(path: string, options: ReadOptions & Selection & { json?: boolean }): Promise<void> {
  return withCheckpoint(path, options, async ({ file, format, metadata, tensors: all }) => {
    const selected = select(
      all.map(({ name }) => name),
      options,
    );
    const tensors = all.filter(({ name }) => selected.has(name)).map(summarize);
    if (options.json) return printJson({ file: path, format, bytes: file.size, metadata, tensors });

    const rows = tensors.map((row) => [
      row.name,
      formatShape(row.shape),
      row.dtype,
      formatBytes(row.bytes),
      quantizationNote(row),
    ]);
    const values = tensors.reduce((sum, { shape }) => sum + sizeOf(shape), 0);
    const bytes = tensors.reduce((sum, tensor) => sum + tensor.bytes, 0);
    const notes = Object.entries(metadata).map(metadataLine);
    print([
      ...formatTable(['tensor', 'shape', 'dtype', 'size', ''], 3, rows),
      '',
      `${plural(tensors.length, 'tensor')}, ${plural(values, 'value')}, ${formatBytes(bytes)} (${format}, ${formatBytes(file.size)} on disk)`,
      ...(notes.length ? ['metadata:', ...notes] : []),
    ]);
  });
}
