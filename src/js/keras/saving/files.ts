// The files of a Keras model, whatever their format. A `.keras` file is a zip, which the loader has opened as a folder.

import { type Fail, onBehalfOf } from '../../formats/failure.js';
import { type Hdf5Node, openHdf5 } from '../../formats/hdf5/reader.js';
import { Json } from '../../formats/json.js';
import { baseName, type Folder } from '../../formats/sources/folder.js';
import { type LoadedFile, type Loader, MissingFile } from '../../formats/sources/loader.js';
import { type TensorDef, tensorOf } from '../../formats/tensor-def.js';
import { quote } from '../../runtime/errors.js';
import { decodeText } from '../../runtime/text.js';
import type { Network } from '../base/network.js';
import { aside } from '../base/weight.js';
import { Lookup } from '../layers/preprocessing/lookup.js';
import { pathsOf } from './paths.js';
import {
  type Assignment,
  assignByName,
  assignByOrder,
  assignByPath,
  listedIn,
  numbered,
  variablesAt,
} from './weights.js';

/** The file that a load starts from. */
export interface FirstFile extends LoadedFile {
  readonly name: string;
  readonly json: Json | undefined;
  readonly folder: Folder;
}

/** Gives the values of a model's weights, and sets its vocabularies. */
type Assign = (model: Network) => Promise<Assignment>;

export interface KerasFiles {
  /** For people to read. */
  readonly format: string;
  /** Absent from a file that holds only weights. */
  readonly architecture: Json;
  /** The arguments of `compile`. */
  readonly training: Json;
  /** Has `keras_version`, and whatever else the writer noted. */
  readonly metadata: Json;
  readonly assign: Assign;
  /** The variables of the optimizer, in Python's order. */
  optimizerState(): (TensorDef | undefined)[];
  readonly fail: Fail;
}

const KERAS_WEIGHTS = 'model.weights.h5';

/** Python writes an infinite float as a bare word. */
export function parseKerasJson(text: string | undefined, fail: Fail): Json {
  const standard = text?.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|Infinity/g, (word) => (word[0] === '"' ? word : '1e999'));
  try {
    return new Json(standard && JSON.parse(standard), fail);
  } catch (cause) {
    return fail(`it is truncated or damaged: its JSON does not parse (${(cause as Error).message})`, 'INVALID_FILE', {
      cause,
    });
  }
}

/** Reads the files beside the first. */
class Neighbours {
  readonly stem: string;
  readonly ownName: string;

  constructor(
    private readonly loader: Loader,
    private readonly first: FirstFile,
  ) {
    this.ownName = baseName(first.name.replaceAll('\\', '/'));
    this.stem = this.ownName.replace(/([._]weights)?\.\w+$/, '');
  }

  /** The first of some files that is there. `others` matches any file that came with the first. */
  async find(names: readonly string[], others?: RegExp): Promise<LoadedFile | undefined> {
    const { folder } = this.first;
    const matching = folder.paths?.filter((path) => others?.test(path)) ?? [];
    for (const name of [...names, ...(matching.length === 1 ? matching : [])]) {
      try {
        return await this.loader.read(folder, name);
      } catch (error) {
        if (!(error instanceof MissingFile)) throw error;
      }
    }
    return undefined;
  }

  async json(names: readonly string[], others?: RegExp): Promise<Json> {
    const file = await this.find(names, others);
    return parseKerasJson(file && decodeText(file.bytes), file?.fail ?? this.first.fail);
  }
}

async function readVocabularies(model: Network, root: Hdf5Node, beside: Neighbours, fail: Fail): Promise<void> {
  for (const [layer, path] of pathsOf(model)) {
    if (!(layer instanceof Lookup) || layer.hasVocabulary) continue;
    const file =
      (await beside.find([`assets/${path}vocabulary.txt`])) ?? fail(`it lacks the vocabulary of ${quote(layer.name)}`);
    const lines = decodeText(file.bytes).split(/\r?\n/);
    while (lines.at(-1) === '') lines.pop();
    const stored = variablesAt(root, path)?.get('idf_weights')?.read();
    const idfWeights = stored && aside(() => Array.from(tensorOf(stored, fail).data() as Float32Array));
    const tokens = typeof layer.specials.oovToken === 'string' ? lines : lines.map(Number);
    onBehalfOf(
      (reason) => file.fail(reason),
      () => layer.setVocabulary(tokens, { idfWeights }),
    );
  }
}

