// Keras's files and TensorFlow.js's layers models. Their layers add their own ops to a program's graph.

import type { TensorDef } from '../../../formats/tensor-def.js';
import { Network } from '../../../keras/base/network.js';
import { readKerasFiles } from '../../../keras/saving/files.js';
import { checkCustomObjects, restoreModel } from '../../../keras/saving/restore.js';
import { type Assignment, assignByPath } from '../../../keras/saving/weights.js';
import type { Frontend } from '../../frontend.js';
import type { Program } from '../../program.js';
import { kerasProgram } from './program.js';

async function programOf(
  files: Parameters<typeof restoreModel>[0],
  format: string,
  customObjects: unknown,
): Promise<Program> {
  const [model, weights] = await restoreModel(
    files,
    checkCustomObjects('loadModel', customObjects),
    (className, options) => new Network(options, className),
  );
  // Its variables only stand for the stored tensors.
  model.dispose();
  const { labels, keras_version: kerasVersion } = (files.metadata.value ?? {}) as Record<string, unknown>;
  const hasLabels = Array.isArray(labels) && labels.every((label) => typeof label === 'string');
  const metadata = { ...(typeof kerasVersion === 'string' && { kerasVersion }), ...(hasLabels && { labels }) };
  return kerasProgram({ format, metadata, model, weights });
}

export const read: Frontend['read'] = async (file, loader, { customObjects }) => {
  const files = await readKerasFiles(file, loader);
  return programOf(files, files.format, customObjects);
};

export const restore: Frontend['restore'] = (stored, tensors, { customObjects }) => {
  const { fail } = stored;
  const at = (path: string): (TensorDef | undefined)[] =>
    stored
      .get('weights')
      .get(path)
      .items()
      .map((name) => tensors.get(name.text()));
  const assign = async (model: Network): Promise<Assignment> => assignByPath(model, at, fail);
  return programOf(
    { architecture: stored.get('config'), metadata: stored.get('metadata'), assign, fail },
    'tensorcast model',
    customObjects,
  );
};
