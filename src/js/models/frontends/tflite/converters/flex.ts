// A Flex op is one of TensorFlow's own, and its options hold its name and its NodeDef.
import { Message } from '../../../../formats/protobuf/message.js';
import { Attrs } from '../../tensorflow/converters/converter.js';
import { readNode } from '../../tensorflow/files/graph-proto.js';
import { loadFamiliesOf } from '../../tensorflow/optional/load.js';
import { converterOf, inputCountOf } from '../../tensorflow/rules/index.js';
import { readFlexStrings } from '../file/flexbuffer.js';
import { type Converter, onValues } from '../operation.js';

/** Flex ops came long after the last version of the graph format that changed an op's meaning. */
const PRODUCER = Number.MAX_SAFE_INTEGER;

/** For those of the ops that keep no state. */
export async function flexConverters(names: ReadonlySet<string>): Promise<[name: string, convert: Converter][]> {
  await loadFamiliesOf(names);
  return [...names].flatMap((name) => {
    const convert = converterOf(name);
    if (!convert) return [];
    const flex = onValues(inputCountOf(name), (inputs, op) => {
      const [, definition = op.fail('its NodeDef is missing')] = readFlexStrings(op.operator.customOptions, op.fail);
      const { attrs } = readNode(new Message(definition, op.fail));
      return convert(inputs, new Attrs({ name, op: name, inputs: [], attrs }, PRODUCER));
    });
    return [[name, flex]];
  });
}
