import { Command, Option } from 'commander';
import { isLostByNumPy } from '../formats/npy/descr.js';
import { MAX_RANK } from '../runtime/core/channel.js';
import { numericDTypes } from '../runtime/dtypes.js';
import { DEFAULT_PIECE_SIZE, MAX_PIECE_SIZE } from '../shrink/weights/context.js';
import type { ConvertOptions } from '../shrink/weights/index.js';
import { targetsOf } from '../shrink/weights/options.js';
import { compareCommand } from './compare.js';
import { compareModelsCommand } from './compare-models.js';
import { type ConvertModelFlags, convertModelCommand } from './convert-model.js';
import { type ConvertFlags, convertWeightsCommand } from './convert-weights.js';
import { isModelPath } from './files/model-path.js';
import { inspectCommand } from './inspect.js';
import { inspectModelCommand } from './inspect-model.js';
import { collect, decibelsOrNone, dtypeAmong, integerIn } from './option-values.js';
import { runCommand } from './run.js';

const INT32_MAX = 2 ** 31 - 1;

const TAGS = ['--tags <list>', 'which graph of a SavedModel, as in serve,gpu'] as const;
const SIGNATURE = ['--signature <name>', "the model's signature (default: serving_default, or the first)"] as const;
const INPUT = [
  '-i, --input <name=file>',
  'an .npy file, or any file for a string; with no name, also an .npz; repeatable',
] as const;
const VALUE = ['--value <name=json>', 'a small input, as in size=[224,224]; repeatable'] as const;

const EXAMPLES = `
Examples:
  tensorcast inspect saved_model_folder
  tensorcast run saved_model_folder --input image=digit.npy
  tensorcast convert saved_model_folder web_model --to float16
  tensorcast quantize saved_model_folder small_model --to int8
  tensorcast quantize model.keras smaller_model --to int4 --block-size 32 --calibration photos/
  tensorcast compare saved_model_folder small_model --input image=digit.npy
  tensorcast inspect model.safetensors
  tensorcast cast model.safetensors small.safetensors --to bfloat16 --rounding stochastic
  tensorcast quantize model.safetensors int4.safetensors --to int4 --block-size 32
  tensorcast compare model.safetensors int4.safetensors
  tensorcast dequantize int4.safetensors restored.safetensors`;

function readingOptions(command: Command): Command {
  return command
    .option(
      '--include <pattern>',
      'only the tensors, or a model\'s layers, whose names match, as in "*.weight"; repeatable',
      collect,
    )
    .option('--exclude <pattern>', 'not the tensors whose names match; repeatable', collect)
    .option(
      '--input-dtype <dtype>',
      'the type of arrays that NumPy saved as raw bytes, such as bfloat16',
      dtypeAmong(numericDTypes.filter(isLostByNumPy)),
    )
    .option('--piece-size <count>', 'values to work on at a time', integerIn(1, MAX_PIECE_SIZE), DEFAULT_PIECE_SIZE)
    .option('--json', 'print the report as JSON');
}

function converting(command: Command, outputs: string): void {
  const action = command.name() as ConvertOptions['action'];
  readingOptions(
    command
      .argument('<input>', 'a model, a file, or the folder or index of a sharded checkpoint; it is never changed')
      .argument(
        '<output>',
        `the ${outputs} file to write, or a folder for a model or shards; other tensors are copied to it`,
      )
      .option('-f, --force', 'replace the output if it exists')
      .option(...TAGS),
  ).action((input: string, output: string, { tags, ...flags }: ConvertFlags & ConvertModelFlags) =>
    isModelPath(input)
      ? convertModelCommand(action, input, output, { ...flags, tags })
      : convertWeightsCommand(action, input, output, flags),
  );
}

function measuringOptions(command: Command): Command {
  return command
    .option(
      '--calibration <name=file>',
      "a model's sample inputs: an .npy or .npz file, or a folder of pictures; repeatable (default: made up)",
      collect,
    )
    .option(
      '--min-snr <dB>',
      "keep layers wider until each of a model's outputs reaches this, or none (default: 20)",
      decibelsOrNone,
    );
}

function roundingOptions(command: Command): Command {
  const rounding = new Option('--rounding <mode>', 'the default is compensated for a model, and nearest for weights');
  return measuringOptions(command)
    .addOption(rounding.choices(['compensated', 'nearest', 'stochastic']))
    .option(
      '--seed <integer>',
      'the seed of stochastic rounding (default: 0)',
      integerIn(-Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER),
    );
}

