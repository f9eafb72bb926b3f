// Takes the values out of what a notebook, a console or a chat shows around them.

import { quote } from './scalar.js';

const CALL = /^\s*(?:new )?((?:\w+\.)*(?:\w*array|\w*tensor(?:\dd)?|constant|matrix|variable))\((.*)\)\s*$/is;
/** The last link of a chain such as `np.array([1]).astype(np.int8).T`. */
const METHOD = /(?<=\)|\)\.\w+)\s*\.([a-z_]\w*)(?:\(((?:[^()]|\([^()]*\))*)\))?\s*$/i;
const CAST = /^\s*tf\.cast\((.*),\s*(?:dtype\s*=\s*)?['"]?([\w.]+)['"]?\s*\)\s*$/s;
/** PyTorch's casts. */
const CAST_METHODS = /^(float|double|half|bfloat16|long|int|short|char|byte|bool|cfloat|cdouble)$/;
/** They leave the values, the dtype and the shape as they are. */
const NEUTRAL_METHODS = /^(cpu|cuda|numpy|detach|clone|copy|contiguous|requires_grad_)$/;

export interface Printout {
  /** The values alone. */
  text: string;
  /** The function that wraps them, such as `np.array`. */
  call?: string;
  /** As it is written, such as `torch.long`. */
  dtype?: string;
  shape?: number[];
  /** The dtypes that the values are then cast to, in order. */
  casts?: string[];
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

/** The dtype that a method casts to, if it does. */
function castBy(method: string, args = ''): string | undefined {
  if (CAST_METHODS.test(method)) return `torch.${method}`;
  const isMove = method === 'to' && /^\s*(device\b|['"](cpu|cuda|mps))[^,]*$/.test(args);
  if (isMove || NEUTRAL_METHODS.test(method)) return undefined;
  const [, dtype] = /^(?:.*\bdtype\s*=)?\s*['"]?[<>|]?([\w.]+)['"]?\s*(?:,\s*copy\s*=\s*\w+\s*)?$/.exec(args) ?? [];
  if (dtype && /^(astype|to|type|cast)$/.test(method)) return dtype;
  throw new Error(`${quote(`.${method}`)} computes something, which is not done here. Paste its result instead.`);
}

/** Takes casts and reshapes off the end of an expression, and casts from around it. */
function unchain(expression: string): Pick<Printout, 'text' | 'shape' | 'casts'> {
  const casts: string[] = [];
  let [text, shape]: [string, number[] | undefined] = [expression, undefined];
  for (let link = CAST.exec(text) ?? METHOD.exec(text); link; link = CAST.exec(text) ?? METHOD.exec(text)) {
    const [whole, first, args] = link;
    const isReshape = /^(reshape|view)$/.test(first) && /^[-\d\s,()[\]]*$/.test(args ?? '?');
    const isAround = whole === text;
    if (isReshape) shape ??= shapeIn(args);
    else casts.unshift(...[(isAround ? args : castBy(first, args)) ?? []].flat());
    text = isAround ? first : text.slice(0, link.index);
  }
  return { text, shape, casts };
}

/** A class such as `torch.LongTensor` or `Uint8Array` has one dtype. TensorFlow.js's `tensor` is float32 by default. */
function dtypeOfClass(call: string): string | undefined {
  const [, element] = /^torch\.(?:cuda\.)?(\w*)Tensor$/.exec(call) ?? [];
  if (element !== undefined) return `torch.${element.toLowerCase() || 'float'}`;
  if (/^tf\.tensor(\dd)?$/.test(call)) return 'float32';
  return /^(?:Big)?((?:Int|Uint|Float)\d+)(?:Clamped)?Array$/.exec(call)?.[1].toLowerCase();
}

/** Reads `x = np.array(…)`, `tensor(…)` or `<tf.Tensor: … numpy=…>`, or gives bare values as they are. */
export function unwrap(input: string): Printout {
  const source = withoutSurroundings(input);
  const statement = source.replace(/^\s*(?:(?:const|let|var) )?[a-z_][\w.]*\s*=/i, '').replace(/(?<=[\])]);\s*$/, '');
  const { casts, ...made } = unchain(statement);
  const dtype = /\bdtype\s*=\s*['"]?[<>|]?([\w.]+)/.exec(made.text)?.[1];
  const shape = made.shape ?? shapeIn(/\b(?:shape|size)\s*=\s*[[(]([-\d\s,]*)[\])]/.exec(made.text)?.[1]);
  const text = made.text.replace(/^\s*<tf\.\w+.*?\bnumpy=(.*)>\s*$/s, '$1');
  const [, call, inside] = CALL.exec(text) ?? [];
  if (call === undefined) return { text, dtype, shape, casts };
  if (/^torch\.\w*Tensor$/.test(call) && !/^\s*[[(]/.test(inside)) {
    throw new Error(
      `${call} with sizes makes a tensor whose values are not set. Give it a list, as in ${call}([1, 2]).`,
    );
  }
  const [values] = inside.split(/,\s*(?:\w+\s*=|['"]|(?:np|numpy|jnp|tf|torch)\.|(?:int|float|bool|complex)\s*$)/);
  const positional = /^,\s*['"]?[<>|]?([\w.]+)['"]?\s*(?:,|$)/.exec(inside.slice(values.length))?.[1];
  return { text: values, call, dtype: dtype ?? positional ?? dtypeOfClass(call), shape, casts };
}
