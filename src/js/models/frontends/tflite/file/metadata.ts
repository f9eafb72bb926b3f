// What a file says of itself. Field numbers are those of tflite-support's metadata_schema.fbs, and the files that it
// names are in a zip that follows the model.

import { memorySource } from '../../../../formats/bytes.js';
import type { Fail } from '../../../../formats/failure.js';
import { CheckedBytes, Table } from '../../../../formats/flatbuffer.js';
import { readZipDirectory, readZipMember } from '../../../../formats/zip/reader.js';
import { TensorcastError } from '../../../../runtime/errors.js';
import type { ModelMetadata } from '../../../program.js';
import type { LiteModel } from './definition.js';

const TEXT_FIELDS = ['name', 'description', 'version', undefined, 'author', 'license'];
/** TENSOR_AXIS_LABELS and TENSOR_VALUE_LABELS. */
const LABEL_TYPES = [2, 3];
const MOST_LABEL_BYTES = 2 ** 26;

/** The first file of labels that an output has. */
function labelFileOf(metadata: Table): string | undefined {
  const outputs = metadata.tables(3)[0]?.tables(3) ?? [];
  const files = outputs.flatMap((output) => output.tables(6));
  return files.find((file) => LABEL_TYPES.includes(file.scalar(2, 'uint8')))?.text(0);
}

/** A model runs without its labels, so a zip that is missing or damaged gives none. */
function readLabels(bytes: Uint8Array, name: string, fail: Fail): string[] | undefined {
  const source = memorySource(bytes);
  try {
    const member = readZipDirectory(source, fail).find((each) => each.name === name && each.size <= MOST_LABEL_BYTES);
    return (
      member &&
      new TextDecoder()
        .decode(readZipMember(source, member, fail))
        .replace(/\r?\n$/, '')
        .split(/\r?\n/)
    );
  } catch (error) {
    if (error instanceof TensorcastError) return undefined;
    throw error;
  }
}

export function readMetadata(model: LiteModel, bytes: Uint8Array, fail: Fail): ModelMetadata {
  const stored = model.metadata.get('TFLITE_METADATA');
  if (!stored?.length) return {};
  const metadata = Table.root(new CheckedBytes(stored, fail));
  const texts = TEXT_FIELDS.flatMap((key, field) => (key && metadata.has(field) ? [[key, metadata.text(field)]] : []));
  const name = labelFileOf(metadata);
  const labels = name && readLabels(bytes, name, fail);
  return { ...Object.fromEntries(texts), ...(labels && { labels: Object.freeze(labels) }) };
}
