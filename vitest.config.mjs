import { defineConfig } from 'vitest/config';

// `npm run test:sanitize` points the tests at another build.
const entry = process.env.TENSORCAST_ENTRY;

export default defineConfig({
  resolve: { alias: entry ? [{ find: /^tensorcast$/, replacement: entry }] : [] },
  test: {
    include: ['tests/**/*.test.mjs'],
    testTimeout: 120_000,
    hookTimeout: 300_000,
    // The built package is loaded by Node itself, as a user's import would be.
    server: { deps: { external: [/\/dist\//] } },
  },
});
