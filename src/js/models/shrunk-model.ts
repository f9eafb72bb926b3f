// What `quantize` and `cast` write for a model: its frontend's own description, and a manifest of tensors of any dtype.
// docs/shrinking.md describes it.

import type { Json } from '../formats/json.js';
import type { Manifest } from '../formats/manifest-writer.js';
import type { Folder } from '../formats/sources/folder.js';
import type { Loader } from '../formats/sources/loader.js';
import { quote } from '../runtime/errors.js';
import type { LoadOptions } from './frontend.js';
import { FRONTENDS } from './frontends/index.js';
import type { Program } from './program.js';

const FORMAT = 'tensorcast.model';
/** Version 1 holds a TensorFlow graph, and is still written for one. Version 2 names its frontend. */
const NEWEST_VERSION = 2;

export const isShrunk = (json: Json): boolean => json.get('format').value === FORMAT;

/** The contents of model.json, but for the manifest. */
export function shrunkJson(program: Program, manifest: Manifest): object {
  const stored = program.store(manifest);
  return { format: FORMAT, version: stored.frontend === undefined ? 1 : NEWEST_VERSION, ...stored };
}

export async function readShrunkModel(
  model: Json,
  loader: Loader,
  folder: Folder,
  options: LoadOptions,
): Promise<Program> {
  const version = model.get('version').float();
  if (version !== 1 && version !== NEWEST_VERSION) {
    model.fail(
      `it is version ${version} of ${FORMAT}, and this release reads 1 to ${NEWEST_VERSION}; update tensorcast`,
    );
  }
  const name = version === 1 ? 'tensorflow' : model.get('frontend').text();
  const [frontend, { loadWeights }] = await Promise.all([
    Object.hasOwn(FRONTENDS, name) ? FRONTENDS[name].load() : undefined,
    import('../formats/weights-manifest.js'),
  ]);
  const restore = frontend?.restore ?? model.fail(`this release has no frontend ${quote(name)}; update tensorcast`);
  return restore(model, await loadWeights(model.get('weightsManifest'), loader, folder, true), options);
}
