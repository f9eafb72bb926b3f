import { closeSync, constants, fstatSync, openSync, readdirSync, readSync } from 'node:fs';
import type { ByteSource } from '../../formats/bytes.js';
import { identify } from '../../formats/identify.js';
import { recognizeModel } from '../../formats/recognize.js';
import { isIndexName } from '../../shrink/weights/shard-index.js';

function holdsModel(path: string, descriptor: number): boolean {
  const stats = fstatSync(descriptor);
  if (stats.isDirectory()) return isModelFolder(path);
  if (!stats.isFile() || isIndexName(path)) return false;
  const source: ByteSource = {
    size: stats.size,
    read(start, length) {
      const bytes = new Uint8Array(length);
      return bytes.subarray(0, readSync(descriptor, bytes, 0, length, start));
    },
  };
  const format = identify(source);
  if (format === 'npy' || format === 'safetensors') return false;
  return (
    recognizeModel(source) !== undefined || /\.(pb|json)$/i.test(path) || (/\.zip$/i.test(path) && zipsModel(source))
  );
}

/** A model may also be in a folder of this one, or in a format that the model reader will name. */
function isModelFolder(folder: string): boolean {
  const entries = readdirSync(folder, { withFileTypes: true });
  const has = (pattern: RegExp): boolean => entries.some(({ name }) => pattern.test(name));
  if (has(/^(saved_model\.pb|model\.json)$/)) return true;
  if (has(/\.(safetensors|np[yz])$/i)) return false;
  return has(/\.(pb|pbtxt|json|zip|keras|h5|hdf5|tflite|onnx|index)$/i) || entries.some((entry) => !entry.isFile());
}

/** A zip ends with the names of its members, and those of an .npz file are arrays. */
function zipsModel(source: ByteSource): boolean {
  return !Buffer.from(source.read(Math.max(0, source.size - 4096), 4096)).includes('.npy');
}

/** Whether a command's argument is a model, and not weights. What cannot be opened is left to the weights' reader to explain. */
export function isModelPath(path: string): boolean {
  if (/^https?:\/\//i.test(path)) return true;
  let descriptor: number | undefined;
  try {
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    return holdsModel(path, descriptor);
  } catch {
    return false;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
