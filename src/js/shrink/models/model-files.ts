// The files of a converted model: its shards, and then model.json.
import { concatenate } from '../../formats/bytes.js';
import { Manifest, type OutputFile } from '../../formats/manifest-writer.js';
import type { TensorDef } from '../../formats/tensor-def.js';
import { type Program, weightsOf } from '../../models/program.js';
import { readModel } from '../../models/read-model.js';
import { shrunkJson } from '../../models/shrunk-model.js';
import { encodeText } from '../../runtime/text.js';
import type { ExportedModel } from '../export/model-json.js';
import type { Context } from '../weights/context.js';
import type { ConvertOptions } from '../weights/options.js';

export type Replacements = ReadonlyMap<TensorDef, TensorDef>;

/** A model that is about to be written, and whose weights may yet be replaced. */
export interface Draft {
  readonly program: Program;
  readonly names: ReadonlyMap<TensorDef, string>;
  files(replaced: Replacements): OutputFile[];
}

function filesOf(json: object, manifest: Manifest, shardSize: number): OutputFile[] {
  const { weightsManifest, shards } = manifest.finish(shardSize);
  return [...shards, { name: 'model.json', parts: [encodeText(JSON.stringify({ ...json, weightsManifest }))] }];
}

export const asFiles = (outputs: readonly OutputFile[]): File[] =>
  outputs.map(({ name, parts }) => new File(parts as BlobPart[], name));

export function shrunkDraft(program: Program, shardSize: number): Draft {
  return {
    program,
    names: weightsOf(program),
    files(replaced) {
      const manifest = new Manifest();
      return filesOf(
        shrunkJson(
          program.mapWeights((def) => replaced.get(def) ?? def),
          manifest,
        ),
        manifest,
        shardSize,
      );
    },
  };
}

export function exportedFiles({ json, weights }: ExportedModel, shardSize: number): OutputFile[] {
  const manifest = new Manifest();
  for (const [name, tensor] of weights) manifest.add(name, tensor);
  return filesOf(json, manifest, shardSize);
}

/** The export is loaded again, so that the weights which are narrowed and measured are the very ones that it holds. */
export async function exportedDraft(caller: string, exported: ExportedModel, shardSize: number): Promise<Draft> {
  const loaded = await readModel(caller, asFiles(exportedFiles(exported, shardSize)));
  const program = loaded.program.mapWeights((tensor) => tensor);
  // A constant inside a function is named after that, which has no slash.
  const inManifest = (name: string): string => (exported.weights.has(name) ? name : name.slice(name.indexOf('/') + 1));
  const names = new Map(Array.from(weightsOf(program), ([def, name]) => [def, inManifest(name)]));
  return {
    program,
    names,
    files(replaced) {
      const narrowed = Array.from(replaced, ([def, narrow]) => [names.get(def) as string, narrow] as const);
      return exportedFiles({ ...exported, weights: new Map([...exported.weights, ...narrowed]) }, shardSize);
    },
  };
}

export async function deliver(
  outputs: readonly OutputFile[],
  createFile: ConvertOptions['createFile'],
  context: Context,
): Promise<File[]> {
  if (!createFile) return asFiles(outputs);
  for (const { name, parts } of outputs) {
    const file = await createFile(name);
    await file.write(concatenate(parts, context.reject), 0);
    await file.close?.();
  }
  return [];
}
