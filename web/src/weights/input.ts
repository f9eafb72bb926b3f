import * as tf from 'tensorcast';
import { formatBytes } from '../ui/format.js';

/** The whole file is read into one buffer, and browsers allow no larger one. */
const MAX_FILE_BYTES = 2_000_000_000;

export interface Checkpoint {
  tensors: Map<string, tf.Tensor>;
  metadata: Record<string, string>;
}

/** The contents tell the format. If they match none, the reader that the name suggests says what the file is. */
function formatOf(name: string, bytes: Uint8Array): string | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, 9));
  if (start.startsWith('\x93NUMPY')) return 'npy';
  if (start.endsWith('\0\0\0\0{')) return 'safetensors';
  return start.startsWith('PK') ? 'npz' : name.toLowerCase().split('.').at(-1);
}

export async function readCheckpoint(file: File, dtype: tf.DType | undefined): Promise<Checkpoint> {
  if (file.size > MAX_FILE_BYTES) {
    throw new Error(
      `This file has ${formatBytes(file.size)}, and the playground reads up to ${formatBytes(MAX_FILE_BYTES)}. The tensorcast command streams files of any size.`,
    );
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
  const format = formatOf(file.name, bytes);
  if (format === 'npz') return { tensors: tf.readNpz(bytes, { dtype }), metadata: {} };
  if (format !== 'npy') return tf.readSafetensors(bytes);
  return { tensors: new Map([[file.name.replace(/(?<=.)\.[^.]*$/, ''), tf.readNpy(bytes, { dtype })]]), metadata: {} };
}
