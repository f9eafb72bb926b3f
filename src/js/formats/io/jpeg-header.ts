// The segments of a JPEG before its first scan.
import { rejectValue } from '../../lib/host-op.js';

export interface JpegComponent {
  /** How many pixels down and across share each of its samples. */
  readonly span: readonly [number, number];
  /** The step of each frequency, in zigzag order. */
  readonly steps: readonly number[];
}

export interface JpegHeader {
  readonly height: number;
  readonly width: number;
  readonly components: readonly JpegComponent[];
  /** Whether three components are red, green and blue, and not YCbCr. */
  readonly isRgb: boolean;
  /** Where Adobe's segment says how colour is stored, if there is one. */
  readonly transformAt: number | undefined;
}

const [ADOBE, TABLES, SCAN] = [0xee, 0xdb, 0xda];
/** Baseline, extended and progressive frames. */
const FRAMES = [0xc0, 0xc1, 0xc2];

export function readJpegHeader(bytes: Uint8Array): JpegHeader {
  const word = (at: number): number => 256 * bytes[at] + bytes[at + 1];
  const tables: number[][] = [];
  let [frame, transformAt]: (number | undefined)[] = [];
  for (let at = 2; bytes[at] === 0xff && bytes[at + 1] !== SCAN; at += bytes[at + 1] === 0xff ? 1 : 2 + word(at + 2)) {
    if (bytes[at + 1] === ADOBE && word(at + 2) >= 14) transformAt = at + 15;
    if (FRAMES.includes(bytes[at + 1])) frame ??= at;
    for (
      let table = at + 4;
      bytes[at + 1] === TABLES && table < at + 2 + word(at + 2);
      table += bytes[table] > 15 ? 129 : 65
    ) {
      tables[bytes[table] & 15] = Array.from({ length: 64 }, (_, i) =>
        bytes[table] > 15 ? word(table + 1 + 2 * i) : bytes[table + 1 + i],
      );
    }
  }
  if (frame === undefined || bytes[frame + 4] !== 8 || ![1, 3, 4].includes(bytes[frame + 9])) {
    return rejectValue('the JPEG is truncated or damaged, or is not a baseline or progressive one of 8 bits');
  }
  const entries = Array.from({ length: bytes[frame + 9] }, (_, i) => bytes.subarray(frame + 10 + 3 * i));
  const rates = entries.map((entry) => [entry[1] & 15, entry[1] >> 4]);
  const [down, across] = [0, 1].map((axis) => Math.max(...rates.map((rate) => rate[axis])));
  return {
    height: word(frame + 5),
    width: word(frame + 7),
    components: rates.map(([v, h], i) => ({ span: [down / v, across / h], steps: tables[entries[i][2]] ?? [] })),
    isRgb:
      transformAt === undefined
        ? String.fromCharCode(...entries.map(([name]) => name)) === 'RGB'
        : bytes[transformAt] === 0,
    transformAt,
  };
}
