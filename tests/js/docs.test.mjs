// Runs the manual's code samples and the examples, as a reader would.
import { execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import * as tf from 'tensorcast';
import { afterAll, describe, expect, test } from 'vitest';
import { root } from '../../scripts/lib/shell.mjs';

const project = mkdtempSync(join(tmpdir(), 'tensorcast-docs-'));
mkdirSync(join(project, 'node_modules'));
symlinkSync(root, join(project, 'node_modules/tensorcast'));
symlinkSync(join(root, 'samples'), join(project, 'samples'));
afterAll(() => rmSync(project, { recursive: true }));

const runNode = (file) => execFileSync(process.execPath, [file], { cwd: project, encoding: 'utf8', stdio: 'pipe' });

function withAssertions(sample) {
  const checked = sample
    .replace(/^(.+); \/\/ => (.+)$/gm, 'assert.deepEqual($1, $2);')
    .replace(/^(.+); \/\/ throws: (.+)$/gm, (_, call, text) => {
      return `assert.throws(() => ${call}, (error) => error.message.includes(${JSON.stringify(text)}));`;
    });
  return `import assert from 'node:assert/strict';\n${checked}`;
}

const pages = ['README.md', ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`)]
  .filter((name) => name.endsWith('.md'))
  .map((name) => [name, readFileSync(join(root, name), 'utf8')]);

const anchorsOf = (text) =>
  [...text.matchAll(/^#+ (.+)$/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

describe.each(pages)('%s', (name, text) => {
  const samples = [...text.matchAll(/^```js\n(.*?)^```/gms)].map(([, code], i) => [i + 1, code]);
  test.each(samples)('sample %i runs and gives what it says', (number, code) => {
    const file = join(project, `${name.replace(/\W/g, '-')}-${number}.mjs`);
    writeFileSync(file, withAssertions(code));
    expect(() => runNode(file)).not.toThrow();
  });

  test('its links lead somewhere', () => {
    const prose = text.replace(/```.*?```|`.*?`/gs, '');
    for (const [link, path, anchor] of prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)) {
      const target = join(root, path ? join(dirname(name), path) : name);
      expect(existsSync(target), link).toBe(true);
      if (anchor) expect(anchorsOf(readFileSync(target, 'utf8')), link).toContain(anchor);
    }
  });
});

test('the examples that editors show run, and give what they say', () => {
  const declarations = readFileSync(join(root, 'dist/index.d.ts'), 'utf8').replace(/^ *\* ?/gm, '');
  const examples = Array.from(declarations.matchAll(/^```js\n(.*?)^```/gms), ([, code]) => code);
  const checked = examples.filter((code) => code.includes('// =>')).map((code) => `{\n${code}}`);
  expect(checked.length).toBeGreaterThan(30);
  writeFileSync(join(project, 'tsdoc.mjs'), withAssertions(`import * as tf from 'tensorcast';\n${checked.join('\n')}`));
  expect(() => runNode('tsdoc.mjs')).not.toThrow();
});

test('a sample that says something false fails', () => {
  writeFileSync(join(project, 'false.mjs'), withAssertions('1 + 1; // => 3'));
  expect(() => runNode('false.mjs')).toThrow('AssertionError');
});

test('the manual names every export, in code and not as an English word', () => {
  const code = pages.flatMap(([, text]) => text.match(/```js\n.*?```|`[^`\n]+`/gs) ?? []);
  // In a sample, only a use through the package counts; in the text, a name that opens a span or follows a dot.
  const mentions = code.flatMap((span) =>
    span.startsWith('```')
      ? (span.match(/\btf(\.\w+)+/g) ?? [])
      : (span.match(/(?<=^`|[ .])[\w.]+(?=[(`]|$)|(?<=\bnew )\w+/g) ?? []),
  );
  const named = new Set(mentions.flatMap((mention) => mention.split('.')));
  const exportsOf = (space) =>
    Object.entries(space).flatMap(([name, value]) => [
      name,
      ...(isNamespace(value) && name !== 'DataType' ? exportsOf(value) : []),
    ]);
  const isNamespace = (value) => typeof value === 'object' && !Array.isArray(value);
  expect([...new Set(exportsOf(tf))].filter((name) => !named.has(name))).toEqual([]);
});

test('every export has TSDoc', () => {
  const report = readFileSync(join(root, 'tests/package/tensorcast.api.md'), 'utf8');
  expect(report.match(/^\/\/ @public \(undocumented\)\n.*/gm) ?? []).toEqual([]);
});

describe('examples', () => {
  const example = (name) => runNode(join(root, 'examples', name));

  test('stochastic rounding has none of the bias that cast has', () => {
    const rows = example('weights-to-int8.mjs').trim().split('\n');
    const magnitudeBias = (label) =>
      Number(
        rows
          .find((row) => row.startsWith(label))
          .split(' ')
          .at(-1),
      );
    expect(magnitudeBias('cast')).toBeLessThan(-0.4);
    expect(Math.abs(magnitudeBias('stochasticCast'))).toBeLessThan(0.02);
  });

  test('the CDF comes as float64, and then as float32', () => {
    expect(example('histogram-cdf.mjs')).toMatch(/0\.047619047619047616.*dtype=float64.*0\.04761905.*dtype=float32/s);
  });

  test('the scalar feed works, and its two mistakes are explained', () => {
    const [, scalar, unknown, empty] = example('scalar-feed.mjs').split('With the shape');
    expect(scalar).toContain('-0.09360325336456299, 0.3575996160507202, -0.44460415840148926');
    expect(unknown).toMatch(/'init'.*\[\]/);
    expect(empty).toMatch(/\[100, 300\].*\[0\].*\[\]/);
  });
});
