// Builds the package into dist/. For a quicker edit loop, --skip-variants leaves tensorcast/core and tensorcast/threads
// as they are, and --skip-types leaves the declarations too.
import { parseArgs } from 'node:util';
import { buildPackage } from './lib/package.mjs';

const { values } = parseArgs({ options: { 'skip-types': { type: 'boolean' }, 'skip-variants': { type: 'boolean' } } });
await buildPackage({ types: !values['skip-types'], variants: !values['skip-types'] && !values['skip-variants'] });
