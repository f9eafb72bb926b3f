import { closeSync, constants, fstatSync, openSync, readdirSync, readSync } from 'node:fs';
import type { ByteSource } from '../io/bytes.js';
import { identify } from '../io/identify.js';
import { recognizeModel } from '../models/formats/recognize.js';
import { isIndexName } from '../weights/shard-index.js';

function holdsModel(path: string, descriptor: number): boolean {
  const stats = fstatSync(descriptor);
  if (stats.isDirectory())
    return !readdirSync(path).some((name) => /\.(safetensors|np[yz])$/i.test(name)) || hasMainFile(path);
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

function hasMainFile(folder: string): boolean {
  return readdirSync(folder).some((name) => name === 'saved_model.pb' || name === 'model.json');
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
