import { failFor } from '../../../formats/failure.js';
import type { Extent } from '../../../formats/safetensors/header.js';
import type { TensorSpec } from '../../../formats/safetensors/quantized-layout.js';
import type { Checkpoint } from '../input/checkpoint.js';
import { baseName } from '../input/source.js';
import { partsOf, readableCount, type StoredTensor } from '../input/stored-tensor.js';
import { rewriteIndex } from '../shard-index.js';
import type { Job, Outcome, Request, Step } from '../steps/step.js';
import { layOutOutput } from './layout.js';
import { TensorWriter } from './tensor-writer.js';
import { BlobFile, type WritableFile } from './writable-file.js';

/** What became of one tensor. */
export interface Written extends Outcome, Pick<Step, 'output'> {
  tensor: StoredTensor;
  outputBytes: number;
}

interface Target {
  name: string;
  tensors: StoredTensor[];
  metadata: Record<string, string>;
}

/** One file with everything, or one for each file of the input. */
function targetsOf({ files, tensors }: Checkpoint, output: string | undefined): Target[] {
  if (output !== undefined) {
    return [
      {
        name: output,
        tensors,
        metadata: Object.fromEntries(files.flatMap(({ metadata }) => Object.entries(metadata))),
      },
    ];
  }
  return files.map(({ input, format, tensors, metadata }) => {
    const name = baseName(input.name);
    const isNamed = format === 'safetensors' && /\.safetensors$/i.test(name);
    return { name: isNamed ? name : `${name.replace(/\.np[yz]$/i, '')}.safetensors`, tensors, metadata };
  });
}

/** Runs every step into its file, and writes the index last. Every layout is checked before any file is made. */
export async function writeFiles(
  { checkpoint, settings, context }: Request,
  steps: Map<StoredTensor, Step>,
): Promise<{ written: Written[]; files: File[]; outputBytes: number }> {
  const stepOf = (tensor: StoredTensor) => steps.get(tensor) as Step;
  const targets = targetsOf(checkpoint, settings.output).map(({ name, tensors, metadata }) => {
    const outputs = tensors.flatMap((tensor) => stepOf(tensor).output ?? []);
    return { name, tensors, layout: layOutOutput(name, outputs, metadata) };
  });
  const blobs: BlobFile[] = [];
  const create = async (name: string): Promise<WritableFile> =>
    settings.createFile ? settings.createFile(name) : blobs[blobs.push(new BlobFile(name)) - 1];
  const countOf = (tensor: StoredTensor) =>
    readableCount(stepOf(tensor).output === tensor ? tensor : (tensor.foreign?.restored ?? tensor));
  const advance = context.progress(
    checkpoint.tensors.reduce((sum, tensor) => sum + (stepOf(tensor).output ? countOf(tensor) : 0), 0),
  );

  const written: Written[] = [];
  const homes = new Map<string, string>();
  let outputBytes = 0;
  for (const { name, tensors, layout } of targets) {
    const file = await create(name);
    const extentOf = (part: TensorSpec) => layout.extents.get(part.name) as Extent;
    for (const tensor of tensors) {
      const { output, run } = stepOf(tensor);
      const job: Job = {
        context,
        writer: (part) => new TensorWriter(file, part, extentOf(part), layout.packsNibbles, failFor(name)),
        advance: (elements) => advance(tensor.name, elements),
        observe: (before, after) => settings.onValues?.(tensor.name, before, after),
      };
      const parts = output ? partsOf<TensorSpec>(output) : [];
      for (const part of parts) homes.set(part.name, name);
      const bytes = parts.reduce((sum, part) => sum + extentOf(part).byteLength, 0);
      written.push({ tensor, output, outputBytes: bytes, ...(await run(job)) });
    }
    outputBytes += await layout.finish(file);
    await file.close?.();
  }

  if (checkpoint.index && settings.output === undefined) {
    const valueBytes = written.reduce((sum, row) => sum + row.outputBytes, 0);
    const { name, bytes } = rewriteIndex(checkpoint.index, homes, valueBytes);
    const file = await create(name);
    await file.write(bytes, 0);
    await file.close?.();
    outputBytes += bytes.length;
  }
  return { written, files: blobs.map((blob) => blob.toFile()), outputBytes };
}
