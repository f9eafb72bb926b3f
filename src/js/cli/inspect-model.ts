import { withoutSecrets } from '../formats/sources/address.js';
import type { DeclaredTensor, ModelSignature } from '../models/program.js';
import { readModel } from '../models/read-model.js';
import { formatShape } from '../runtime/errors.js';
import { formatBytes, formatTable, print, printJson } from './reports/terminal.js';

const figure = (value: number): string => String(Number(value.toPrecision(4)));

function spanOf(values: readonly number[]): string {
  const [least, most] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b)));
  return least === most ? figure(least) : `${figure(least)} to ${figure(most)}`;
}

function describeQuantization({ scales, zeroPoints, axis }: NonNullable<DeclaredTensor['quantization']>): string {
  const count = scales.length === 1 ? 'scale' : `${scales.length} scales on axis ${axis},`;
  return `${count} ${spanOf(scales)}, zero point ${spanOf(zeroPoints)}`;
}

function tensorLines(tensors: readonly DeclaredTensor[]): string[] {
  const rows = tensors.map(({ name, dtype, shape, isConstant, quantization }) => [
    isConstant ? 'constant' : '',
    dtype,
    formatShape(shape),
    quantization ? describeQuantization(quantization) : '',
    name,
  ]);
  return [
    '',
    'tensors',
    ...formatTable(['', 'dtype', 'shape', 'quantization', 'name'], 4, rows).map((line) => `  ${line}`),
  ];
}

function signatureLines(title: string, { inputs, outputs, unsupportedOps }: ModelSignature): string[] {
  const rows = Object.entries({ input: inputs, output: outputs }).flatMap(([side, ports]) =>
    ports.map(({ name, dtype, shape, quantization }) => [
      side,
      name,
      dtype,
      formatShape(shape),
      quantization
        ? describeQuantization({ scales: [quantization.scale], zeroPoints: [quantization.zeroPoint], axis: 0 })
        : '',
    ]),
  );
  const lacking = unsupportedOps.length > 0 ? [`cannot run; unsupported ops: ${unsupportedOps.join(', ')}`] : [];
  return [
    '',
    title,
    ...[...formatTable(['', 'name', 'dtype', 'shape', ''], 4, rows), ...lacking].map((line) => `  ${line}`),
  ];
}

/** Unlike `loadModel`, it also describes a model that cannot run. */
export async function inspectModelCommand(
  path: string,
  { json, tags }: { json?: boolean; tags?: string },
): Promise<void> {
  const { program, byteLength: bytes } = await readModel('inspect', path, { tags });
  const { graph, signatures, main } = program.build('inspect');
  graph.dispose();
  const described = [...signatures].map(([name, { description }]) => [name, description] as const);
  const all = [main.description, ...described.map(([, signature]) => signature)];
  const unsupportedOps = [...new Set(all.flatMap((signature) => signature.unsupportedOps))].sort();
  const { format, metadata } = program;
  const tensors = program.tensors?.();
  if (json) {
    const { inputs, outputs } = main.description;
    printJson({
      file: withoutSecrets(path),
      format,
      bytes,
      inputs,
      outputs,
      signatures: Object.fromEntries(described),
      unsupportedOps,
      metadata,
      tensors,
    });
    return;
  }
  const title = (name: string, signature: ModelSignature): string =>
    `signature ${name}${signature === main.description ? ' (default)' : ''}`;
  print([
    `${format}, ${formatBytes(bytes)}`,
    ...(described.length > 0
      ? described.flatMap(([name, signature]) => signatureLines(title(name, signature), signature))
      : signatureLines('no signatures, so its placeholders and the nodes that nothing reads', main.description)),
    ...(tensors ? tensorLines(tensors) : []),
    '',
    ...(metadata?.labels ? [`labels: ${metadata.labels.length}`] : []),
    `unsupported ops: ${unsupportedOps.join(', ') || 'none'}`,
  ]);
}
