// The commands convert, cast, quantize and dequantize, for models.
import { statSync } from 'node:fs';
import { type ConvertModelOptions, convertModel } from '../shrink/index.js';
import { writeOutputFolder } from './files/output.js';
import { spellFlag } from './flags.js';
import { reject } from './refusal.js';
import { reportConversion } from './reports/conversion-report.js';
import { withProgress } from './reports/progress.js';
import { formatBytes, print, printWarnings } from './reports/terminal.js';

export type ConvertModelFlags = Omit<ConvertModelOptions, 'action'> & { force?: boolean; json?: boolean };

const isModelFile = (name: string): boolean => /^(model\.json|group1-shard\d+of\d+\.bin)$/.test(name);

export async function convertModelCommand(
  action: ConvertModelOptions['action'],
  input: string,
  output: string,
  { force, json, ...flags }: ConvertModelFlags,
): Promise<void> {
  if (/\.(safetensors|np[yz]|pb|json)$/i.test(output))
    reject(`a model is written to a folder, which ${output} does not look like`);
  const source = statSync(input, { throwIfNoEntry: false });
  const conversion = await writeOutputFolder(
    { path: output, inputs: source ? [source] : [], force },
    (createFile) =>
      withProgress((onProgress) =>
        convertModel(input, { ...flags, action, createFile, onProgress, spellOption: spellFlag }),
      ),
    isModelFile,
  );
  if (json || flags.to !== undefined || action !== 'convert') return reportConversion(input, output, conversion, json);
  print([`Wrote ${output}: a TensorFlow.js graph model of ${formatBytes(conversion.outputBytes)}.`]);
  printWarnings(conversion.warnings);
}
