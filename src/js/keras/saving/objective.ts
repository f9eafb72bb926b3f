// The arguments of `compile`, to and from a file.
import type { Json } from '../../formats/json.js';
import { checkLimit, DEEPEST_NESTING } from '../../formats/limits.js';
import { isRecord } from '../../formats/tensors.js';
import { quote, refuse } from '../../runtime/errors.js';
import { Typed } from '../../runtime/values/literal.js';
import { mapLeaves } from '../../training/nesting.js';
import type { Optimizer } from '../../training/optimizers/optimizer.js';
import { type Classes, Configured, entryNamed } from '../base/config.js';
import {
  type Compiled,
  type CompileOptions,
  lossClasses,
  metricClasses,
  optimizerClasses,
} from '../training/compile.js';
import { MeanMetricWrapper } from '../training/metrics/metric.js';
import * as schedules from '../training/schedules.js';
import type { KerasFiles } from './files.js';
import { type CustomObjects, isStoredObject, plainValue, Reviver, storedForms } from './revive.js';
import { type Serializer, storedObject } from './serialize.js';

type Stored = Record<string, unknown>;

/** What Keras 2 and TensorFlow.js wrote of an optimizer, and that changes no step. */
const WITHOUT_EFFECT = ['name', 'jitCompile', 'isLegacyOptimizer', 'scheduleDecay'];

function readOptimizer(json: Json, reviver: Reviver, notes: Json): Optimizer | string {
  if (typeof json.value === 'string') return json.value;
  const [className, config] = [json.get('class_name').text().replace(/^.*>/s, ''), json.get('config')];
  if (/^LossScaleOptimizer/.test(className)) return readOptimizer(config.get('inner_optimizer'), reviver, notes);
  const Class =
    entryNamed(optimizerClasses(), className) ??
    json.fail(`the optimizer ${quote(className)} is not supported`, 'UNSUPPORTED_OP');
  const { lr, decay, ...options } = reviver.options(config);
  const rate = config.get('learning_rate');
  const { LearningRateSchedule: _base, ...known } = schedules;
  const given = isStoredObject(rate.value)
    ? (reviver.instance<unknown>(rate, known) ??
      json.fail(`it needs the schedule ${quote(rate.get('class_name').text())} in customObjects`, 'UNSUPPORTED_OP'))
    : (options.learningRate ?? lr);
  const learningRate = decay ? new schedules.InverseTimeDecay(given as number, 1, decay as number) : given;
  const set = Object.entries(options).filter(([name, value]) => value !== null && !WITHOUT_EFFECT.includes(name));
  return new (Class as new (options: object) => Optimizer)({
    ...Object.fromEntries(set),
    learningRate,
    rounding: notes.get('rounding').value,
  });
}

/** Losses or metrics, nested in any way. */
function readNested<T>(json: Json, reviver: Reviver, classes: Classes<T>, depth = 0): unknown {
  checkLimit(depth, DEEPEST_NESTING, 'lists inside one another', json.fail);
  const inner = (item: Json): unknown => readNested(item, reviver, classes, depth + 1);
  const className = isRecord(json.value) ? json.get('class_name').value : undefined;
  if (className === '__tuple__') return inner(json.get('config').get('value'));
  if (Array.isArray(json.value)) return json.items().map(inner);
  if (isRecord(json.value) && className === undefined)
    return Object.fromEntries(json.entries().map(([key, item]) => [key, inner(item)]));
  if (!json.isPresent) return null;
  const wrapped =
    /Wrapper$/.test(String(className)) && !reviver.customClass(json) ? json.get('config').get('fn') : undefined;
  if (className === undefined || className === 'function' || wrapped) {
    const name = reviver.nameOf(wrapped ?? json);
    // Keras 2 wrote `'accuracy'` as the function that it stood for, and kept the name.
    const shown = wrapped && json.get('config').get('name').text();
    const custom = reviver.supplied(name);
    if (typeof custom === 'function') storedForms.set(custom, (wrapped ?? json).value);
    return custom ?? (shown && /^acc/.test(shown) ? shown : name);
  }
  const { fn: _fn, dtype: _dtype, ...options } = reviver.options(json.get('config'));
  if (options.reduction === 'auto') delete options.reduction;
  return (
    reviver.instance(json, classes, options) ??
    json.fail(`it needs ${quote(String(className))} in customObjects`, 'UNSUPPORTED_OP')
  );
}

export function readCompileOptions({ training, metadata }: KerasFiles, customObjects: CustomObjects): CompileOptions {
  const reviver = new Reviver(customObjects, false);
  const optimizer = [training.get('optimizer'), training.get('optimizer_config')].find(({ isPresent }) => isPresent);
  return {
    optimizer: optimizer && readOptimizer(optimizer, reviver, metadata.get('tensorcast')),
    loss: readNested(training.get('loss'), reviver, lossClasses()),
    lossWeights: plainValue(training.get('loss_weights').value),
    metrics: readNested(training.get('metrics'), reviver, metricClasses()),
    weightedMetrics: readNested(training.get('weighted_metrics'), reviver, metricClasses()),
  } as CompileOptions;
}

function writeRate({ parts: { rate }, learningRate }: Optimizer, serializer: Serializer): unknown {
  const { source } = rate;
  if (source instanceof schedules.LearningRateSchedule) {
    const { name: _name, ...config } = serializer.options(source.config);
    return storedObject('keras.optimizers.schedules', source.className, config);
  }
  if (typeof source === 'number' || source instanceof Typed) return learningRate;
  const remedy = 'use one of keras.optimizers.schedules, or save with { includeOptimizer: false }';
  return refuse('INVALID_ARGUMENT', 'save', `a learning rate that is a function cannot be saved; ${remedy}`);
}

export function writeCompileOptions({ options, optimizer }: Compiled, serializer: Serializer): Stored {
  const write = (nested: unknown, module: string, classes: Classes<unknown>): unknown =>
    mapLeaves('save', nested ?? null, (item) => {
      if (item instanceof MeanMetricWrapper) return serializer.value(item.fn, item.name);
      if (!(item instanceof Configured)) return serializer.value(item, 'function');
      const isOwn = Object.values<unknown>(classes).includes(item.constructor);
      const config = (item as { getConfig?(): object }).getConfig?.() ?? {};
      return storedObject(
        isOwn ? module : null,
        item.className,
        serializer.options({ ...item.config, ...config, name: item.config.name ?? undefined }),
      );
    });
  const { rounding: _rounding, seed: _seed, learningRate: _rate, ...settings } = optimizer.parts.options;
  const config = { ...serializer.options(settings), learning_rate: writeRate(optimizer, serializer) };
  return {
    optimizer: storedObject('keras.optimizers', optimizer.parts.algorithm.name, config),
    loss: write(options.loss, 'keras.losses', lossClasses()),
    loss_weights: options.lossWeights ?? null,
    metrics: write(options.metrics, 'keras.metrics', metricClasses()),
    weighted_metrics: write(options.weightedMetrics, 'keras.metrics', metricClasses()),
  };
}
