import { zipSync } from 'fflate';
import * as tf from 'tensorcast';
import { pathForShell } from '../../ui/download.js';
import type { ModelFiles, Smaller } from '../protocol.js';

/** The model with its weights in `format`, loaded from the very files that are offered for download. */
export async function shrink(
  { name, files: source }: ModelFiles,
  format: tf.DType,
  onProgress: (fraction: number) => void,
): Promise<{ model: tf.Model; summary: Smaller }> {
  const action = tf.dtypeInfo(format).bits >= 16 ? 'cast' : 'quantize';
  const { files, inputBytes, outputBytes, warnings } = await tf.convertModel(source, {
    action,
    to: format,
    onProgress,
  });
  const folder = `${name.replace(/\.(zip|pb|json)$/i, '')}-${format}`;
  const members = await Promise.all(
    files.map(async (file) => [file.name, new Uint8Array(await file.arrayBuffer())] as const),
  );
  const zip = new File(
    [zipSync(Object.fromEntries(members), { level: 0 }) as Uint8Array<ArrayBuffer>],
    `${folder}.zip`,
  );
  const command = `tensorcast ${action} ${pathForShell(name)} ${pathForShell(folder)} --to ${format}`;
  return { model: await tf.loadModel(files), summary: { format, inputBytes, outputBytes, warnings, zip, command } };
}
