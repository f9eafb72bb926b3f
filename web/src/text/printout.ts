// Takes the values out of what a notebook, a console or a chat shows around them.

const CALL = /^\s*((?:\w+\.)*(?:array|asarray|tensor|constant|matrix|variable))\((.*)\)\s*$/is;

export interface Printout {
  /** The values alone. */
  text: string;
  /** The function that wraps them, such as `np.array`. */
  call?: string;
  /** As it is written, such as `torch.long`. */
  dtype?: string;
  shape?: number[];
}

/** Drops fences, prompts and labels. Of a transcript, the output is kept and the typed line is not. */
function withoutSurroundings(source: string): string {
  const fenced = /(?:```|~~~)(?:[\w+-]*[ \t]*\r?\n)?(.*?)(?:```|~~~|$)/s.exec(source)?.[1];
  const text = (fenced ?? source).replace(/^\s*`(.*)`\s*$/s, '$1');
  const prompt = /^[ \t]*(?:>>>|In ?\[\d*\]:)/;
  const output = text.replace(new RegExp(`${prompt.source}.*\\n`, 'gm'), '');
  return (output.trim() ? output : text)
    .replace(prompt, '')
    .replace(/^\s*(?:Out ?)?\[\d+\]:/, '')
    .replace(/^\s*(?:[a-z_][\w. ]*:(?=\s)|Tensor(?=[ \t]*\r?\n))/i, '');
}

function shapeIn(sizes: string | undefined): number[] | undefined {
  return sizes === undefined ? undefined : (sizes.match(/-?\d+/g) ?? []).map(Number);
}

/** Reads `x = np.array(…)`, `tensor(…)` or `<tf.Tensor: … numpy=…>`, or gives bare values as they are. */
export function unwrap(input: string): Printout {
  const source = withoutSurroundings(input);
  const dtype = /\bdtype\s*=\s*['"]?[<>|]?([\w.]+)/.exec(source)?.[1];
  const statement = source.replace(/^\s*(?:(?:const|let|var) )?[a-z_][\w.]*\s*=/i, '').replace(/(?<=[\])]);\s*$/, '');
  const reshape = /(?<=\))\.(?:reshape|view)\(([-\d\s,()[\]]*)\)\s*$/.exec(statement);
  const shape = shapeIn(reshape?.[1] ?? /\b(?:shape|size)\s*=\s*[[(]([-\d\s,]*)[\])]/.exec(source)?.[1]);
  const text = statement.slice(0, reshape?.index).replace(/^\s*<tf\.\w+.*?\bnumpy=(.*)>\s*$/s, '$1');
  const [, call, inside] = CALL.exec(text) ?? [];
  if (call === undefined) return { text, dtype, shape };
  const [values] = inside.split(/,\s*(?:\w+\s*=|['"]|(?:np|numpy|jnp|tf|torch)\.|(?:int|float|bool|complex)\s*$)/);
  const positional = /^,\s*['"]?[<>|]?([\w.]+)['"]?\s*(?:,|$)/.exec(inside.slice(values.length))?.[1];
  return { text: values, call, dtype: dtype ?? positional, shape };
}
