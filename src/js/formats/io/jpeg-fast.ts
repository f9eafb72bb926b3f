// By default TensorFlow decodes with libjpeg's fast inverse transform, so that is what models were trained on. It rounds
// each scaled quantization step to a quarter, which in a file of high quality changes a frequency by up to a tenth, and
// a pixel by ten levels. This gives an accurately decoded component the same gains.
import type { JpegComponent } from './jpeg-header.js';
import type { Picture } from './picture.js';

const SIDE = 8;
/** Below this error in every gain, no pixel moves by much more than it is rounded. */
const NEGLIGIBLE = 0.02;

/** The gain of each frequency, by rows. The scale factors are those of Arai, Agui and Nakajima's algorithm. */
function gainsOf(steps: readonly number[]): number[] {
  const factor = (k: number): number => (k === 0 ? 1 : Math.SQRT2 * Math.cos((k * Math.PI) / 16));
  const places = Array.from({ length: SIDE * SIDE }, (_, i) => [Math.floor(i / SIDE), i % SIDE]);
  const zigzag = [...places].sort(([y, x], [v, u]) => y + x - (v + u) || ((y + x) % 2 === 1 ? y - v : x - u));
  return places.map((place) => {
    const scaled = 4 * steps[zigzag.indexOf(place)] * factor(place[0]) * factor(place[1]);
    return Math.round(scaled) / scaled || 1;
  });
}

/** The orthonormal cosine transform, or its inverse, as a matrix by rows. */
const cosines = (isInverse: boolean): Float64Array =>
  new Float64Array(SIDE * SIDE).map((_, i) => {
    const [frequency, at] = isInverse ? [i % SIDE, i >> 3] : [i >> 3, i % SIDE];
    return Math.cos(((2 * at + 1) * frequency * Math.PI) / 16) / (frequency === 0 ? Math.sqrt(SIDE) : 2);
  });

/** Transforms the rows of a block, and writes them as columns; twice makes the transform of both axes. */
function transformRows(matrix: Float64Array, from: Float64Array, to: Float64Array): void {
  for (let i = 0; i < SIDE * SIDE; i++) {
    let sum = 0;
    for (let k = 0; k < SIDE; k++) sum += matrix[(i & ~7) + k] * from[SIDE * (i & 7) + k];
    to[i] = sum;
  }
}

/** Changes one of a picture's three channels in place. Its samples are repeated over their span. */
export function applyFastGains(
  { height, width, data }: Picture,
  channel: number,
  { span, steps }: JpegComponent,
): void {
  const gains = gainsOf(steps);
  if (!span.every(Number.isInteger) || gains.every((gain) => Math.abs(gain - 1) < NEGLIGIBLE)) return;
  const [[down, across], forward, inverse] = [span, cosines(false), cosines(true)];
  const [block, scratch] = [new Float64Array(SIDE * SIDE), new Float64Array(SIDE * SIDE)];
  const rounded = new Uint8ClampedArray(data.buffer, data.byteOffset, data.length);
  for (let top = 0; top < height; top += SIDE * down) {
    for (let left = 0; left < width; left += SIDE * across) {
      // As encoders do, a block that sticks out repeats the edge.
      for (let i = 0; i < block.length; i++) {
        const y = Math.min(top + (i >> 3) * down, height - 1);
        block[i] = data[3 * (y * width + Math.min(left + (i & 7) * across, width - 1)) + channel];
      }
      transformRows(forward, block, scratch);
      transformRows(forward, scratch, block);
      for (let i = 0; i < block.length; i++) block[i] *= gains[i];
      transformRows(inverse, block, scratch);
      transformRows(inverse, scratch, block);
      for (let y = top; y < Math.min(top + SIDE * down, height); y++) {
        const row = SIDE * Math.floor((y - top) / down);
        for (let x = left; x < Math.min(left + SIDE * across, width); x++) {
          rounded[3 * (y * width + x) + channel] = block[row + Math.floor((x - left) / across)];
        }
      }
    }
  }
}
