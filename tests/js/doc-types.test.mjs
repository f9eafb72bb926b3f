// The manual's samples are ordinary code, so strict TypeScript must take them with no casts. The lint checks examples/.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { root } from '../../scripts/lib/shell.mjs';

const read = (path) => readFileSync(join(root, path), 'utf8');
const filesIn = (folder, ending) =>
  readdirSync(join(root, folder)).flatMap((name) => (name.endsWith(ending) ? `${folder}/${name}` : []));

/** A line that is said to throw may be one that the types refuse too. */
const samplesOf = (page) =>
  Array.from(read(page).matchAll(/^```js\n(.*?)^```/gms), ([, code], i) => [
    `${page}-${i + 1}`,
    code.replace(/^.+; \/\/ throws: .+$/gm, ''),
  ]);

test('the samples compile as TypeScript', () => {
  const project = mkdtempSync(join(tmpdir(), 'tensorcast-types-'));
  onTestFinished(() => rmSync(project, { recursive: true }));
  mkdirSync(join(project, 'node_modules'));
  symlinkSync(root, join(project, 'node_modules/tensorcast'));
  symlinkSync(join(root, 'node_modules/@types'), join(project, 'node_modules/@types'));
  const programs = ['README.md', ...filesIn('docs', '.md')].flatMap(samplesOf);
  for (const [name, code] of programs) writeFileSync(join(project, `${name.replace(/\W/g, '-')}.mts`), code);
  // They are JavaScript, so their own functions have no annotations.
  const compilerOptions = { strict: true, noImplicitAny: false, noEmit: true, skipLibCheck: true, types: ['node'] };
  const config = { compilerOptions: { ...compilerOptions, target: 'es2023', module: 'nodenext' } };
  writeFileSync(join(project, 'tsconfig.json'), JSON.stringify(config));
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  const { stdout, status } = spawnSync(process.execPath, [tsc], { cwd: project, encoding: 'utf8' });
  expect({ stdout, status }).toEqual({ stdout: '', status: 0 });
  expect(programs.length).toBeGreaterThan(30);
});
