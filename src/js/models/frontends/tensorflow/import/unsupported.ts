// An op that cannot be run still gets nodes, so that the rest of the graph is built and a feed can stand in for it.

import { checkLimit, MOST_OUTPUTS } from '../../../../formats/limits.js';
import { dtypeOfEnum } from '../../../../formats/protobuf/enum.js';
import { GraphNode } from '../../../../graph/node.js';
import { DataType, type DType } from '../../../../runtime/data-type.js';
import { typeNamed } from '../../../../runtime/dtypes.js';
import type { ErrorCode } from '../../../../runtime/errors.js';
import type { NodeDef } from '../definition.js';
import { outputIndex, parseReference } from '../files/references.js';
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
function usesOf({ index, func, importer }: Scope, node: NodeDef): { position: number; type: number | undefined }[] {
  const read = [...index.readers(node)].flatMap((reader) =>
    reader.inputs.map((input, i) => ({
      input,
      type: typeAttribute(reader, i ? ['Tin'] : ['Tin', 'SrcT', 'Tparams', 'T'], i),
    })),
  );
  const returned = func?.outputs.map(({ name, type }) => ({ input: func.returns.get(name) ?? '', type })) ?? [];
  importer.countNodes((read.length + returned.length) / 64);
  return [...returned, ...read].flatMap(({ input, type }) => {
    const reference = parseReference(input);
    return reference.node === node.name ? [{ position: outputIndex(node, reference), type }] : [];
  });
}

/** A node that can be fed, and that refuses a run otherwise. */
export function standIn(step: Step, dtype: DType, unsupported?: string): Edge {
  const type = typeNamed(dtype === 'resource' ? 'variant' : dtype);
  // The core keeps this name for its refusal, while the graph lists the node under its own.
  const name = `${step.name} (${step.node.op})`;
  const value = step.builder.add({ kind: 'unsupported', caller: step.node.op, type, name });
  const edge = { value, guards: [value], sources: step.sources, isStandIn: true, unsupported };
  step.importer.standIns.push(edge);
  return edge;
}

/** The registry is not at hand for such an op, so its outputs and their dtypes are told from their uses. */
export function unsupportedOutputs(step: Step, unsupported: string | undefined): Edge[] {
  const { node, importer } = step;
  const uses = usesOf(step.scope, node);
  const count = uses.reduce((most, { position }) => Math.max(most, position + 1), 1);
  checkLimit(count, MOST_OUTPUTS, 'outputs of one node', importer.fail);
  importer.countNodes(count);
  const expected = new Map(uses.reverse().flatMap(({ position, type }) => (type ? [[position, type]] : [])));
  const outputs = Array.from({ length: count }, (_, i) => {
    const own = typeAttribute(node, ['output_types', 'Tout', 'out_type', 'dtype', 'Tdense', 'T'], i);
    return standIn(step, dtypeOfEnum(expected.get(i) ?? own ?? DataType.DT_FLOAT, importer.fail), unsupported);
  });
  step.effects.length = 0;
  // It may be what fills a table.
  for (const { value } of importer.cells.phase === 'initializing' ? step.inputs : []) {
    if (!(value instanceof GraphNode) && value?.kind === 'table') value.initial = outputs[0];
  }
  return outputs;
}

/**
 * Whether a step may have failed only because a stand-in's dtype was guessed wrong: one before it, or one that was made
 * inside it, after the first `standInsBefore`. Those inside become its sources.
 */
export function mayFailForStandIn({ importer, sources }: Step, code: ErrorCode, standInsBefore: number): boolean {
  if (!/^INVALID|^UNSUPPORTED/.test(code) || importer.standIns.length === 0) return false;
  for (const inner of importer.standIns.slice(standInsBefore)) sources.push(inner);
  const reached = new Set(sources);
  let found = false;
  for (const edge of reached) {
    found = edge.isStandIn === true;
    if (found) break;
    for (const source of edge.sources) reached.add(source);
  }
  // Many long searches must not add up to a hang.
  importer.countNodes(reached.size / 64);
  return found;
}
