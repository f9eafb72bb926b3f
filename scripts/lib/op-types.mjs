// Writes the core's table of ops as a type, so that a misspelt op or attribute fails the type check.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { root } from './shell.mjs';

/** @type {Record<string, string>} */
const TYPES = {
  flag: 'boolean',
  integer: 'number | bigint',
  number: 'number',
  integers: 'number | ArrayLike<number>',
  numbers: 'number | ArrayLike<number>',
  text: 'string | Uint8Array',
};

/** @param {[string, { type: string, choices: string[] }]} attribute */
function field([name, { type, choices }]) {
  return `${name}?: ${TYPES[type] ?? choices.map((choice) => `'${choice}'`).join(' | ')}`;
}

/** It asks the core that has just been bundled. */
export async function writeOpTypes() {
  const { opNames, opNamed } = await import(pathToFileURL(join(root, 'dist/modules/runtime/core/op-table.js')).href);
  const rows = opNames().map((/** @type {string} */ name) => {
    const { attributes, takesTarget, stateful } = opNamed(name);
    const fields = [...attributes].map(field);
    fields.push(`dtype?: ${takesTarget ? 'Target' : 'undefined'}`, `state?: ${stateful ? 'State' : 'undefined'}`);
    return `  '${name}': { ${fields.join('; ')} };\n`;
  });
  writeFileSync(join(root, 'build/wasm/ops.d.ts'), `export interface OpTable<Target, State> {\n${rows.join('')}}\n`);
}