export function buildProgram(version: string): Command {
  const program = new Command('tensorcast')
    .description('Run TensorFlow models; inspect, shrink and compare the tensors in .safetensors, .npy and .npz files.')
    .version(version)
    .showHelpAfterError('(add --help for usage)')
    .addHelpText('after', EXAMPLES);
  const anyFormat = '.safetensors, .npy or .npz';
  const saturate = ['--saturate', 'clamp values that overflow, which otherwise become infinite or NaN'] as const;

  const inspect = program
    .command('inspect')
    .description("list a model's signatures and unsupported ops, or the tensors and metadata of a file")
    .argument('<file>', `a model; a ${anyFormat} file; or the folder or index of a sharded checkpoint`)
    .option(...TAGS);
  readingOptions(inspect).action((path: string, { tags, ...flags }) =>
    isModelPath(path) ? inspectModelCommand(path, { ...flags, tags }) : inspectCommand(path, flags),
  );

  program
    .command('run')
    .description('run a model, and print or save its outputs')
    .argument(
      '<model>',
      'the path or URL of a Keras or .tflite file, a SavedModel, a frozen graph or a TensorFlow.js model',
    )
    .option(...INPUT, collect)
    .option(...VALUE, collect)
    .option('--fetch <name>', "an output's or a node's name, in place of all outputs; repeatable", collect)
    .option(...SIGNATURE)
    .option(...TAGS)
    .option('--max-iterations <count>', 'the most passes of all loops together', integerIn(0, Number.MAX_SAFE_INTEGER))
    .option('-o, --output <file>', 'write the outputs to an .npz file, or one to an .npy file')
    .option('-f, --force', 'replace the output if it exists')
    .option('--profile', 'run it a second time, and show where the time goes')
    .option('--json', 'print the outputs in full, as JSON')
    .action(runCommand);

  const convert = program
    .command('convert')
    .description('write a model as a TensorFlow.js graph model: frozen, pruned and sharded')
    .argument('<model>', 'the path or URL of any model that can be loaded')
    .argument('<folder>', 'where model.json and its shards go')
    .option('--to <dtype>', "store the layers' weights as float16 or uint8", dtypeAmong(['float16', 'uint8']))
    .option('--exclude <pattern>', 'keep the weights whose names match as they are; repeatable', collect)
    .option(...SIGNATURE)
    .option(...TAGS)
    .option('--shard-size <bytes>', 'the most in each file of weights (default: 4 MiB)', integerIn(1024, INT32_MAX))
    .option('-f, --force', 'replace the output if it exists')
    .option('--json', 'print the report as JSON')
    .addOption(new Option('--rounding <mode>', 'the default is compensated').choices(['compensated', 'nearest']));
  measuringOptions(convert).action((model: string, folder: string, flags: ConvertModelFlags) =>
    convertModelCommand('convert', model, folder, flags),
  );

  const cast = program
    .command('cast')
    .description('round the float tensors to another dtype')
    .requiredOption(
      '--to <dtype>',
      'bfloat16, float16, float8_e4m3fn or any other float or integer',
      dtypeAmong(targetsOf('cast')),
    );
  converting(roundingOptions(cast).option(...saturate), anyFormat);

  const quantize = program
    .command('quantize')
    .description('store the float tensors as small values with scales')
    .requiredOption('--to <dtype>', targetsOf('quantize').join(', '), dtypeAmong(targetsOf('quantize')))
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
    )
    .option('--keep-non-finite', 'keep a tensor that holds a NaN or an infinity, which is otherwise refused');
  converting(roundingOptions(quantize), '.safetensors');

  const dequantize = program
    .command('dequantize')
    .description('turn a quantized file back into floats')
    .option(
      '--to <dtype>',
      `${targetsOf('dequantize').join(', ')} (default: each tensor's original)`,
      dtypeAmong(targetsOf('dequantize')),
    );
  converting(dequantize.option(...saturate), anyFormat);

  const compare = program
    .command('compare')
    .description("measure the error of one file against another, or of a model's outputs and the layers that cause it")
    .argument('<reference>', 'the model or file with the true values')
    .argument('<other>', 'the one to measure; either may be quantized')
    .option(...INPUT, collect)
    .option(...VALUE, collect)
    .option(...SIGNATURE)
    .option(...TAGS);
  readingOptions(compare).action((reference: string, other: string, { input, value, signature, tags, ...flags }) =>
    isModelPath(reference)
      ? compareModelsCommand(reference, other, { input, value, signature, tags, json: flags.json })
      : compareCommand(reference, other, flags),
  );
  return program;
}
