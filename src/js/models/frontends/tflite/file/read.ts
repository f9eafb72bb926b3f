// Field numbers are those of TensorFlow Lite's schema.fbs.

import type { Fail } from '../../../../formats/failure.js';
import { CheckedBytes, Table } from '../../../../formats/flatbuffer.js';
import { checkLimit, MOST_NODES } from '../../../../formats/limits.js';
import type { TensorDef } from '../../../../formats/tensor-def.js';
import { BUILTINS } from './builtins.js';
import type { LiteModel, LiteOperator, LiteSignature, LiteSubgraph, LiteTensor } from './definition.js';
import { readTensor } from './tensors.js';

const SCHEMA_VERSION = 3;
const LEFT_OUT = -1;

type Replace = (tensor: LiteTensor, index: number) => LiteTensor;
type OperatorCode = Pick<LiteOperator, 'name' | 'isCustom'>;

export function itemAt<T>(items: readonly T[], index: number, what: string, fail: Fail): T {
  return items[index] ?? fail(`it is damaged: it names ${what} ${index}, but has ${items.length}`);
}

/** Files past 2 GB keep their larger vectors after the FlatBuffer, and give an offset and a size for each. */
function readLargeBytes(file: CheckedBytes, table: Table, field: number, offsetField: number): Uint8Array {
  const offset = table.scalar(offsetField, 'int64');
  return offset > 1 ? file.range(offset, table.scalar(offsetField + 1, 'int64')) : table.bytes(field);
}

function readOperatorCode(code: Table): OperatorCode {
  // The first field has only a byte, so later codes went into a second.
  const number = Math.max(code.scalar(0, 'uint8'), code.scalar(3, 'int32'));
  const builtin = BUILTINS[number] ?? `the builtin op ${number}`;
  return builtin === 'CUSTOM' ? { name: code.text(1), isCustom: true } : { name: builtin, isCustom: false };
}

function readSubgraph(
  file: CheckedBytes,
  subgraph: Table,
  codes: OperatorCode[],
  buffers: Uint8Array[],
  replace: Replace,
): LiteSubgraph {
  const { fail } = file;
  const bufferAt = (index: number): Uint8Array =>
    index === 0 ? new Uint8Array() : itemAt(buffers, index, 'buffer', fail);
  const tensors = subgraph.tables(0).map((tensor, index) => replace(readTensor(tensor, bufferAt, fail), index));
  const tensorAt = (index: number): LiteTensor => itemAt(tensors, index, 'tensor', fail);
  const readOperator = (operator: Table): LiteOperator => ({
    ...itemAt(codes, operator.scalar(0, 'uint32'), 'operator code', fail),
    inputs: operator.scalars(1, 'int32').map((index) => (index === LEFT_OUT ? undefined : tensorAt(index))),
    outputs: operator.scalars(2, 'int32').map(tensorAt),
    options: operator.table(4) ?? operator.table(12),
    customOptions: readLargeBytes(file, operator, 5, 9),
  });
  const operators = subgraph.tables(3);
  checkLimit(operators.length, MOST_NODES, 'operators', fail);
  return {
    tensors,
    inputs: subgraph.scalars(1, 'int32').map(tensorAt),
    outputs: subgraph.scalars(2, 'int32').map(tensorAt),
    operators: operators.map(readOperator),
  };
}

function readSignature(signature: Table, subgraphs: LiteSubgraph[], fail: Fail): LiteSignature {
  const subgraph = itemAt(subgraphs, signature.scalar(4, 'uint32'), 'subgraph', fail);
  const portOf = (port: Table) =>
    [port.text(0), itemAt(subgraph.tensors, port.scalar(1, 'uint32'), 'tensor', fail)] as const;
  const [inputs, outputs] = [0, 1].map((field) => new Map(signature.tables(field).map(portOf)));
  return { subgraph, inputs, outputs };
}

/** Names a tensor by its subgraph and its index there. */
export const placeOf = (subgraph: number, index: number): string => `${subgraph}:${index}`;

/** The values of constants are checked when they are read. Those that are `replaced`, by place, become float32. */
export function readLiteModel(
  bytes: Uint8Array,
  fail: Fail,
  replaced: ReadonlyMap<string, TensorDef> = new Map(),
): LiteModel {
  const file = new CheckedBytes(bytes, fail);
  const model = Table.root(file);
  const version = model.scalar(0, 'uint32');
  if (version !== SCHEMA_VERSION) fail(`its schema is version ${version}, and only ${SCHEMA_VERSION} is read`);
  const codes = model.tables(1).map(readOperatorCode);
  const buffers = model.tables(4).map((buffer) => readLargeBytes(file, buffer, 0, 1));
  const keys = new Map([...replaced].map(([place, def]) => [def, `replaced ${place}`]));
  const replaceIn =
    (subgraph: number): Replace =>
    (tensor, index) => {
      const def = replaced.get(placeOf(subgraph, index));
      if (!def || !tensor.constant) return tensor;
      return {
        ...tensor,
        dtype: def.dtype,
        constant: { ...tensor.constant, key: `${keys.get(def)}`, read: () => def },
      };
    };
  const subgraphs = model.tables(2).map((subgraph, i) => readSubgraph(file, subgraph, codes, buffers, replaceIn(i)));
  if (subgraphs.length === 0) fail('it has no graph');
  return {
    description: model.text(3),
    subgraphs,
    signatures: new Map(model.tables(7).map((each) => [each.text(2), readSignature(each, subgraphs, fail)])),
    metadata: new Map(
      model.tables(6).map((each) => [each.text(0), itemAt(buffers, each.scalar(1, 'uint32'), 'buffer', fail)]),
    ),
  };
}
