import { writeNpy } from '../formats/npy/npy.js';
import { writeNpz } from '../formats/npy/npz.js';
import { loadModel, type ModelInputs } from '../models/index.js';
import { formatShape, quote } from '../runtime/errors.js';
import type { Tensor } from '../runtime/tensor.js';
import { atQuantizedPorts, toCodes } from '../shrink/models/quantized-ports.js';
import { writeOutputFile } from './files/output.js';
import { readInputs } from './files/run-inputs.js';
import { reject } from './refusal.js';
import { profileLines } from './reports/profile-report.js';
import { print, printJson } from './reports/terminal.js';

export interface RunFlags {
  input?: string[];
  value?: string[];
  fetch?: string[];
  signature?: string;
  tags?: string;
  maxIterations?: number;
  output?: string;
  force?: boolean;
  json?: boolean;
  profile?: boolean;
}

type Outputs = [name: string, value: Tensor][];

/** JSON has no BigInts, infinities or NaN, so those that it cannot hold become strings. */
function jsonValues(values: unknown): unknown {
  if (Array.isArray(values)) return values.map(jsonValues);
  if (typeof values === 'bigint') return Number.isSafeInteger(Number(values)) ? Number(values) : String(values);
  return typeof values === 'number' && !Number.isFinite(values) ? String(values) : values;
}

function encodeOutputs(path: string, outputs: Outputs): Uint8Array {
  const text = outputs.find(([, { dtype }]) => dtype === 'string');
  if (text) reject(`${path} cannot hold the strings of ${quote(text[0])}; choose others with --fetch, or use --json`);
  if (/\.npz$/i.test(path)) return writeNpz(new Map(outputs));
  return outputs.length === 1
    ? writeNpy(outputs[0][1])
    : reject(`${path} holds one array; use .npz, or choose one with --fetch`);
}

async function save(path: string, outputs: Outputs, { force }: RunFlags): Promise<void> {
  const bytes = encodeOutputs(path, outputs);
  await writeOutputFile({ path, force }, async (createFile) => {
    const file = await createFile(path);
    await file.write(bytes, 0);
    await file.close?.();
  });
}

export async function runCommand(path: string, flags: RunFlags): Promise<void> {
  const { input = [], value = [], fetch, signature, tags, maxIterations, output, json } = flags;
  if (output !== undefined && !/\.np[yz]$/i.test(output)) reject(`--output must end in .npz or .npy, unlike ${output}`);
  const model = await loadModel(path, { tags });
  const ports = (signature !== undefined && model.signatures[signature]?.inputs) || model.inputs;
  const inputs = atQuantizedPorts<ModelInputs>(readInputs(input, value, ports), ports, toCodes);
  const options = { signature, outputs: fetch, maxIterations };
  const outputs = Object.entries(model.run(inputs, options));
  // The first run has packed the weights, so this one shows what every later one takes.
  const profile = flags.profile ? model.profile(inputs, options) : undefined;
  if (output !== undefined) await save(output, outputs, flags);

  if (json) {
    const describe = (x: Tensor) => ({
      dtype: x.dtype,
      shape: x.shape,
      values: output ? undefined : jsonValues(x.toArray()),
    });
    printJson({ outputs: Object.fromEntries(outputs.map(([name, x]) => [name, describe(x)])), profile });
  } else if (output !== undefined) {
    print([...outputs.map(([name, { dtype, shape }]) => `${name}: ${dtype} ${formatShape(shape)}`), `wrote ${output}`]);
  } else print(outputs.flatMap(([name, x]) => [`${name}:`, ...String(x).split('\n')]));
  if (profile && !json) print(profileLines(profile));
}
