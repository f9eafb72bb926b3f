import { sizeOf } from '../runtime/core/stored.js';
import { formatShape } from '../runtime/errors.js';
import {
  type InspectedTensor,
  inspectWeights,
  type WeightsContents,
  type WeightsOptions,
} from '../shrink/weights/index.js';
import { plural } from '../shrink/weights/wording.js';
import { withInputs } from './files/input-file.js';
import { spellFlag } from './flags.js';
import { formatBytes, formatTable, print, printJson, printWarnings, warn } from './reports/terminal.js';

/** Some tools keep whole configurations and thumbnails in the metadata. */
const LONGEST_METADATA = 200;

function noteOf({ quantization, scaledBy }: InspectedTensor): string {
  if (!quantization) return scaledBy === undefined ? '' : `quantized by another tool, with ${scaledBy}`;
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

function printContents({ format, bytes: fileBytes, shards, metadata, tensors }: WeightsContents): void {
  const rows = tensors.map((row) => [row.name, formatShape(row.shape), row.dtype, formatBytes(row.bytes), noteOf(row)]);
  const values = tensors.reduce((sum, { shape }) => sum + sizeOf(shape), 0);
  const bytes = tensors.reduce((sum, tensor) => sum + tensor.bytes, 0);
  const notes = Object.entries(metadata).map(metadataLine);
  const storage = `${format}${shards ? ` in ${shards} shards` : ''}, ${formatBytes(fileBytes)} on disk`;
  print([
    ...formatTable(['tensor', 'shape', 'dtype', 'size', ''], 3, rows),
    '',
    `${plural(tensors.length, 'tensor')}, ${plural(values, 'value')}, ${formatBytes(bytes)} (${storage})`,
    ...(notes.length ? ['metadata:', ...notes] : []),
  ]);
}

export async function inspectCommand(
  path: string,
  { json, ...flags }: WeightsOptions & { json?: boolean },
): Promise<void> {
  const contents = await withInputs(path, ({ files }) => inspectWeights(files, { ...flags, spellOption: spellFlag }));
  const { warnings, ...report } = contents;
  if (json) printJson({ file: path, ...report });
  else printContents(contents);
  printWarnings(warnings);
  for (const { unreadable } of contents.tensors) if (unreadable) warn(`${path}: ${unreadable.detail}`);
}
