// Runs the package's engine, as the tensorcast command does, and gathers what the report shows.
import * as tf from 'tensorcast';
import { forShell, pathForShell } from '../ui/download.js';
import { measureAccuracy } from './accuracy.js';
import { ErrorHistogram } from './histogram.js';
import { type Job, type Result, STORED_AS_LABEL } from './protocol.js';

const flagOf = (option: string) => `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

/** Messages point to a control if there is one, and otherwise to the command. */
function spellOption(name: string, value?: string | number): string {
  if (name === 'inputDtype') return `“${STORED_AS_LABEL}” above; it is probably ${value}`;
  if (name === 'minRank') return `rank ${value}`;
  return `the command’s ${flagOf(name)}${value === undefined ? '' : ` ${value}`}`;
}

function commandLine(input: string, { action, output = '', ...options }: tf.ConvertOptions): string {
  const flags = Object.entries(options).flatMap(([name, values]) =>
    [values ?? []]
      .flat()
      .map((value) => (value === true ? flagOf(name) : `${flagOf(name)} ${forShell(String(value))}`)),
  );
  return ['tensorcast', action, pathForShell(input), pathForShell(output), ...flags].join(' ');
}

/** The members of an .npz file that are not arrays of numbers. One that is damaged, or lacks its dtype, is refused. */
function unreadableMembers(name: string, { tensors }: tf.WeightsContents): string[] {
  const unreadable = tensors.flatMap((tensor) =>
    tensor.unreadable ? { ...tensor.unreadable, name: tensor.name } : [],
  );
  const refused = unreadable.find(
    ({ code, isDamaged }) => isDamaged || code === 'INVALID_DTYPE' || unreadable.length === tensors.length,
  );
  if (refused) throw new tf.TensorcastError(refused.code, refused.detail, name);
  return unreadable.map((member) => member.name);
}

/** A browser that has run out of room for blobs says so only when one is read. */
async function ifStored(file: File): Promise<File | string> {
  try {
    await file.slice(-1).arrayBuffer();
    return file;
  } catch {
    return 'This browser has no room for the result. The command writes it straight to disk.';
  }
}

export async function convert(
  { file, storedAs, settings: { format, grouping, seed }, testSet }: Job,
  onProgress: (fraction: number, activity: string) => void,
): Promise<Result> {
  const contents = await tf.inspectWeights(file, { inputDtype: storedAs, spellOption });
  const options: tf.ConvertOptions = {
    action: grouping ? 'quantize' : 'cast',
    output: `${file.name.replace(/\.(npy|npz|safetensors)$/i, '')}.${format}.safetensors`,
    to: format,
    ...grouping,
    ...(seed !== undefined && { rounding: 'stochastic', seed }),
    inputDtype: storedAs,
    exclude: unreadableMembers(file.name, contents),
  };
  const histogram = new ErrorHistogram();
  const { files, ...conversion } = await tf.convertWeights(file, {
    ...options,
    // One mask, which no scale covers, should not hide the figures for the rest.
    ...(grouping && { keepNonFinite: true }),
    spellOption,
    onProgress: (fraction, tensor) => onProgress(fraction, `Converting ${tensor}`),
    onValues: (_, before, after) => histogram.add(before, after),
  });
  const keepNonFinite = (grouping && conversion.warnings.some(({ kind }) => kind === 'non-finite')) || undefined;
  return {
    ...conversion,
    metadata: contents.metadata,
    histogram: histogram.bins(),
    accuracy: testSet && (await measureAccuracy(file, files[0], testSet)),
    output: await ifStored(files[0]),
    command: commandLine(file.name, { ...options, keepNonFinite }),
  };
}
