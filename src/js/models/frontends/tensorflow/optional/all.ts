// Every optional family at once, for `importGraphDef`, which cannot wait. An application that never calls it has none.
import { addConverters } from '../rules/index.js';
import * as regex from './regex.js';
import * as windows from './windows.js';

export function addAllConverters(): void {
  for (const family of [regex, windows]) addConverters(family.converters);
}
