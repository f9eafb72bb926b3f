// Finds a model's main file, and hands it to the frontend of its format. Nothing is built or run.

import { memorySource } from '../formats/bytes.js';
import { type Json, parseJson } from '../formats/json.js';
import { recognizeForeignModel } from '../formats/recognize.js';
import type { Entry } from '../formats/sources/folder.js';
import { Loader } from '../formats/sources/loader.js';
import { archiveEntry } from '../formats/sources/memory.js';
import { checkSourceOptions } from '../formats/sources/options.js';
import { entriesOf, type ModelSource } from '../formats/sources/source.js';
import { describe, refuse } from '../runtime/errors.js';
import { LOAD_OPTIONS, type LoadOptions, type MainFile } from './frontend.js';
import { FRONTENDS } from './frontends/index.js';
import type { Program } from './program.js';
import { refuseFormat } from './refuse-format.js';
import { isShrunk, readShrunkModel } from './shrunk-model.js';

/** A .tar.gz is two levels, and may come in a zip. */
const DEEPEST_ARCHIVE = 3;
const SNIFFED_BYTES = 256;

function refuseJson(json: Json): never {
  const keys = describe(
    JSON.stringify(
      json
        .entries()
        .slice(0, 4)
        .map(([key]) => key),
    ),
  );
  return json.fail(`not a model: it is JSON with no modelTopology, perhaps an error page; its keys are ${keys}`);
}

/** Opens archives until it meets a file of a known format, and gives the function that reads the rest. */
async function open(
  loader: Loader,
  { folder, path }: Entry,
  options: LoadOptions,
  depth = 0,
): Promise<() => Promise<Program>> {
  const name = folder.locate(path);
  const loaded = await loader.read(folder, path, !/(\.json|saved_model\.pb)$/.test(name));
  const start = String.fromCharCode(...loaded.bytes.subarray(0, SNIFFED_BYTES));
  // A graph whose first node has 123 bytes starts with a line break and a brace too, but has an op's tag soon after.
  const json = /^(\xef\xbb\xbf)?\s*\{[\s -\xff]*$/.test(start)
    ? parseJson(new TextDecoder().decode(loaded.bytes), loaded.fail)
    : undefined;
  if (json && isShrunk(json)) return () => readShrunkModel(json, loader, folder, options);
  const file: MainFile = { ...loaded, name, start, json, folder };
  const frontend = Object.values(FRONTENDS).find(({ matches }) => matches(file));
  if (frontend) return async () => (await frontend.load()).read(file, loader, options);
  if (json) refuseJson(json);
  const mayBeArchive = depth < DEEPEST_ARCHIVE && !recognizeForeignModel(memorySource(file.bytes));
  const inner = mayBeArchive && (await archiveEntry(file.bytes, name, file.fail));
  return inner ? open(loader, inner, options, depth + 1) : refuseFormat(file, name);
}

/** Reads a model of any format from any source, on behalf of `caller`. `byteLength` is that of all its files. */
export async function readModel(
  caller: string,
  source: ModelSource,
  options?: LoadOptions,
): Promise<{ program: Program; byteLength: number }> {
  const checked = checkSourceOptions(caller, options, LOAD_OPTIONS);
  const { tags = [], reproducible = false } = checked;
  if (typeof reproducible !== 'boolean') {
    refuse('INVALID_ARGUMENT', caller, `reproducible must be true or false, not ${describe(reproducible)}`);
  }
  if (![tags].flat().every((tag) => typeof tag === 'string')) {
    refuse('INVALID_ARGUMENT', caller, `tags must be a list of strings, not ${describe(tags)}`);
  }
  const loader = new Loader(caller, checked);
  return loader.finish(async () => {
    const entries = await entriesOf(source, loader);
    const read = await loader.firstPresent(
      entries,
      (entry) => open(loader, entry, checked),
      'found no model at that URL',
    );
    return { program: await read(), byteLength: loader.bytesRead };
  });
}
