import type { Arg } from '../../graph/dispatch/bind.js';
import { bind, type Value } from '../../graph/dispatch/bind.js';
import { settingInput } from '../../graph/dispatch/integers.js';
import type { Alike, Integer, Integers, NameOption, Operand } from '../../graph/operand-types.js';
import * as ops from '../../lib/ops.js';
import { inDType } from '../../lib/scalars.js';
import { gathered } from '../../runtime/signature.js';
import { Typed } from '../../runtime/values/literal.js';
import { compose } from '../calling/invoke.js';
import { integer, operand, reject } from '../calling/operands.js';

/** Options of {@link stridedSlice}. Bit `i` of a mask speaks of entry `i` of `begin`, `end` and `strides`. */
export interface StridedSliceOptions extends NameOption {
  /** 1 for each axis by default. A negative one goes backward. */
  strides?: Integers | null;
  /** Starts from the edge, in place of `begin`. */
  beginMask?: number;
  /** Runs to the edge, in place of `end`. */
  endMask?: number;
  /** Stands for all the axes that are not named. */
  ellipsisMask?: number;
  /** Adds an axis of size 1. */
  newAxisMask?: number;
  /** Takes the one element at `begin`, and drops the axis. */
  shrinkAxisMask?: number;
}

/** The op behind {@link index}, which is easier to read. */
export const stridedSlice: <X extends Operand>(
  x: X,
  begin: Integers,
  end: Integers,
  options?: StridedSliceOptions,
) => Alike<X> = (...args) =>
  compose(
    'stridedSlice',
    'x begin end; strides beginMask endMask ellipsisMask newAxisMask shrinkAxisMask',
    args,
    (x: Arg, begin: unknown, end: unknown, { strides, name: _, ...masks }: StridedSliceOptions) => {
      const first = settingInput('', 'begin', begin);
      const steps = strides === undefined ? ops.onesLike(first) : settingInput('', 'strides', strides);
      return ops.stridedSlice(x, first, settingInput('', 'end', end), steps, masks);
    },
  );

/** One or more of the parts between Python's brackets, as text; or one position; or `null` for a new axis. */
export type IndexPart = string | Integer | null;

/** What one part does: its entries of begin, end and strides, and the masks that it sets. */
type Cut = [begin: number | Value, end: number, stride: number, ...masks: string[]];

const NEW_AXIS: Cut = [0, 0, 1, 'newAxisMask'];
const FURTHEST = 2 ** 31 - 1;
const within32Bits = (position: number): number => Math.min(Math.max(position, -FURTHEST), FURTHEST);

function parseCut(text: string): Cut {
  if (text === '...') return [0, 0, 1, 'ellipsisMask'];
  if (/^(None|((tf|np)\.)?newaxis)$/.test(text)) return NEW_AXIS;
  const bounds = text.split(':').map((bound) => bound.trim().replace(/^None$/, ''));
  if (text === '' || bounds.length > 3 || !bounds.every((bound) => /^([-+]?\d+)?$/.test(bound))) {
    reject('each part', "a whole number, a slice such as '1:-1:2', 'None' or '...'", text);
  }
  const [begin, end, stride] = bounds.map((bound) => within32Bits(Number(bound)));
  if (bounds.length === 1) return [begin, 0, 1, 'shrinkAxisMask'];
  return [begin, end, bounds[2] ? stride : 1, ...['beginMask', 'endMask'].filter((_, i) => bounds[i] === '')];
}

function cutsOf(part: unknown): Cut[] {
  if (part === null) return [NEW_AXIS];
  if (typeof part === 'string')
    return part
      .trim()
      .replace(/,$/, '')
      .split(',')
      .map((text) => parseCut(text.trim()));
  if (typeof part === 'number' || typeof part === 'bigint')
    return [parseCut(String(within32Bits(integer('a position', part))))];
  const position = part instanceof Typed ? operand(part) : undefined;
  if (!position?.type.info.kind.endsWith('int') || position.shape?.length) {
    reject('each part', 'text or one integer; gather takes a list, and booleanMask a mask', part);
  }
  return [[inDType(position, 'int64'), 0, 1, 'shrinkAxisMask']];
}

/** Python's slicing: `index(x, '::-1, None, ..., 1:')` is `x[::-1, None, ..., 1:]`, and `index(x, i, '1:')` is `x[i, 1:]`. */
export const index: <X extends Operand, Parts extends (IndexPart | NameOption)[]>(
  x: X,
  ...parts: Parts
) => Alike<X, Parts[number]> = (...args) =>
  compose('index', 'x parts', gathered(args, 1), (x: Arg, parts: unknown[]) => {
    const cuts = parts.flatMap(cutsOf);
    const masks: Record<string, number> = {};
    cuts.forEach(([, , , ...names], i) => {
      for (const name of names) masks[name] = (masks[name] ?? 0) + 2 ** i;
    });
    const columns = [0, 1, 2].map((column) =>
      settingInput(
        '',
        'the index',
        cuts.map((cut) => cut[column]),
      ),
    );
    return bind('stridedSlice', [x, ...columns], masks);
  });
