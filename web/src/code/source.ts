import { javascriptLanguage } from '@codemirror/lang-javascript';

/**
 * Turns imports of 'tensorcast' into reads of the worker's global of that name, so that code from the docs runs as it
 * is. Every line stays where it was, which keeps the line numbers in errors right.
 */
export function resolveImports(code: string): string {
  const declarations = javascriptLanguage.parser.parse(code).topNode.getChildren('ImportDeclaration');
  return declarations.reduceRight((result, { from, to }) => {
    const text = code.slice(from, to);
    const [, bindings, module] = /^import\s*(.*?)\s*from\s*['"](.*)['"]/s.exec(text) ?? [];
    const namespace = /^\*\s*as\s+(\S+)$/.exec(bindings ?? '')?.[1];
    if (module !== 'tensorcast' || !(namespace || bindings.startsWith('{'))) {
      const line = code.slice(0, from).split('\n').length;
      throw new Error(`Only 'tensorcast' can be imported here, as in: import * as tf from 'tensorcast' (line ${line})`);
    }
    const pattern =
      namespace ??
      bindings
        .replace(/\/\/.*/g, '')
        .replace(/\s+/g, ' ')
        .replaceAll(' as ', ': ');
    return `${result.slice(0, from)}const ${pattern} = globalThis.tensorcast;${text.replace(/[^\n]/g, '')}${result.slice(to)}`;
  }, code);
}

/** The line of the first thing that does not parse. Engines give none for code that they compile from text. */
export function syntaxErrorLine(code: string): number | undefined {
  const cursor = javascriptLanguage.parser.parse(code).cursor();
  while (cursor.next()) {
    if (cursor.type.isError) return code.slice(0, cursor.from).trimEnd().split('\n').length;
  }
  return undefined;
}
