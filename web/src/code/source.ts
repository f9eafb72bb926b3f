import { javascriptLanguage } from '@codemirror/lang-javascript';
import { type AwaitExpression, type Node, type Position, parse } from 'acorn';
import { WATCH } from './protocol.js';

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

/** The program's syntax tree. Engines give no line for code that they compile from text, so errors are found here. */
function parseProgram(code: string): Node {
  try {
    return parse(code, { ecmaVersion: 'latest', sourceType: 'module', allowReturnOutsideFunction: true });
  } catch (error) {
    const { message, loc, pos } = error as SyntaxError & { loc?: Position; pos: number };
    if (!loc) throw error;
    const end = code.trimEnd();
    const line = Math.min(loc.line, end.split('\n').length);
    const isStray = message.startsWith('Unexpected token') && /[)\]}]/.test(code[pos] ?? '');
    const problem =
      pos >= end.length
        ? 'The program ends too soon; a bracket may be missing'
        : isStray
          ? `Unexpected ${code[pos]}; it has no opening bracket, or something is missing before it`
          : message.replace(/ \(\d+:\d+\)$/, '');
    throw new Error(`SyntaxError: ${problem}${/[‘’“”]/.test(problem) ? '; use straight quotes' : ''} (line ${line})`);
  }
}

function awaitsIn(node: unknown): AwaitExpression[] {
  if (typeof node !== 'object' || node === null) return [];
  const inner = Object.values(node).flatMap(awaitsIn);
  return (node as Node).type === 'AwaitExpression' ? [node as AwaitExpression, ...inner] : inner;
}

/** Checks the syntax, and hands what each `await` waits for to the worker, which can then tell when all is done. */
export function instrument(code: string): string {
  const insertions = awaitsIn(parseProgram(code)).flatMap(({ start, end }) => [
    { at: start + 'await'.length, text: ` ${WATCH}(` },
    { at: end, text: ')' },
  ]);
  return insertions
    .sort((a, b) => b.at - a.at)
    .reduce((result, { at, text }) => result.slice(0, at) + text + result.slice(at), code);
}
