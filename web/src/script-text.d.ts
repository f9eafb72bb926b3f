// Provided by the plugin in vite.config.ts.
declare module '*?script-text' {
  const text: string;
  export default text;
}
