// Where Keras 3 keeps each layer's weights: under its attribute, or in a list by its class and order, never by its name.

import { snakeCase } from '../base/config.js';
import type { Layer, Sublayer } from '../base/layer.js';

function storedChildren(layer: Layer): Sublayer[] {
  const children = layer.sublayers().filter(([, child]) => !child.isOperation);
  // Python goes through the attributes alphabetically, and those of a model include the list of all its layers.
  const isSubclassed = layer.isContainer && children.some(([attribute]) => attribute !== 'layers');
  const listed = isSubclassed ? children.map(([, child]): Sublayer => ['layers', child, true]) : [];
  return [...children, ...listed].sort(([a], [b]) => Number(a > b) - Number(a < b));
}

/** The path of each layer, which for the model itself is empty. A shared layer goes by the first. */
export function pathsOf(model: Layer): Map<Layer, string> {
  const paths = new Map<Layer, string>();
  const visit = (layer: Layer, path: string): void => {
    if (paths.has(layer)) return;
    paths.set(layer, path);
    const counts = new Map<string, number>();
    for (const [attribute, child, isListed] of storedChildren(layer)) {
      const stem = `${attribute}/${snakeCase(child.className.replace('GroupQuery', 'GroupedQuery'))}`;
      const count = counts.get(stem) ?? 0;
      counts.set(stem, count + 1);
      visit(child, `${path}${isListed ? stem + (count > 0 ? `_${count}` : '') : attribute}/`);
    }
  };
  visit(model, '');
  return paths;
}
