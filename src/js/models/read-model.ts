// Finds a model's main file, tells its format, and reads its definition and weights. Nothing is imported or run.

import { memorySource } from '../formats/bytes.js';
import { identify } from '../formats/identify.js';
import { Json } from '../formats/json.js';
import { Message } from '../formats/protobuf/message.js';
import { LAYERS_MODEL, recognizeForeignModel } from '../formats/recognize.js';
import type { Entry } from '../formats/sources/folder.js';
import { type LoadedFile, Loader } from '../formats/sources/loader.js';
import { archiveEntry } from '../formats/sources/memory.js';
import type { SourceOptions } from '../formats/sources/options.js';
import { checkSourceOptions } from '../formats/sources/options.js';
import { entriesOf, type ModelSource } from '../formats/sources/source.js';
import { describe, refuse } from '../runtime/errors.js';
import type { GraphDef, ModelDef } from './frontends/tensorflow/definition.js';
import { frozenModel, readGraphFile, refuseFormat } from './frontends/tensorflow/files/frozen-graph.js';
import { readSavedModel } from './frontends/tensorflow/files/saved-model.js';
import { withConverters } from './frontends/tensorflow/optional/load.js';
import { readTfjsModel } from './frontends/tfjs/model.js';
import { readShrunkModel, SHRUNK_FORMAT } from './frontends/tfjs/shrunk-model.js';

/** Options of {@link loadModel}. */
export interface LoadOptions extends SourceOptions {
  /** Chooses among the graphs of a SavedModel. The default is its only one, or else `['serve']`. */
  tags?: string | readonly string[];
}

/** A main file whose format is known. */
type Opened = { entry: Entry } & ({ json: Json } | { savedModel: Message } | { graph: GraphDef });

/** A .tar.gz is two levels, and may come in a zip. */
const DEEPEST_ARCHIVE = 3;

// Protobuf has no magic number, but the first field tells these apart.
const isGraphStart = (byte: number): boolean => byte === 0x0a;
const isSavedModelStart = (byte: number): boolean => byte === 0x08 || byte === 0x12;

const isShrunk = (json: Json): boolean => json.get('format').value === SHRUNK_FORMAT;

function parseJson(file: LoadedFile): Json {
  const { bytes, fail } = file;
  let json: Json;
  try {
    json = new Json(JSON.parse(new TextDecoder().decode(bytes)), fail);
  } catch (error) {
    return fail(`it is truncated or damaged: its JSON does not parse (${(error as Error).message})`);
  }
  const topology = json.get('modelTopology');
  if (topology.get('node').isPresent || isShrunk(json)) return json;
  const isLayers = topology.isPresent || json.get('class_name').isPresent;
  const start = describe(
    JSON.stringify(
      json
        .entries()
        .slice(0, 4)
        .map(([key]) => key),
    ),
  );
  return fail(
    `not a graph model: it is ${isLayers ? LAYERS_MODEL : `JSON with no modelTopology, perhaps an error page; its keys are ${start}`}`,
  );
}

async function open(loader: Loader, entry: Entry, depth = 0): Promise<Opened> {
  const name = entry.folder.locate(entry.path);
  const file = await loader.read(entry.folder, entry.path, !/(\.json|saved_model\.pb)$/.test(name));
  const { bytes, fail } = file;
  const source = memorySource(bytes);
  const start = String.fromCharCode(...bytes.subarray(0, 256));
  // A graph whose first node has 123 bytes starts with a line break and a brace too, but has an op's tag soon after.
  if (/^(\xef\xbb\xbf)?\s*\{[\s -\xff]*$/.test(start)) return { entry, json: parseJson(file) };
  if (recognizeForeignModel(source)) refuseFormat(file, name);
  const inner = depth < DEEPEST_ARCHIVE && (await archiveEntry(bytes, name, fail));
  if (inner) return open(loader, inner, depth + 1);
  if (isGraphStart(bytes[0])) return { entry, graph: readGraphFile(file, name) };
  if (!isSavedModelStart(bytes[0]) || identify(source)) refuseFormat(file, name);
  return { entry, savedModel: new Message(bytes, fail) };
}

/** Reads a model of any format from any source, on behalf of `caller`. */
export async function readModel(caller: string, source: ModelSource, options?: LoadOptions): Promise<ModelDef> {
  const checked = checkSourceOptions(caller, options, ['tags']);
  const tags = typeof checked.tags === 'string' ? checked.tags.split(',') : checked.tags;
  if (tags !== undefined && !(Array.isArray(tags) && tags.every((tag) => typeof tag === 'string'))) {
    refuse('INVALID_ARGUMENT', caller, `tags must be a list of strings, not ${describe(tags)}`);
  }
  const loader = new Loader(caller, checked);
  const model = await loader.finish(async () => {
    const opened = await loader.firstPresent(
      await entriesOf(source, loader),
      (entry) => open(loader, entry),
      'found no model at that URL',
    );
    const { folder } = opened.entry;
    if ('json' in opened) return (isShrunk(opened.json) ? readShrunkModel : readTfjsModel)(opened.json, loader, folder);
    if ('savedModel' in opened) return readSavedModel(opened.savedModel, loader, folder, tags);
    return { ...frozenModel(opened.graph), byteLength: loader.bytesRead };
  });
  return withConverters(model);
}
