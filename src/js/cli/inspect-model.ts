import { withoutSecrets } from '../formats/sources/address.js';
import type { ModelSignature } from '../models/program.js';
import { readModel } from '../models/read-model.js';
import { formatShape } from '../runtime/errors.js';
import { formatBytes, formatTable, print, printJson } from './reports/terminal.js';

function signatureLines(title: string, { inputs, outputs, unsupportedOps }: ModelSignature): string[] {
  const rows = Object.entries({ input: inputs, output: outputs }).flatMap(([side, ports]) =>
    ports.map(({ name, dtype, shape }) => [side, name, dtype, formatShape(shape)]),
  );
  const lacking = unsupportedOps.length > 0 ? [`cannot run; unsupported ops: ${unsupportedOps.join(', ')}`] : [];
  return [
    '',
    title,
    ...[...formatTable(['', 'name', 'dtype', 'shape'], 3, rows), ...lacking].map((line) => `  ${line}`),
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
  const { format } = program;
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
    '',
    `unsupported ops: ${unsupportedOps.join(', ') || 'none'}`,
  ]);
}
