// A GraphDef in protobuf's JSON spelling, which graph-json.ts reads.

import { bytesJson, dtypeJson, shapeJson, typeJson } from '../../../../formats/protobuf/json-spelling.js';
import type { TensorDef } from '../../../../formats/tensor-def.js';
import type { ArgumentDef, AttrKinds, AttrValue, GraphDef, NodeDef, PortDef, SignatureDef } from '../definition.js';

/** Gives the JSON of a constant's value, having put it in the manifest. */
export type WriteTensor = (tensor: TensorDef, node: string) => object;

const WRITERS: { [Kind in Exclude<keyof AttrKinds, 'tensor'>]: (value: AttrKinds[Kind]) => unknown } = {
  s: bytesJson,
  i: String,
  f: (value) => (Number.isFinite(value) ? value : String(value)),
  b: Boolean,
  type: typeJson,
  shape: shapeJson,
  func: (name) => ({ name }),
};

function kindsJson(fields: object, write: (field: never, writer: (value: never) => unknown) => unknown): object {
  const known = Object.entries(fields).filter(([kind, field]) => Object.hasOwn(WRITERS, kind) && field !== undefined);
  return Object.fromEntries(
    known.map(([kind, field]) => [kind, write(field as never, WRITERS[kind as keyof typeof WRITERS])]),
  );
}

function attrJson(value: AttrValue, node: string, writeTensor: WriteTensor): object {
  if (value.tensor) return writeTensor(value.tensor, node);
  if (value.list) return { list: kindsJson(value.list, (field: never[], writer) => field.map((item) => writer(item))) };
  return kindsJson(value, (field, writer) => writer(field));
}

function nodeJson({ name, op, inputs, attrs }: NodeDef, writeTensor: WriteTensor): object {
  const attr = Object.fromEntries([...attrs].map(([key, value]) => [key, attrJson(value, name, writeTensor)]));
  return { name, op, input: inputs.length > 0 ? inputs : undefined, attr };
}

const argumentJson = ({ name, type }: ArgumentDef): object => ({ name, type: typeJson(type) });

export function graphJson({ nodes, functions, producer }: GraphDef, writeTensor: WriteTensor): object {
  const node = nodes.map((each) => nodeJson(each, writeTensor));
  const library = [...functions.values()].map((read) => {
    const { name, inputs, outputs, nodes: body, returns, controlReturns } = read();
    return {
      signature: { name, inputArg: inputs.map(argumentJson), outputArg: outputs.map(argumentJson) },
      nodeDef: body.map((each) => nodeJson(each, writeTensor)),
      ret: Object.fromEntries(returns),
      controlRet: Object.fromEntries(controlReturns.map((each) => [each, each])),
    };
  });
  return { node, library: library.length > 0 ? { function: library } : {}, versions: { producer } };
}

function portsJson(ports: ReadonlyMap<string, PortDef>): object {
  const portJson = ({ tensor, dtype, shape }: PortDef): object => ({
    name: tensor,
    dtype: dtype && dtypeJson(dtype),
    tensorShape: shapeJson(shape),
  });
  return Object.fromEntries([...ports].map(([key, port]) => [key, portJson(port)]));
}

export function signatureJson({ inputs, outputs }: SignatureDef): object {
  return { inputs: portsJson(inputs), outputs: portsJson(outputs) };
}
