import { Command, Option } from 'commander';
import { dtypeInfo, numericDTypes } from '../index.js';
import { isLostByNumPy } from '../io/npy-header.js';
import { MAX_RANK } from '../runtime/channel.js';
import { castCommand } from './cast.js';
import { compareCommand } from './compare.js';
import { dequantizeCommand } from './dequantize.js';
import { inspectCommand } from './inspect.js';
import { collect, dtypeAmong, integerIn } from './option-values.js';
import { quantizeCommand } from './quantize.js';
import { QUANTIZABLE_DTYPES, QUANTIZED_DTYPES } from './scheme.js';

/** Large enough to hide the cost of a call, and small enough to stay in the processor's cache. */
const DEFAULT_PIECE_SIZE = 2 ** 20;
const MAX_PIECE_SIZE = 2 ** 24;
const INT32_MAX = 2 ** 31 - 1;

const EXAMPLES = `
Examples:
  tensorcast inspect model.safetensors
  tensorcast cast model.safetensors small.safetensors --to bfloat16 --rounding stochastic
  tensorcast quantize model.safetensors int4.safetensors --to int4 --block-size 32
  tensorcast compare model.safetensors int4.safetensors
  tensorcast dequantize int4.safetensors restored.safetensors`;

function readingOptions(command: Command): Command {
  return command
    .option('--include <pattern>', 'only the tensors whose names match, as in "*.weight"; repeatable', collect)
    .option('--exclude <pattern>', 'not the tensors whose names match; repeatable', collect)
    .option(
      '--input-dtype <dtype>',
      'the type of arrays that NumPy saved as raw bytes, such as bfloat16',
      dtypeAmong(numericDTypes.filter(isLostByNumPy)),
    )
    .option('--piece-size <count>', 'values to work on at a time', integerIn(1, MAX_PIECE_SIZE), DEFAULT_PIECE_SIZE)
    .option('--json', 'print the report as JSON');
}

function writingOptions(command: Command, outputs: string): Command {
  return readingOptions(
    command
      .argument('<input>', 'the file to read; it is never changed')
      .argument('<output>', `the ${outputs} file to write; tensors that are not converted are copied to it`)
      .option('-f, --force', 'replace the output if it exists'),
  );
}

function roundingOptions(command: Command): Command {
  const rounding = new Option('--rounding <mode>', 'stochastic rounding has more noise but no bias');
  return command
    .addOption(rounding.choices(['nearest', 'stochastic']).default('nearest'))
    .option(
      '--seed <integer>',
      'the seed of stochastic rounding (default: 0)',
      integerIn(-Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER),
    );
}

export function buildProgram(version: string): Command {
  const program = new Command('tensorcast')
    .description('Inspect, shrink and compare the tensors in .safetensors, .npy and .npz files.')
    .version(version)
    .showHelpAfterError('(add --help for usage)')
    .addHelpText('after', EXAMPLES);
  const anyFormat = '.safetensors, .npy or .npz';
  const saturate = ['--saturate', 'clamp values that overflow, which otherwise become infinite or NaN'] as const;
  const castTargets = numericDTypes.filter((dtype) => /float|int/.test(dtypeInfo(dtype).kind) && dtype[0] !== 'q');

  const inspect = program
    .command('inspect')
    .description('list the tensors and metadata of a file')
    .argument('<file>', `a ${anyFormat} file`);
  readingOptions(inspect).action(inspectCommand);

  const cast = program
    .command('cast')
    .description('round the float tensors to another dtype')
    .requiredOption(
      '--to <dtype>',
      'bfloat16, float16, float8_e4m3fn or any other float or integer',
      dtypeAmong(castTargets),
    );
  writingOptions(roundingOptions(cast).option(...saturate), anyFormat).action(castCommand);

  const quantize = program
    .command('quantize')
    .description('store the float tensors as small values with scales')
    .requiredOption('--to <dtype>', QUANTIZED_DTYPES.join(', '), dtypeAmong(QUANTIZED_DTYPES))
    .option(
      '--axis <axis>',
      'a scale for each index of this axis, not one per tensor; -1 is the last',
      integerIn(-MAX_RANK, MAX_RANK - 1),
    )
    .option(
      '--block-size <count>',
      'a scale for each run of this many values along --axis, or the last axis',
      integerIn(1, INT32_MAX),
    )
    .option('--zero-point', 'cover the minimum to the maximum, not a symmetric range; unsigned targets always do')
    .option(
      '--min-rank <rank>',
      'keep tensors of lower rank as they are (default: 2, or the highest rank selected)',
      integerIn(0, MAX_RANK),
    );
  writingOptions(roundingOptions(quantize), '.safetensors').action(quantizeCommand);

  const dequantize = program
    .command('dequantize')
    .description('turn a quantized file back into floats')
    .option(
      '--to <dtype>',
      `${QUANTIZABLE_DTYPES.join(', ')} (default: each tensor's original)`,
      dtypeAmong(QUANTIZABLE_DTYPES),
    );
  writingOptions(dequantize.option(...saturate), anyFormat).action(dequantizeCommand);

  const compare = program
    .command('compare')
    .description('measure the error of one file against another')
    .argument('<reference>', 'the file with the true values')
    .argument('<other>', 'the file to measure; either may be quantized');
  readingOptions(compare).action(compareCommand);
  return program;
}
