// Tells which files of an output folder belong to what is being replaced. Those go, and no others.
import { readdirSync, readFileSync } from 'node:fs';
import { join, normalize } from 'node:path';
import { isRecord } from '../../formats/tensors.js';
import { isIndexName, isShardName } from '../../shrink/weights/shard-index.js';
import { reject } from '../refusal.js';
import { statusOf } from './read-files.js';

/** Gives the paths, relative to the folder, that the files named `written` make outdated. It may refuse them. */
export type EarlierOutput = (folder: string, written: readonly string[]) => string[];

const LARGEST_JSON = 2 ** 28;

const namesIn = (folder: string): string[] => (statusOf(folder)?.isDirectory() ? readdirSync(folder) : []);

function readJson(path: string): unknown {
  const status = statusOf(path);
  if (!status?.isFile() || status.size > LARGEST_JSON) return undefined;
  try {
    return JSON.parse(readFileSync(path, 'utf8').trimStart());
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** The files that a model.json or a checkpoint's index names; undefined if it is neither, or is damaged. */
function shardsNamedBy(path: string): string[] | undefined {
  const json = readJson(path);
  if (!isRecord(json)) return undefined;
  const { weightsManifest: groups, weight_map: homes } = json;
  const named = Array.isArray(groups)
    ? groups.flatMap((group) => group?.paths)
    : isRecord(homes) && Object.values(homes);
  return named ? named.filter((name) => typeof name === 'string').map(normalize) : undefined;
}

/** Leaves out the files that a model which stays has a share in, and refuses to write over those. */
function sparingOthers(folder: string, outdated: string[], written: readonly string[]): string[] {
  const others = namesIn(folder).filter((name) => /\.json$/i.test(name) && ![...outdated, ...written].includes(name));
  const shared = new Set<string>();
  for (const other of others) {
    for (const shard of shardsNamedBy(join(folder, other)) ?? []) {
      if (written.includes(shard) && statusOf(join(folder, shard)))
        reject(`${join(folder, shard)} belongs to ${join(folder, other)}; choose another folder`);
      shared.add(shard);
    }
  }
  return outdated.filter((path) => !shared.has(path));
}

function savedModelFiles(folder: string): string[] {
  const main = join(folder, 'saved_model.pb');
  if (!statusOf(main)?.isFile()) return [];
  const graph = readFileSync(main);
  const inside = (name: string, isPart: (file: string) => boolean): string[] =>
    namesIn(join(folder, name))
      .filter(isPart)
      .map((file) => join(name, file));
  return [
    'saved_model.pb',
    'fingerprint.pb',
    'keras_metadata.pb',
    ...inside('variables', (file) => /^variables\.(index|data-\d+-of-\d+)$/.test(file)),
    ...inside('assets', (file) => graph.includes(file)),
  ];
}

/** A SavedModel, and a model.json with the shards that it names. */
export const earlierModel: EarlierOutput = (folder, written) => {
  const nested = namesIn(folder).find((name) => statusOf(join(folder, name, 'saved_model.pb')));
  if (nested !== undefined)
    reject(`the model in ${join(folder, nested)} would be loaded in place of the new one; choose another folder`);
  const main = join(folder, 'model.json');
  // A damaged model.json cannot say which shards are its own, so it is taken to have had those of the same names.
  const shards = statusOf(main) ? (shardsNamedBy(main) ?? written) : [];
  const outdated = sparingOthers(folder, ['model.json', ...shards, ...savedModelFiles(folder)], written);
  const stray = written.find((name) => !outdated.includes(name) && statusOf(join(folder, name)));
  if (stray) reject(`${join(folder, stray)} is no part of a model in that folder; move it, or choose another folder`);
  return outdated;
};

/** `model-00001-of-00004.fp16.safetensors` and `model.fp16.safetensors` are of one checkpoint. */
const familyOf = (name: string): string => name.replace(/-\d+-of-\d+/, '');

/** The index that the new checkpoint takes the place of, with its shards. Without an index, the shards named alike. */
export const earlierCheckpoint: EarlierOutput = (folder, written) => {
  const names = namesIn(folder);
  const families = new Set(written.map(familyOf));
  const isAlike = (name: string): boolean => families.has(familyOf(name));
  const replaced = names.filter(isIndexName).flatMap((index) => {
    const shards = shardsNamedBy(join(folder, index)) ?? [];
    return written.includes(index) || shards.some(isAlike) ? [index, ...shards] : [];
  });
  const outdated = replaced.length > 0 ? replaced : names.filter((name) => isShardName(name) && isAlike(name));
  return sparingOthers(folder, outdated, written);
};
