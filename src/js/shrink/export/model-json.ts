// Names the nodes of an export, and spells them as TensorFlow.js's model.json does.
import { type Fail, failIn } from '../../formats/failure.js';
import { bytesJson, dtypeJson, shapeJson } from '../../formats/protobuf/json-spelling.js';
import { elementCount, storedCount, type TensorDef } from '../../formats/tensor-def.js';
import { eagerly } from '../../graph/dispatch/context.js';
import * as ops from '../../lib/ops.js';
import { dtypeInfo } from '../../runtime/dtypes.js';
import type { Tensor } from '../../runtime/tensor.js';
import { plainDef } from '../models/narrow.js';
import { type Attribute, functionsOf, PARAMETER, reachable, type TfFunction, type TfNode, type Wire } from './nodes.js';

/** The version of TensorFlow's graph format whose meanings the nodes have. */
const PRODUCER = 2129;

export interface ExportedModel {
  /** The contents of model.json but for the manifest. */
  readonly json: object;
  /** What the manifest must list, by name. */
  readonly weights: Map<string, TensorDef>;
}

/** A constant in a form that TensorFlow.js reads: whole, and in one of its dtypes. */
function readable(value: Tensor, stored: TensorDef | undefined, fail: Fail): TensorDef {
  const { narrowing } = stored ?? {};
  const isItsOwn = narrowing?.dtype === 'float16' ? !narrowing.groups : narrowing?.scale !== undefined;
  if (stored?.dtype === 'float32' && isItsOwn && storedCount(stored) >= elementCount(stored.shape)) return stored;
  if (!/^u?int$/.test(dtypeInfo(value.dtype).kind)) return plainDef(value);
  return eagerly(() => {
    const held = ops.cast(value, { dtype: 'int32' });
    if (!(ops.reduceAll(ops.equal(ops.cast(held, { dtype: value.dtype }), value)) as Tensor).item())
      fail(`TensorFlow.js lacks ${value.dtype}, and its values do not fit int32`, 'UNSUPPORTED_OP');
    return plainDef(held as Tensor);
  });
}

class Writer {
  readonly weights = new Map<string, TensorDef>();
  readonly functions: object[] = [];
  readonly fillers = new Set<TfNode>();
  readonly #names = new Map<TfNode | TfFunction, string>();
  /** Each name that is taken, and the last number that was put after it. */
  readonly #taken = new Map<string, number>();

  constructor(private readonly fail: Fail) {}

  /** TensorFlow.js keeps nodes in plain objects, and reads a colon as the start of an index. */
  nameOf(item: TfNode | TfFunction): string {
    const known = this.#names.get(item);
    if (known !== undefined) return known;
    const wanted = item.name.replace(/[:#^]/g, '_') || 'node';
    let name = wanted;
    while (this.#taken.has(name) || name in Object.prototype) {
      const count = (this.#taken.get(wanted) ?? 0) + 1;
      this.#taken.set(wanted, count);
      name = `${wanted}_${count}`;
    }
    this.#taken.set(name, 0);
    this.#names.set(item, name);
    return name;
  }

  nodes(roots: readonly TfNode[]): object[] {
    return reachable(roots)
      .filter(({ op }) => op !== PARAMETER)
      .map((node) => this.#node(node));
  }

  #node(node: TfNode): object {
    const { op, inputs, attributes, value } = node;
    const name = this.nameOf(node);
    if (node.filler) this.fillers.add(node.filler);
    for (const func of functionsOf(node)) this.#function(func);
    if (value) {
      if (!this.weights.has(name)) this.weights.set(name, readable(value, node.stored, failIn(this.fail, name)));
      const dtype = dtypeJson(value.dtype);
      return {
        name,
        op,
        attr: { dtype: { type: dtype }, value: { tensor: { dtype, tensorShape: shapeJson(value.shape) } } },
      };
    }
    const input = inputs.map(({ node: source, index }: Wire) => this.nameOf(source) + (index > 0 ? `:${index}` : ''));
    const attr = Object.fromEntries(Object.entries(attributes).map(([key, each]) => [key, this.#attribute(each)]));
    return { name, op, input: input.length > 0 ? input : undefined, attr };
  }

  #function(func: TfFunction): void {
    const argument = (node: TfNode): object => ({ name: this.nameOf(node), type: dtypeJson(node.results[0].dtype) });
    this.functions.push({
      signature: {
        name: this.nameOf(func),
        inputArg: func.parameters.map(argument),
        outputArg: func.returns.map(argument),
      },
      nodeDef: this.nodes(func.returns),
      ret: Object.fromEntries(func.returns.map((node) => [this.nameOf(node), `${this.nameOf(node)}:output:0`])),
    });
  }

  #attribute(value: Attribute): object {
    if (typeof value === 'boolean') return { b: value };
    if (typeof value === 'number') return { i: String(value) };
    if (typeof value === 'string' || value instanceof Uint8Array) return { s: bytesJson(value) };
    if ('length' in value) return { list: { i: value.map(String) } };
    if ('float' in value) return { f: value.float };
    if ('type' in value) return { type: dtypeJson(value.type) };
    if ('shape' in value) return { shape: shapeJson(value.shape) };
    return 'shapes' in value
      ? { list: { shape: value.shapes.map(shapeJson) } }
      : { func: { name: this.nameOf(value) } };
  }
}

export function modelJson(
  inputs: ReadonlyMap<string, TfNode>,
  outputs: ReadonlyMap<string, TfNode>,
  fail: Fail,
): ExportedModel {
  const writer = new Writer(fail);
  const portsJson = (ports: ReadonlyMap<string, TfNode>): object =>
    Object.fromEntries(
      Array.from(ports, ([key, node]) => {
        const [{ dtype, shape }] = node.results;
        return [key, { name: `${writer.nameOf(node)}:0`, dtype: dtypeJson(dtype), tensorShape: shapeJson(shape) }];
      }),
    );
  const signature = { inputs: portsJson(inputs), outputs: portsJson(outputs) };
  const versions = { producer: PRODUCER };
  const node = writer.nodes([...inputs.values(), ...outputs.values()]);
  const json = {
    format: 'graph-model',
    generatedBy: 'TensorFlow',
    convertedBy: 'tensorcast',
    signature,
    modelTopology: { node, library: writer.functions.length > 0 ? { function: writer.functions } : {}, versions },
    modelInitializer: writer.fillers.size > 0 ? { node: writer.nodes([...writer.fillers]), versions } : undefined,
  };
  return { json, weights: writer.weights };
}
