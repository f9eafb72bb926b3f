// Holds src/js to its layers: no import points up, none closes a cycle, and no folder grows into a heap.
// Imports of types count too, since a reader has to follow them.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import ts from 'typescript';

/** From the bottom up. Files at the top of src/js, and entries/, may import any of them. */
export const LAYERS = [
  'runtime',
  'graph',
  'lib',
  'api',
  'formats',
  'training',
  'keras',
  'models',
  'worker',
  'shrink',
  'cli',
];
const MOST_FILES = 22;
const FRONTEND = /^models\/frontends\/[^/]+\//;

/** @param {string} file */
function layerOf(file) {
  const index = LAYERS.indexOf(file.split('/')[0]);
  return index < 0 ? LAYERS.length : index;
}

/** The relative imports of each TypeScript file in a folder. @param {string} folder @returns {Map<string, string[]>} */
export function readImports(folder) {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'));
  return new Map(
    files.map((file) => {
      const { importedFiles } = ts.preProcessFile(readFileSync(join(folder, file), 'utf8'));
      const paths = importedFiles.map(({ fileName }) => fileName).filter((path) => path.startsWith('.'));
      return [file, [...new Set(paths)].map((path) => posix.join(dirname(file), path).replace(/\.js$/, '.ts'))];
    }),
  );
}

/** @param {Map<string, string[]>} imports @returns {string[]} */
function cyclesIn(imports) {
  /** @type {string[]} */
  const cycles = [];
  const done = new Set();
  /** @param {string} file @param {string[]} path */
  const visit = (file, path) => {
    if (path.includes(file)) cycles.push(`a cycle: ${[...path.slice(path.indexOf(file)), file].join(' > ')}`);
    if (path.includes(file) || done.has(file)) return;
    for (const next of imports.get(file) ?? []) visit(next, [...path, file]);
    done.add(file);
  };
  for (const file of imports.keys()) visit(file, []);
  return cycles;
}

/** @param {string} file @param {string} target @returns {string[]} */
function problemsOf(file, target) {
  if (layerOf(target) > layerOf(file)) return [`${file} imports ${target}, which is in a layer above it`];
  const knowsNoFormat = /^(models\/[^/]+$|shrink\/|cli\/)/.test(file) && file !== 'models/index.ts';
  return knowsNoFormat && FRONTEND.test(target) ? [`${file} imports ${target}; it may know only Program`] : [];
}

/** @param {Map<string, string[]>} imports @returns {string[]} what breaks the rules */
export function checkLayers(imports) {
  const folders = [...imports.keys()].map(dirname);
  const heaps = [...new Set(folders)].filter((folder) => folders.filter((each) => each === folder).length > MOST_FILES);
  return [
    ...[...imports].flatMap(([file, targets]) => targets.flatMap((target) => problemsOf(file, target))),
    ...cyclesIn(imports),
    ...heaps.map((folder) => `${folder} has more than ${MOST_FILES} files; split it by subject`),
  ];
}
