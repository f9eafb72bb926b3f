// Written by scripts/lib/bundle.mjs.
declare module '#worker-code' {
  export const bootstrap: string;
  /** For each chunk, those that it requires at once, and its code. */
  export const chunks: Record<string, [requires: string[], load: () => Promise<{ default: string }>]>;
}
