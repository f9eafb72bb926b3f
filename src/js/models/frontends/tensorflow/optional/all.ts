// Every optional family at once, for `importGraphDef`, which cannot wait. An application that never calls it has none.
import { addConverters } from '../rules/index.js';
import * as examples from './examples.js';
import * as gradients from './gradients.js';
import * as numbers from './numbers.js';
import * as pictures from './pictures.js';
import * as recurrent from './recurrent.js';
import * as regex from './regex.js';
import * as sparse from './sparse.js';
import * as text from './text.js';
import * as windows from './windows.js';

export function addAllConverters(): void {
  for (const family of [examples, gradients, numbers, pictures, recurrent, regex, sparse, text, windows])
    addConverters(family.converters);
}
