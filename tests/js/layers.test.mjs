import { expect, test } from 'vitest';
import { checkLayers, readImports } from '../../scripts/lib/layers.mjs';
import { root } from '../../scripts/lib/shell.mjs';

const problems = (imports) => checkLayers(new Map(Object.entries(imports)));

test('the rule sees imports of every kind', () => {
  const imports = readImports(`${root}src/js`);
  expect(imports.get('models/frontends/index.ts')).toEqual(
    expect.arrayContaining(['models/frontend.ts', 'models/frontends/tensorflow/index.ts']),
  );
  expect(imports.get('lib/ops.ts')).toContain('lib/ops/arrays.ts');
});

test('the rule finds what it is for', () => {
  expect(problems({ 'api/a.ts': ['lib/b.ts'], 'lib/b.ts': [] })).toEqual([]);
  expect(problems({ 'lib/b.ts': ['api/a.ts'] })).toEqual([expect.stringContaining('a layer above')]);
  expect(problems({ 'lib/a.ts': ['lib/b.ts'], 'lib/b.ts': ['lib/a.ts'] })).toEqual([
    'a cycle: lib/a.ts > lib/b.ts > lib/a.ts',
  ]);
  expect(problems({ 'shrink/a.ts': ['models/frontends/keras/b.ts'] })).toEqual([expect.stringContaining('Program')]);
  const heap = Array.from({ length: 23 }, (_, i) => [`lib/${i}.ts`, []]);
  expect(problems(Object.fromEntries(heap))).toEqual([expect.stringContaining('split it')]);
});
