// What the tests of the Model view share.
import { fileURLToPath } from 'node:url';
import { attr, FLOAT, graphDef, node } from '../../models/proto.mjs';
import { text, upload } from '../harness.mjs';

export const inRepository = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));
export const SAMPLE = inRepository('samples/digits-cnn');
export const FILE_LINK = '#v=1&view=model&source=file&format=';
export const STRING = 7;

export const settled = (page) => page.locator('#outputs:not([aria-busy]) > *').first().waitFor();
export const bestScore = (page) => text(page, '.scores .best th');
export const choose = (page, files) =>
  page.setInputFiles(
    '#model-files',
    [...files].map(([name, bytes]) => upload(name, bytes)),
  );
export const feed = (page, name, bytes, type) =>
  page.setInputFiles('.model-input input[type=file]', upload(name, bytes, type));

/** A frozen graph that gives back its input. */
export const echo = (shape, type = FLOAT) =>
  graphDef([
    node('x', 'Placeholder', [], { dtype: attr.type(type), shape: attr.shape(shape) }),
    node('y', 'Identity', ['x'], { T: attr.type(type) }),
  ]);
