import { elementCount } from '../../formats/tensor-def.js';
import type { Variable } from '../../graph/variable.js';
import { formatShape } from '../../runtime/errors.js';
import type { Network } from '../base/network.js';
import { symbolsIn } from '../base/symbolic.js';

const counted = (count: number): string => count.toLocaleString('en-US');
const paramsOf = (weights: readonly Variable[]): number =>
  weights.reduce((sum, { shape }) => sum + elementCount(shape as number[]), 0);

/** A table of a model's layers, with their outputs' shapes and their numbers of weights. */
export function summarize(model: Network): string {
  const hasGraph = model.isSequential ? model.inputs.length > 0 : model.isConnected;
  const showsInputs = hasGraph && !model.isSequential;
  const rows = model.layers.map((layer) => {
    const calls = model.calls.filter((call) => call.layer === layer);
    const shapes = calls[0]?.outputs.map(({ shape }) => formatShape(shape)).join(', ') ?? '?';
    const sources = new Set(
      calls.flatMap(({ inputs, options }) => symbolsIn([inputs, options]).map(({ source }) => source.layer.name)),
    );
    return [
      `${layer.name} (${layer.className})`,
      shapes,
      counted(layer.countParams()),
      showsInputs ? [...sources].join(', ') : '',
    ];
  });
  const table = [['Layer (type)', 'Output shape', 'Params', showsInputs ? 'Connected to' : ''], ...rows];
  const widths = table[0].map((_, column) => Math.max(...table.map((row) => row[column].length)));
  const lines = table.map((row) =>
    row
      .map((cell, i) => (i === 2 ? cell.padStart(widths[i]) : cell.padEnd(widths[i])))
      .join('  ')
      .trimEnd(),
  );
  const rule = '─'.repeat(Math.max(...lines.map(({ length }) => length)));
  return [
    `Model: "${model.name}"`,
    lines[0],
    rule,
    ...lines.slice(1),
    rule,
    `Total params: ${counted(model.countParams())}`,
    `Trainable params: ${counted(paramsOf(model.trainableWeights))}`,
    `Non-trainable params: ${counted(paramsOf(model.nonTrainableWeights))}`,
    // A name from a file must not steer the terminal.
  ]
    .map((line) => line.replace(/\p{Cc}/gu, '�'))
    .join('\n');
}
