import { zipSync } from 'fflate';
import * as tf from 'tensorcast';
import { pathForShell } from '../../ui/download.js';
import type { ModelFiles, Smaller } from '../protocol.js';

/** The model with its weights in `format`: the very files that are offered for download. */
export async function shrink(
  { name, files: source }: ModelFiles,
  format: tf.DType,
  onProgress: (fraction: number) => void,
): Promise<{ files: File[]; summary: Smaller }> {
  const action = tf.dtypeInfo(format).bits >= 16 ? 'cast' : 'quantize';
  const { files, inputBytes, outputBytes, warnings, kept, tensors } = await tf.convertModel(source, {
    action,
    to: format,
    onProgress,
  });
  const folder = `${name.replace(/\.(zip|pb|json|keras|h5|hdf5|tflite|tar\.gz|tgz)$/i, '')}-${format}`;
  const members = await Promise.all(
    files.map(async (file) => [file.name, new Uint8Array(await file.arrayBuffer())] as const),
  );
  const zip = new File(
    [zipSync(Object.fromEntries(members), { level: 0 }) as Uint8Array<ArrayBuffer>],
    `${folder}.zip`,
  );
  const command = `tensorcast ${action} ${pathForShell(name)} ${pathForShell(folder)} --to ${format}`;
  const summary = { format, inputBytes, outputBytes, kept, layerCount: tensors.length, warnings, zip, command };
  return { files, summary };
}
