import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { root } from '../../scripts/lib/shell.mjs';

test('types carry the dtype, and what compiled without that still does', () => {
  const flags = ['--strict', '--noEmit', '--skipLibCheck', '--target', 'es2022', '--module', 'nodenext'];
  const command = ['node_modules/typescript/bin/tsc', ...flags, 'tests/functions/typed.ts'];
  const { stdout, status } = spawnSync(process.execPath, command, { cwd: root, encoding: 'utf8' });
  expect({ stdout, status }).toEqual({ stdout: '', status: 0 });
});
