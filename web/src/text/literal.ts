import { formatExact } from '../ui/format.js';
import type { Nested } from './list.js';

/** JavaScript source that evaluates to `values`. */
export function toLiteral(values: Nested): string {
  if (Array.isArray(values)) return `[${values.map(toLiteral).join(', ')}]`;
  if (typeof values === 'object') return `{ re: ${toLiteral(values.re)}, im: ${toLiteral(values.im)} }`;
  if (typeof values === 'bigint') return `${values}n`;
  return typeof values === 'number' ? formatExact(values) : String(values);
}
