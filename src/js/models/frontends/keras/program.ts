import type { TensorDef } from '../../../formats/tensor-def.js';
import type { Value } from '../../../graph/dispatch/bind.js';
import { type EagerVariable, type Tracer, tracers } from '../../../graph/eager-variable.js';
import type { GraphNode } from '../../../graph/node.js';
import { placeholder } from '../../../graph/placeholders.js';
import type { Layer } from '../../../keras/base/layer.js';
import { type CallWatcher, Network } from '../../../keras/base/network.js';
import { flatten, type KerasTensor } from '../../../keras/base/symbolic.js';
import { Weight } from '../../../keras/base/weight.js';
import { Recurrent } from '../../../keras/layers/recurrent/rnn.js';
import { pathsOf } from '../../../keras/saving/paths.js';
import { notesOn, Serializer } from '../../../keras/saving/serialize.js';
import type { Assignment } from '../../../keras/saving/weights.js';
import * as ops from '../../../lib/ops.js';
import { inDType } from '../../../lib/scalars.js';
import { quote } from '../../../runtime/errors.js';
import type { ModelMetadata, Program } from '../../program.js';
import { buildProgram, type Port, type ProgramBuilder, type State } from '../../program-builder.js';

interface KerasModel {
  readonly format: string;
  readonly metadata: ModelMetadata;
  readonly model: Network;
  readonly weights: Assignment;
}

/** Gives a layer's weights as constants, and any other variable as state that lasts from run to run. */
class StoredVariables implements Tracer {
  readonly effects: GraphNode[] = [];
  readonly #states = new Map<EagerVariable, State>();

  constructor(
    private readonly program: ProgramBuilder,
    private readonly weights: Assignment,
  ) {}

  read(variable: EagerVariable): GraphNode {
    const stored = this.#states.has(variable) ? undefined : this.weights.get(variable as Weight);
    return stored
      ? (inDType(this.program.constant(stored), variable.dtype) as GraphNode)
      : this.#stateOf(variable).read();
  }

  write(variable: EagerVariable, value: GraphNode): void {
    if (this.weights.has(variable as Weight)) {
      this.program.fail(
        `${quote(variable.name)} changes as the model runs; load it with keras.models.loadModel`,
        'UNSUPPORTED_OP',
      );
    }
    this.effects.push(this.#stateOf(variable).write(value));
  }

  initialize(): never {
    return this.program.fail('a layer must make its variables with addWeight', 'INVALID_GRAPH');
  }

  feed(): never {
    return this.program.fail('a layer cannot run an optimizer', 'INVALID_GRAPH');
  }

  assignments(): number {
    return 0;
  }

  #stateOf(variable: EagerVariable): State {
    const initial = (): Value =>
      variable instanceof Weight ? variable.spec.initial() : ops.identity(variable.current());
    const state = this.#states.get(variable) ?? this.program.state(variable.name, initial() as GraphNode);
    this.#states.set(variable, state);
    return state;
  }
}

/** Names each layer's output in the program, those of nested models too where their names are free. */
function nameLayers(program: ProgramBuilder): CallWatcher {
  const depths = new Map<string, number>();
  let depth = 0;
  return (layer, run) => {
    let results: unknown;
    const own = depth++;
    const leaves = (): GraphNode[] => {
      results = run();
      return flatten(results) as GraphNode[];
    };
    const nodes = layer.isContainer ? leaves() : program.graph.builder.named(layer.name, leaves);
    depth--;
    if (own < (depths.get(layer.name) ?? Infinity)) {
      depths.set(layer.name, own);
      for (const [i, node] of nodes.entries()) program.named.set(i === 0 ? layer.name : `${layer.name}:${i}`, node);
    }
    return results;
  };
}

/** Each goes by its layer's name, with a number if that is taken. */
function portsOf(symbols: readonly KerasTensor[], nodes: readonly GraphNode[]): Port[] {
  const counts = new Map<string, number>();
  return symbols.map(({ source: { layer } }, i) => {
    const count = counts.get(layer.name) ?? 0;
    counts.set(layer.name, count + 1);
    return { name: count === 0 ? layer.name : `${layer.name}:${count}`, node: nodes[i] };
  });
}

function describeModel(program: ProgramBuilder, { model, weights }: KerasModel): void {
  const layers = model.allLayers();
  const networks = layers.filter((layer) => layer instanceof Network);
  const variables = new StoredVariables(program, weights);
  // As in `predict`, a batch of any size will do, unless a layer keeps a state for each sample.
  const isBatchFixed = layers.some((layer) => layer instanceof Recurrent && layer.settings.stateful);
  const inputs = model.inputs.map(({ dtype, shape, source }) =>
    placeholder(dtype, isBatchFixed ? shape : shape.map((size, axis) => (axis === 0 ? null : size)), source.layer.name),
  );
  const watcher = nameLayers(program);
  tracers.set(program.graph, variables);
  try {
    for (const network of networks) network.watcher = watcher;
    const outputs = flatten(model.apply(inputs.length === 1 ? inputs[0] : inputs)) as GraphNode[];
    const inputPorts = portsOf(model.inputs, inputs);
    for (const { name, node } of inputPorts) program.named.set(name, node);
    program.addSignature('serving_default', inputPorts, portsOf(model.outputs, outputs), variables);
  } finally {
    for (const network of networks) network.watcher = undefined;
    tracers.delete(program.graph);
  }
}

export function kerasProgram(keras: KerasModel): Program {
  const { format, metadata, model, weights } = keras;
  return {
    format,
    metadata,
    build: (caller) => buildProgram(caller, (program) => describeModel(program, keras)),
    mapWeights(change) {
      const taken = new Set<string>();
      const changed = Array.from(weights, ([weight, stored]): [Weight, TensorDef] => {
        let { name } = weight;
        for (let count = 1; taken.has(name); count++) name = `${weight.name}_${count}`;
        taken.add(name);
        return [weight, change(stored, name)];
      });
      return kerasProgram({ ...keras, weights: new Map(changed) });
    },
    store(manifest) {
      const namesOf = ({ ownWeights }: Layer): string[] =>
        ownWeights.map((weight) => manifest.share(weight.name, weights.get(weight) as TensorDef));
      const owners = [...pathsOf(model)].filter(([layer]) => layer.ownWeights.length > 0);
      return {
        frontend: 'keras',
        config: new Serializer().layer(model),
        metadata: { labels: metadata.labels, tensorcast: notesOn(model) },
        weights: Object.fromEntries(owners.map(([layer, path]) => [path, namesOf(layer)])),
      };
    },
  };
}
