// Brings the configs of Keras 2, of TensorFlow.js and of any Keras 3 to the options that the layers take.
import { isRecord } from '../../formats/tensors.js';
import { camelCase } from '../base/config.js';

type Config = Record<string, unknown>;

/** Fields that change no result: hints about speed, shapes that building finds again, and settings of `adapt`. */
const WITHOUT_EFFECT = new Set([
  ...['batch_input_shape', 'input_shape', 'input_dtype', 'input_length', 'query_shape', 'key_shape', 'value_shape'],
  ...['implementation', 'use_cudnn', 'fused', 'synchronized', 'flash_attention', 'autocast', 'renorm_momentum'],
  ...['has_input_vocabulary', 'vocabulary_dtype', 'optional'],
]);

/** Fields that some releases write for every layer of a family, and the value at which each does nothing. */
const NEUTRAL: Readonly<Config> = { encoding: 'utf-8', oov_method: 'floormod' };

/** What a class inherited in some release, and never used. */
const UNUSED: readonly (readonly [RegExp, RegExp])[] = [
  [/^(Depthwise|Separable)Conv/, /^(kernel_(initializer|regularizer|constraint)|groups)$/],
  [/^DepthwiseConv/, /^filters$/],
  [/^Conv\dDTranspose$/, /^groups$/],
  [/^(LSTM|GRU|SimpleRNN)$/, /^input_dim$/],
  [/^Discretization$/, /^(num_bins|epsilon)$/],
  [/^(Cropping|UpSampling)1D$/, /^data_format$/],
  [/^(Conv\dD|Dense)/, /^(rank|input_dim)$/],
];

const isFloatPolicy = (dtype: unknown): boolean => typeof dtype !== 'string' || /float/.test(dtype);

/** The name of a policy, which may be stored as an object. */
export function policyOf(dtype: unknown): unknown {
  const name = isRecord(dtype) && isRecord(dtype.config) ? dtype.config.name : dtype;
  // Old layers stored their input's dtype here, and lookups store that of their indices.
  return isFloatPolicy(name) ? name : undefined;
}

export function upgradeConfig(className: string, stored: Config, isKeras2: boolean): Config {
  const isUnused = (name: string): boolean =>
    UNUSED.some(([classes, names]) => classes.test(className) && names.test(name));
  const config = Object.fromEntries(
    Object.entries(stored).filter(
      ([name, value]) => !WITHOUT_EFFECT.has(name) && NEUTRAL[name] !== value && !isUnused(name),
    ),
  );
  const rename = (from: string, to: string): void => {
    if (from in config) config[to] = config[from];
    delete config[from];
  };
  // TensorFlow.js repeats the cell's options in its layer's.
  const ofCell = className === 'RNN' && isRecord(config.cell) && isRecord(config.cell.config) ? config.cell.config : {};
  for (const name of Object.keys(ofCell)) if (!['name', 'trainable', 'dtype'].includes(name)) delete config[name];
  if (className === 'LeakyReLU') rename('alpha', 'negative_slope');
  if (className === 'BatchNormalization' && Array.isArray(config.axis) && config.axis.length === 1)
    [config.axis] = config.axis;
  if (className === 'RandomContrast' && isKeras2 && typeof config.factor === 'number')
    config.factor = [config.factor, config.factor];
  if (/^GRU(Cell)?$/.test(className)) config.reset_after ??= false;
  return config;
}

/** TensorFlow's functions whose operator is not simply their last name in upper camel case. */
const OPERATORS: Readonly<Record<string, string>> = {
  getitem: 'GetItem',
  truediv: 'TrueDivide',
  pow: 'Power',
  floordiv: 'FloorDivide',
  floormod: 'Mod',
  eq: 'Equal',
  ne: 'NotEqual',
  concat: 'Concatenate',
  clip_by_value: 'Clip',
  swish: 'Silu',
  identity: 'Copy',
  convert_to_tensor: 'Copy',
  reverse: 'Flip',
  l2_normalize: 'Normalize',
  reduce_variance: 'Var',
  is_nan: 'Isnan',
};

/** The class in keras.ops of what Keras 2 stored as a `TFOpLambda` or a `SlicingOpLambda`. */
export function operatorOfFunction(path: string): string {
  const name = path.slice(path.lastIndexOf('.') + 1);
  // TensorFlow 1's resize has other pixel centers.
  if (path.startsWith('compat.v1.image.')) return path;
  return Object.hasOwn(OPERATORS, name)
    ? OPERATORS[name]
    : camelCase(name.replace(/^reduce_/, '')).replace(/^./, (first) => first.toUpperCase());
}

/** TensorFlow's names for the settings of its functions. */
const SETTINGS: Readonly<Record<string, string>> = {
  perm: 'axes',
  clip_value_min: 'x_min',
  clip_value_max: 'x_max',
  multiples: 'repeats',
  alpha: 'negative_slope',
  method: 'interpolation',
};
/** Where TensorFlow's defaults are not those of keras.ops. */
const DEFAULTS: Readonly<Record<string, Config>> = {
  Gelu: { approximate: false },
  Argmax: { axis: 0, output_type: 'int64' },
  Argmin: { axis: 0, output_type: 'int64' },
  Normalize: { epsilon: 1e-12 },
};

/** TensorFlow's slice, in the form that Keras 3 stores. */
const asSlice = (part: unknown): unknown =>
  isRecord(part) && 'start' in part ? { class_name: '__slice__', config: part } : part;

/** Splits a call of one of TensorFlow's functions into the positional arguments and the settings of its operator. */
export function upgradeCall(className: string, first: unknown, named: Config): [unknown[], Config] {
  const { x, y, b, slice_spec: slices, name: _name, ...rest } = named;
  const others = slices === undefined ? [x, y, b].filter((arg) => arg !== undefined) : [[slices].flat().map(asSlice)];
  const settingName = (name: string, value: unknown): string => {
    if (name === 'num_or_size_splits') return Array.isArray(value) ? 'sizes' : 'indices_or_sections';
    return name === 'shape' && className === 'Reshape'
      ? 'newshape'
      : Object.hasOwn(SETTINGS, name)
        ? SETTINGS[name]
        : name;
  };
  const given = Object.entries(rest).filter(([, value]) => value !== null);
  const settings = {
    ...DEFAULTS[className],
    ...Object.fromEntries(given.map(([name, value]) => [settingName(name, value), value])),
  };
  // TensorFlow bounds the square of the length.
  if (className === 'Normalize') settings.epsilon = Math.sqrt(Number(settings.epsilon));
  return [[first, ...others], settings];
}
