// Builds the package into dist/. --skip-types leaves the declarations as they are, for a quicker edit loop.
import { parseArgs } from 'node:util';
import { buildPackage } from './lib/package.mjs';

const { values } = parseArgs({ options: { 'skip-types': { type: 'boolean' } } });
await buildPackage({ types: !values['skip-types'] });
