// Says what a model file of another kind is, and what to do with it. It imports nothing, so the weight readers share it.
import type { ByteSource } from './bytes.js';

const SNIFFED_BYTES = 2048;

const ONNX =
  'an ONNX (.onnx) model, which is not supported; ' +
  "use the SavedModel that model.export('folder') writes, or convert it to one with onnx2tf";
const TEXT_PROTO =
  'a graph in text form (.pbtxt); write it as a binary .pb, with tf.io.write_graph(..., as_text=False), ' +
  "or export a SavedModel with model.export('folder')";
const CHECKPOINT =
  'part of a TensorFlow checkpoint, which holds weights and no graph; ' +
  "restore it in Python and run model.export('folder'), or read the weights with readTensorFlowCheckpoint";

const BY_START: readonly (readonly [RegExp, string])[] = [
  // ONNX's first field is a version from 3 up; a SavedModel's is 1.
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are bytes
  [/^\x08[\x03-\x14][\x12\x1a"(2:B]/, ONNX],
  [/^(\s|#.*\n)*(node|library|versions|meta_graphs|meta_info_def|saved_model_schema_version) *[:{]/, TEXT_PROTO],
  [/^model_checkpoint_path:/, CHECKPOINT],
];

const BY_NAME: readonly (readonly [RegExp, string])[] = [
  [/\.onnx$/i, ONNX],
  [/\.pbtxt$/i, TEXT_PROTO],
  [/(^|\/)checkpoint$|\.(index|meta|ckpt|data-\d+-of-\d+)$/, CHECKPOINT],
];

function characters(source: ByteSource, start: number): string {
  return String.fromCharCode(...source.read(Math.max(0, start), SNIFFED_BYTES));
}

/** Whether a file ends with the magic number of LevelDB's tables, as a checkpoint's index does. */
export function isSortedTable(source: ByteSource): boolean {
  return characters(source, source.size - 8) === 'W\xfb\x80\x8b$uG\xdb';
}

/** What a model file that cannot be loaded is, to follow "it is". */
export function recognizeForeignModel(source: ByteSource): string | undefined {
  const start = characters(source, 0);
  return isSortedTable(source) ? CHECKPOINT : BY_START.find(([pattern]) => pattern.test(start))?.[1];
}

/** The same from a file's name, for one whose contents do not tell or are not at hand. */
export function recognizeForeignName(name: string): string | undefined {
  return BY_NAME.find(([pattern]) => pattern.test(name))?.[1];
}

/** A zip ends with the names of its members. */
export function isKerasFile(source: ByteSource): boolean {
  const start = characters(source, 0);
  if (start.startsWith('PK')) return characters(source, source.size - SNIFFED_BYTES).includes('model.weights.h5');
  return /^\x89HDF|^\s*\{.*"(layers-model|keras_version|class_name)"/s.test(start);
}

/** What a model file of any kind is, to follow "it is", for a reader that expected weights. */
export function recognizeModel(source: ByteSource): string | undefined {
  const start = characters(source, 0);
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are bytes
  const isGraph = /^\x08\x01\x12|^\n[\x80-\xff]{0,4}.\n.[\w./-]+\x12.[A-Z]|^\s*\{.*"(graph-model|modelTopology)"/s.test(
    start,
  );
  const isZipped = start.startsWith('PK') && characters(source, source.size - SNIFFED_BYTES).includes('saved_model.pb');
  const isLite = start.slice(4, 8) === 'TFL3';
  const loadable =
    isGraph || isKerasFile(source) || isLite || isZipped
      ? 'a model; open it with loadModel, or "tensorcast inspect"'
      : undefined;
  return recognizeForeignModel(source) ?? loadable;
}
