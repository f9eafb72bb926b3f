import { boxesConverters } from './boxes.js';
import type { Converter } from './converter.js';
import { creationConverters } from './creation.js';
import { elementwiseConverters } from './elementwise.js';
import { indexingConverters } from './indexing.js';
import { layersConverters } from './layers.js';
import { matricesConverters } from './matrices.js';
import { movementConverters } from './movement.js';
import { randomConverters } from './random.js';
import { reductionsConverters } from './reductions.js';
import { signalsConverters } from './signals.js';
import { sparseConverters } from './sparse.js';
import { stringsConverters } from './strings.js';

let table: ReadonlyMap<string, Converter> | undefined;

/** Every op that is a plain function of its inputs. Families are functions, so that an import does no work. */
export function converters(): ReadonlyMap<string, Converter> {
  table ??= new Map(
    [
      boxesConverters,
      creationConverters,
      elementwiseConverters,
      indexingConverters,
      layersConverters,
      matricesConverters,
      movementConverters,
      randomConverters,
      reductionsConverters,
      signalsConverters,
      sparseConverters,
      stringsConverters,
    ].flatMap((family) => Object.entries(family())),
  );
  return table;
}
