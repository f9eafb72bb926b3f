// An op that cannot be run still gets nodes, so that the rest of the graph is built and a feed can stand in for it.
import { DataType } from '../../data-type.js';
import { typeNamed } from '../../dtypes.js';
import { GraphNode } from '../../graph/node.js';
import type { NodeDef } from '../definition.js';
import { dtypeOfEnum } from '../formats/enum.js';
import { parseReference, type Reference } from '../formats/references.js';
import { checkLimit, MOST_OUTPUTS } from '../limits.js';
import type { Edge } from './edge.js';
import type { Scope } from './scope.js';
import type { Step } from './step.js';

function typeAttribute(node: NodeDef, names: readonly string[], position: number): number | undefined {
  for (const name of names) {
    const value = node.attrs.get(name);
    const type = value?.type ?? value?.list?.type?.[position];
    if (type) return type;
  }
  return undefined;
}

/** Each use of an output of `node`, with the dtype that the user expects if it says so. */
function usesOf({ index, func }: Scope, node: NodeDef): { reference: Reference; type: number | undefined }[] {
  const read = [...index.readers(node)].flatMap((reader) =>
    reader.inputs.map((input, i) => ({
      input,
      type: typeAttribute(reader, i ? ['Tin'] : ['Tin', 'SrcT', 'Tparams', 'T'], i),
    })),
  );
  const returned = func?.outputs.map(({ name, type }) => ({ input: func.returns.get(name) ?? '', type })) ?? [];
  return [...returned, ...read]
    .map(({ input, type }) => ({ reference: parseReference(input), type }))
    .filter(({ reference }) => reference.node === node.name && reference.index >= 0);
}

/** The registry is not at hand for such an op, so its outputs and their dtypes are told from their uses. */
export function unsupportedOutputs(step: Step, unsupported: string | undefined): Edge[] {
  const { node, builder, importer } = step;
  const uses = usesOf(step.scope, node);
  const count = uses.reduce((most, { reference }) => Math.max(most, reference.index + 1), 1);
  checkLimit(count, MOST_OUTPUTS, 'outputs of one node', importer.fail);
  importer.countNodes(count);
  const expected = new Map(uses.reverse().flatMap(({ reference, type }) => (type ? [[reference.index, type]] : [])));
  const outputs = Array.from({ length: count }, (_, i): Edge => {
    const own = typeAttribute(node, ['output_types', 'Tout', 'out_type', 'dtype', 'Tdense', 'T'], i);
    const dtype = dtypeOfEnum(expected.get(i) ?? own ?? DataType.DT_FLOAT, importer.fail);
    const type = typeNamed(dtype === 'resource' ? 'variant' : dtype);
    const value = builder.add({ kind: 'unsupported', caller: node.op, type });
    return { value, guards: [value], sources: step.sources, unsupported };
  });
  // It may be what fills a table.
  for (const { value } of importer.cells.phase === 'initializing' ? step.inputs : []) {
    if (!(value instanceof GraphNode) && value?.kind === 'table') value.initial = outputs[0];
  }
  return outputs;
}
