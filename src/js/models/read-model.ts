// Finds a model's main file, tells its format, and reads its definition and weights. Nothing is imported or run.

import { memorySource } from '../formats/bytes.js';
import { identify } from '../formats/identify.js';
import { Json } from '../formats/json.js';
import { Message } from '../formats/protobuf/message.js';
import { LAYERS_MODEL, recognizeForeignModel } from '../formats/recognize.js';
import type { Entry } from '../formats/sources/folder.js';
import { type LoadedFile, Loader, type ProgressListener } from '../formats/sources/loader.js';
import { zipEntry } from '../formats/sources/memory.js';
import { entriesOf, type ModelSource } from '../formats/sources/source.js';
import { checkOptions } from '../runtime/arguments.js';
import { describe, refuse, TensorcastError } from '../runtime/errors.js';
import type { GraphDef, ModelDef } from './frontends/tensorflow/definition.js';
import { frozenModel, readGraphFile, refuseFormat } from './frontends/tensorflow/files/frozen-graph.js';
import { readSavedModel } from './frontends/tensorflow/files/saved-model.js';
import { readTfjsModel } from './frontends/tfjs/model.js';
import { readShrunkModel, SHRUNK_FORMAT } from './frontends/tfjs/shrunk-model.js';

/** Options of {@link loadModel}. */
export interface LoadOptions {
  /** Called as the files arrive, with a fraction from 0 to 1 and the bytes so far. */
  onProgress?: ProgressListener;
  /** Cancels the load, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Chooses among the graphs of a SavedModel. The default is its only one, or else `['serve']`. */
  tags?: string | readonly string[];
  /** Passed to every `fetch`, for headers or credentials. */
  fetchOptions?: RequestInit;
}

/** A main file whose format is known. */
type Opened = { entry: Entry } & ({ json: Json } | { savedModel: Message } | { graph: GraphDef });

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

async function open(loader: Loader, entry: Entry, zipDepth = 0): Promise<Opened> {
  const name = entry.folder.locate(entry.path);
  const file = await loader.read(entry.folder, entry.path, !/(\.json|saved_model\.pb)$/.test(name));
  const { bytes, fail } = file;
  const source = memorySource(bytes);
  const start = String.fromCharCode(...bytes.subarray(0, 256));
  // A graph whose first node has 123 bytes starts with a line break and a brace too, but has an op's tag soon after.
  if (/^(\xef\xbb\xbf)?\s*\{[\s -\xff]*$/.test(start)) return { entry, json: parseJson(file) };
  if (recognizeForeignModel(source)) refuseFormat(file, name);
  if (start.startsWith('PK') && zipDepth < 2) return open(loader, zipEntry(bytes, name, fail), zipDepth + 1);
  if (isGraphStart(bytes[0])) return { entry, graph: readGraphFile(file, name) };
  if (!isSavedModelStart(bytes[0]) || identify(source)) refuseFormat(file, name);
  return { entry, savedModel: new Message(bytes, fail) };
}

/** The first entry that is a model. Many servers answer a path that they lack with a page, so any refusal moves on. */
async function openFirst(loader: Loader, entries: readonly Entry[]): Promise<Opened> {
  if (entries.length === 1) return open(loader, entries[0]);
  const problems: string[] = [];
  for (const entry of entries) {
    try {
      return await open(loader, entry);
    } catch (error) {
      if (!(error instanceof TensorcastError)) throw error;
      problems.push(error.message.slice(error.message.indexOf(' ') + 1));
      loader.bytesRead = 0;
    }
  }
  return loader.fail(`found no model at that URL:\n  ${problems.join('\n  ')}`);
}

export function checkLoadOptions(
  caller: string,
  options: LoadOptions | undefined,
): LoadOptions & { tags?: readonly string[] } {
  const checked = checkOptions(caller, options, ['onProgress', 'signal', 'tags', 'fetchOptions']);
  const { onProgress, fetchOptions, signal = fetchOptions?.signal ?? undefined } = checked;
  const tags = typeof checked.tags === 'string' ? checked.tags.split(',') : checked.tags;
  const check = (name: string, value: unknown, isRight: boolean, kind: string): void => {
    if (value !== undefined && !isRight)
      refuse('INVALID_ARGUMENT', caller, `${name} must be ${kind}, not ${describe(value)}`);
  };
  check('onProgress', onProgress, typeof onProgress === 'function', 'a function');
  check('signal', signal, typeof signal?.throwIfAborted === 'function', 'an AbortSignal');
  check('tags', tags, Array.isArray(tags) && tags.every((tag) => typeof tag === 'string'), 'a list of strings');
  check('fetchOptions', fetchOptions, typeof fetchOptions === 'object', 'an object');
  return { onProgress, signal, tags, fetchOptions };
}

/** Reads a model of any format from any source, on behalf of `caller`. */
export async function readModel(caller: string, source: ModelSource, options?: LoadOptions): Promise<ModelDef> {
  const { onProgress, signal, tags, fetchOptions } = checkLoadOptions(caller, options);
  const loader = new Loader(caller, signal, onProgress);
  return loader.finish(async () => {
    const opened = await openFirst(loader, await entriesOf(caller, source, loader, fetchOptions));
    const { folder } = opened.entry;
    if ('json' in opened) return (isShrunk(opened.json) ? readShrunkModel : readTfjsModel)(opened.json, loader, folder);
    if ('savedModel' in opened) return readSavedModel(opened.savedModel, loader, folder, tags);
    return { ...frozenModel(opened.graph), byteLength: loader.bytesRead };
  });
}
