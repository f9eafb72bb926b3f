// What `quantize` and `cast` write for a model: TensorFlow.js's spelling of graphs and weights, with every dtype, scales
// for groups, and all that a SavedModel has besides. docs/shrinking.md describes it.
import { failIn } from '../../../formats/failure.js';
import type { Json } from '../../../formats/json.js';
import type { Folder } from '../../../formats/sources/folder.js';
import type { Loader } from '../../../formats/sources/loader.js';
import type { TensorDef } from '../../../formats/tensor-def.js';
import { loadWeights } from '../../../formats/weights-manifest.js';
import type { ModelDef } from '../tensorflow/definition.js';
import { readJsonGraph } from './graph.js';
import { readPorts } from './model.js';

export const SHRUNK_FORMAT = 'tensorcast.model';
export const SHRUNK_VERSION = 1;

function mapOf<T>(json: Json, read: (value: Json) => T): Map<string, T> {
  return new Map(json.entries().map(([key, value]) => [key, read(value)]));
}

export async function readShrunkModel(model: Json, loader: Loader, folder: Folder): Promise<ModelDef> {
  const version = model.get('version').float();
  if (version !== SHRUNK_VERSION) {
    model.fail(
      `it is version ${version} of ${SHRUNK_FORMAT}, and this release reads ${SHRUNK_VERSION}; update tensorcast`,
    );
  }
  const weights = await loadWeights(model.get('weightsManifest'), loader, folder, true);
  const weight = (name: Json): TensorDef =>
    weights.get(name.text()) ?? failIn(model.fail, name.text())('the weights manifest does not list it');
  const bytesOf = ({ data }: TensorDef): Uint8Array =>
    data instanceof Uint8Array ? data : model.fail('an asset is not bytes');
  const graph = readJsonGraph(model.get('graph'), weights);
  const initializer = model.get('initializer');
  return {
    format: 'tensorcast model',
    graph,
    signatures: mapOf(model.get('signatures'), (each) => ({
      inputs: readPorts(each.get('inputs')),
      outputs: readPorts(each.get('outputs')),
    })),
    restored: mapOf(model.get('variables'), (names) => () => names.items().map(weight)),
    initializer: initializer.isPresent
      ? {
          graph: initializer.get('graph').isPresent ? readJsonGraph(initializer.get('graph'), weights) : graph,
          targets: initializer
            .get('targets')
            .items()
            .map((target) => target.text()),
          captures: mapOf(initializer.get('captures'), (tensor) => tensor.text()),
        }
      : undefined,
    assetNodes: mapOf(model.get('assetNodes'), (file) => file.text()),
    assets: mapOf(model.get('assets'), (name) => () => bytesOf(weight(name))),
    byteLength: loader.bytesRead,
  };
}
