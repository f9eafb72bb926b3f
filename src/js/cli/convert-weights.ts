// The commands cast, quantize and dequantize, for weights files.
import { dirname } from 'node:path';
import { type ConvertOptions, convertWeights } from '../weights/index.js';
import { formatOfName } from '../weights/output/layout.js';
import { isIndexName } from '../weights/shard-index.js';
import { reportConversion } from './conversion-report.js';
import { spellFlag } from './flags.js';
import { withInputs } from './input-file.js';
import { writeOutputFile, writeOutputFolder } from './output.js';
import { withProgress } from './progress.js';

export type ConvertFlags = Omit<ConvertOptions, 'action'> & { force?: boolean; json?: boolean };

export function convertWeightsCommand(
  action: ConvertOptions['action'],
  input: string,
  output: string,
  { force, json, ...flags }: ConvertFlags,
): Promise<void> {
  return withInputs(input, async ({ files, sharded }) => {
    const toFolder = sharded && !formatOfName(output);
    const path = toFolder && isIndexName(output) ? dirname(output) : output;
    const destination = { path, inputs: files.map(({ stats }) => stats), force };
    const options = { ...flags, action, output: toFolder ? undefined : path, spellOption: spellFlag };
    const conversion = await (toFolder ? writeOutputFolder : writeOutputFile)(destination, (createFile) =>
      withProgress((onProgress) => convertWeights(files, { ...options, createFile, onProgress })),
    );
    reportConversion(input, path, conversion, json);
  });
}
