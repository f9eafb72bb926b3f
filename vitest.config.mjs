import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/**/*.test.mjs'],
    testTimeout: 120_000,
    hookTimeout: 300_000,
    // The built package is loaded by Node itself, as a user's import would be.
    server: { deps: { external: [/\/dist\//] } },
  },
});
