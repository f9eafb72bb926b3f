/** The compiled core, which scripts/lib/package.mjs embeds as text. */
declare module '#wasm-text' {
  const text: string;
  export default text;
}
