// The commands cast, quantize and dequantize, for weights files.

import { dirname } from 'node:path';
import { type Conversion, type ConvertOptions, convertWeights } from '../shrink/weights/index.js';
import { formatOfName } from '../shrink/weights/output/layout.js';
import { isIndexName } from '../shrink/weights/shard-index.js';
import { earlierCheckpoint } from './files/earlier-output.js';
import { withInputs } from './files/input-file.js';
import { type Fill, writeOutputFile, writeOutputFolder } from './files/output.js';
import { spellFlag } from './flags.js';
import { reject } from './refusal.js';
import { reportConversion } from './reports/conversion-report.js';
import { withProgress } from './reports/progress.js';

export type ConvertFlags = Omit<ConvertOptions, 'action'> & {
  calibration?: unknown;
  minSnr?: unknown;
  force?: boolean;
  json?: boolean;
};

export function convertWeightsCommand(
  action: ConvertOptions['action'],
  input: string,
  output: string,
  { force, json, calibration, minSnr, ...flags }: ConvertFlags,
): Promise<void> {
  const forModels = [
    calibration && '--calibration',
    minSnr !== undefined && '--min-snr',
    String(flags.rounding) === 'compensated' && '--rounding compensated',
  ].find(Boolean);
  if (forModels) reject(`${forModels} needs a model to run, and ${input} has only weights`);
  return withInputs(input, async ({ files, sharded }) => {
    const toFolder = sharded && !formatOfName(output);
    const path = toFolder && isIndexName(output) ? dirname(output) : output;
    const destination = { path, force };
    const options = { ...flags, action, output: toFolder ? undefined : path, spellOption: spellFlag };
    const fill: Fill<Conversion> = (createFile) =>
      withProgress((onProgress) => convertWeights(files, { ...options, createFile, onProgress }));
    const conversion = await (toFolder
      ? writeOutputFolder(destination, fill, earlierCheckpoint)
      : writeOutputFile(destination, fill));
    reportConversion(input, path, conversion, json);
  });
}
