import type { ByteSource } from './bytes.js';
import { diagnose } from './identify.js';

/** If a file that should be binary is a Git LFS pointer, an error page or other text, says so, to follow "it is". */
export function describeStandIn(source: ByteSource): string | undefined {
  const start = String.fromCharCode(...source.read(0, 64));
  return /^(\xef\xbb\xbf)?[\t-\r -~]{9,}$/.test(start) ? diagnose(source) : undefined;
}
