// From a model's files to its layers, and the values of their weights.

import { isRecord } from '../../formats/tensors.js';
import { describe, quote, refuse } from '../../runtime/errors.js';
import type { Network } from '../base/network.js';
import { Lookup } from '../layers/preprocessing/lookup.js';
import { type ArchitectureSettings, buildArchitecture } from './architecture.js';
import type { KerasFiles } from './files.js';
import { pathsOf } from './paths.js';
import type { CustomObjects } from './revive.js';
import type { Assignment } from './weights.js';

/** The version of what this package notes in a `.keras` file's metadata, under `tensorcast`. */
export const NOTES_VERSION = 1;

export function checkCustomObjects(caller: string, customObjects: unknown = {}): CustomObjects {
  if (isRecord(customObjects)) return customObjects;
  return refuse(
    'INVALID_ARGUMENT',
    caller,
    `customObjects must be an object of classes and functions, not ${describe(customObjects)}`,
  );
}

function isFromKeras2({
  architecture,
  metadata,
  fail,
}: Pick<KerasFiles, 'architecture' | 'metadata' | 'fail'>): boolean {
  const version = metadata.get('keras_version').text() || architecture.get('keras_version').text();
  if (/^[01]\./.test(version))
    fail(`it is from Keras ${version}; load and save it with Keras 2 first`, 'UNSUPPORTED_OP');
  // An architecture that Keras 3 wrote alone has no version, but Keras 2 never names the module of the whole model.
  return version ? !/^[3-9]\./.test(version) : !architecture.get('module').isPresent;
}

/** The model without the values of its weights, and those values. */
export async function restoreModel(
  files: Pick<KerasFiles, 'architecture' | 'metadata' | 'assign' | 'fail'>,
  customObjects: CustomObjects,
  newNetwork: ArchitectureSettings['newNetwork'],
): Promise<[Network, Assignment]> {
  const { architecture, metadata, fail } = files;
  if (!architecture.get('class_name').isPresent) {
    fail('it holds weights and no architecture; build the model and call model.loadWeights, or pass its JSON with it');
  }
  const notes = metadata.get('tensorcast');
  if (notes.isPresent && notes.get('version').float() !== NOTES_VERSION)
    fail('a later release of tensorcast wrote it; update this one');
  const isKeras2 = isFromKeras2(files);
  const model = buildArchitecture(architecture, {
    customObjects,
    isKeras2,
    keepsTraining: isKeras2 || notes.isPresent,
    newNetwork,
  });
  try {
    const old = new Set(
      notes
        .get('keras2')
        .items()
        .map((path) => path.text()),
    );
    if (old.size > 0) for (const [layer, path] of pathsOf(model)) layer.isFromKeras2 = old.has(path);
    const assignment = await files.assign(model);
    const lacking = model.allLayers().find((layer) => layer instanceof Lookup && !layer.hasVocabulary);
    if (lacking) fail(`it lacks the vocabulary of ${quote(lacking.name)}, which only a .keras file holds`);
    return [model, assignment];
  } catch (error) {
    model.dispose();
    throw error;
  }
}