async function readHdf5({ bytes, fail }: LoadedFile, beside: Neighbours, given?: Json): Promise<KerasFiles> {
  const root = openHdf5(bytes, fail);
  const attribute = (name: string): string | undefined => root.texts(name)?.[0];
  const layers =
    root.get('model_weights') ?? (root.texts('layer_names') || root.texts('layer_names0') ? root : undefined);
  if (!layers && !root.names.some((name) => /^(vars$|layers)/.test(name)))
    fail('it is an HDF5 file that Keras did not write');
  const own = parseKerasJson(attribute('model_config'), fail);
  const isArchive = beside.ownName === KERAS_WEIGHTS || beside.ownName === 'config.json';
  const names = [...(isArchive ? ['config.json'] : []), `${beside.stem}.json`];
  const architecture = given ?? (own.isPresent ? own : await beside.json(names, /\.json$/i));
  if (layers) {
    if (attribute('backend') === 'theano' && /"(Separable|Depthwise)?Conv/.test(attribute('model_config') ?? 'Conv')) {
      fail(
        "it was trained on Theano, whose convolutions are flipped; convert its kernels with Keras 2.2's convert_all_kernels_in_model",
        'UNSUPPORTED_OP',
      );
    }
    return {
      format: 'Keras HDF5',
      architecture,
      training: parseKerasJson(attribute('training_config'), fail),
      metadata: new Json({ keras_version: attribute('keras_version') }, fail),
      assign: async (model) => assignByOrder(model, layers, fail),
      optimizerState: () => listedIn(root.get('optimizer_weights')),
      fail,
    };
  }
  return {
    format: 'Keras',
    architecture,
    training: architecture.get('compile_config'),
    metadata: await beside.json(isArchive ? ['metadata.json'] : []),
    async assign(model) {
      const assignment = assignByPath(model, (path) => numbered(variablesAt(root, path)), fail);
      await readVocabularies(model, root, beside, fail);
      return assignment;
    },
    // A mixed-precision model wraps its optimizer in one that scales the loss.
    optimizerState: () => numbered(variablesAt(root, 'optimizer/inner_optimizer/') ?? variablesAt(root, 'optimizer/')),
    fail,
  };
}

async function readLayersModel(json: Json, loader: Loader, first: FirstFile, beside: Neighbours): Promise<KerasFiles> {
  const [topology, manifest] = [json.get('modelTopology'), json.get('weightsManifest')];
  const { loadWeights } = await import('../../formats/weights-manifest.js');
  const weights = await loadWeights(manifest, loader, first.folder);
  // Teachable Machine names its one shard so, and keeps the labels beside it.
  const mayHaveLabels = manifest.items()[0]?.get('paths').items()[0]?.value === 'weights.bin';
  const { labels } = ((await beside.json(mayHaveLabels ? ['metadata.json'] : [])).value ?? {}) as { labels?: unknown };
  const training = json.get('trainingConfig');
  return {
    format: 'TensorFlow.js layers model',
    architecture: topology.get('model_config').isPresent ? topology.get('model_config') : topology,
    training: training.isPresent ? training : topology.get('training_config'),
    metadata: new Json({ keras_version: topology.get('keras_version').value, labels }, json.fail),
    assign: async (model) => assignByName(model, weights, json.fail),
    optimizerState: () => [],
    fail: json.fail,
  };
}

/** `first` is an HDF5 file, an architecture's JSON, or the `model.json` of a layers model. */
export async function readKerasFiles(first: FirstFile, loader: Loader): Promise<KerasFiles> {
  const [beside, { json }] = [new Neighbours(loader, first), first];
  if (!json) return readHdf5(first, beside);
  if (json.get('modelTopology').isPresent) return readLayersModel(json, loader, first, beside);
  const { stem } = beside;
  const names =
    stem === 'config' ? [KERAS_WEIGHTS] : [`${stem}.h5`, `${stem}.weights.h5`, `${stem}_weights.h5`, `${stem}.hdf5`];
  const weights = await beside.find(names, /\.(h5|hdf5)$/i);
  const remedy = `put ${quote(names[0])} beside it, or pass both files`;
  return readHdf5(
    weights ?? first.fail(`it is the architecture of a Keras model, without its weights; ${remedy}`),
    beside,
    json,
  );
}
