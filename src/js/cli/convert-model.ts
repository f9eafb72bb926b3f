// The commands convert, cast, quantize and dequantize, for models.

import { withoutSecrets } from '../formats/sources/address.js';
import { type ConvertModelOptions, convertModel } from '../shrink/index.js';
import { earlierModel } from './files/earlier-output.js';
import { writeOutputFolder } from './files/output.js';
import { noteRead } from './files/read-files.js';
import { spellFlag } from './flags.js';
import { reject } from './refusal.js';
import { reportConversion } from './reports/conversion-report.js';
import { measuredLines } from './reports/model-report.js';
import { withProgress } from './reports/progress.js';
import { formatBytes, print, printWarnings } from './reports/terminal.js';

export type ConvertModelFlags = Omit<ConvertModelOptions, 'action' | 'calibration'> & {
  calibration?: string[];
  force?: boolean;
  json?: boolean;
};

export async function convertModelCommand(
  action: ConvertModelOptions['action'],
  input: string,
  output: string,
  { force, json, calibration: files, ...flags }: ConvertModelFlags,
): Promise<void> {
  if (/\.(safetensors|np[yz]|pb|json)$/i.test(output))
    reject(`a model is written to a folder, which ${output} does not look like`);
  noteRead(input);
  const notes: string[] = [];
  const calibration: ConvertModelOptions['calibration'] =
    files &&
    (async (ports) => {
      const read = (await import('./files/calibration.js')).readCalibration(files, ports);
      notes.push(...read.notes);
      return read.values;
    });
  const conversion = await writeOutputFolder(
    { path: output, force },
    (createFile) =>
      withProgress((onProgress) =>
        convertModel(input, { ...flags, action, calibration, createFile, onProgress, spellOption: spellFlag }),
      ),
    earlierModel,
  );
  if (!json && flags.to !== undefined && action !== 'dequantize') print(measuredLines(conversion, notes));
  if (json || flags.to !== undefined || action !== 'convert')
    return reportConversion(withoutSecrets(input), output, conversion, json);
  print([`Wrote ${output}: a TensorFlow.js graph model of ${formatBytes(conversion.outputBytes)}.`]);
  printWarnings(conversion.warnings);
}
