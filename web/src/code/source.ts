import { javascriptLanguage } from '@codemirror/lang-javascript';
import { type Position, parse } from 'acorn';
import { asProgram } from './protocol.js';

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

/** Throws for code that does not compile, with its line. Engines give none for code that they compile from text. */
export function checkSyntax(code: string): void {
  try {
    parse(asProgram(code), { ecmaVersion: 'latest' });
  } catch (error) {
    const { message, loc } = error as SyntaxError & { loc?: Position };
    if (!loc) throw error;
    const lines = code.trimEnd().split('\n');
    const problem =
      loc.line > lines.length
        ? 'The program ends too soon; a bracket may be missing'
        : message.replace(/ \(\d+:\d+\)$/, '');
    const advice = /[‘’“”]/.test(problem) ? '; use straight quotes' : '';
    throw new Error(`SyntaxError: ${problem}${advice} (line ${Math.min(loc.line, lines.length)})`);
  }
}
