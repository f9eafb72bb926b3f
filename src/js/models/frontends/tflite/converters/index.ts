import type { LiteOperator } from '../file/definition.js';
import type { Converter } from '../operation.js';
import { arrayConverters } from './arrays.js';
import { controlConverters } from './control.js';
import { convolutionConverters, transposedWithBias } from './convolutions.js';
import { detect } from './detection.js';
import { elementwiseConverters } from './elementwise.js';
import { imageConverters } from './images.js';
import { productConverters } from './products.js';
import { recurrentConverters } from './recurrent.js';
import { reductionConverters } from './reductions.js';

export type FindConverter = (operator: LiteOperator) => Converter | undefined;

const FLEX = 'Flex';

/** The converters for a model with these operators. TensorFlow's are imported only if it has Flex ops. */
export async function convertersFor(operators: readonly LiteOperator[]): Promise<FindConverter> {
  const families = [
    arrayConverters,
    controlConverters,
    convolutionConverters,
    elementwiseConverters,
    imageConverters,
    productConverters,
    recurrentConverters,
    reductionConverters,
  ];
  const builtins = new Map(families.flatMap((family) => Object.entries(family())));
  const custom = new Map<string, Converter>([
    ['TFLite_Detection_PostProcess', detect],
    ['Convolution2DTransposeBias', transposedWithBias],
  ]);
  const flexOps = operators
    .filter(({ name, isCustom }) => isCustom && name.startsWith(FLEX))
    .map(({ name }) => name.slice(FLEX.length));
  if (flexOps.length > 0) {
    const { flexConverters } = await import('./flex.js');
    for (const [name, convert] of await flexConverters(new Set(flexOps))) custom.set(FLEX + name, convert);
  }
  return ({ name, isCustom }) => (isCustom ? custom : builtins).get(name);
}
