// The list of supported ops, which ends docs/models.md.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../lib/shell.mjs';

export const PAGE = join(root, 'docs/models.md');
const MARK = '<!-- Written by: node scripts/models.mjs docs -->\n';

/** The page with its list made from `ops`. @param {string} page @param {string[]} ops */
export function withOpList(page, ops) {
  const wrapped = ops.join(', ').replace(/(.{1,119})(?: |$)/g, '$1\n');
  return `${page.slice(0, page.indexOf(MARK))}${MARK}\n\`\`\`text\n${wrapped}\`\`\`\n`;
}

export async function writeOpList() {
  const { supportedOps } = await import('tensorcast');
  writeFileSync(PAGE, withOpList(readFileSync(PAGE, 'utf8'), supportedOps()));
}
