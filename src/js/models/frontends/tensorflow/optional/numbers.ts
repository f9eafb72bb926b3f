// Colour, Fourier transforms of images, linear algebra, quantization by a range, and XLA's slices.

import type { Value } from '../../../../graph/dispatch/bind.js';
import { adjustContrast, adjustHue, adjustSaturation, hsvToRgb, rgbToHsv } from '../../../../lib/color.js';
import { fftN, ifftN, irfftN, rfftN } from '../../../../lib/fourier.js';
import { adjoint, inverse, leastSquares, triangularSolve } from '../../../../lib/matrices.js';
import * as ops from '../../../../lib/ops.js';
import { suppressByOverlaps } from '../../../../lib/overlaps.js';
import {
  dequantizeRange,
  quantizeAndDequantize,
  quantizeRange,
  RANGE_MODES,
  type RangeOptions,
} from '../../../../lib/range-quantization.js';
import { inDType } from '../../../../lib/scalars.js';
import type { Attrs, Converter, Converters } from '../converters/converter.js';

const fourierConverters = (rank: number): Converters => ({
  [`FFT${rank}D`]: ([x]) => fftN(x, rank),
  [`IFFT${rank}D`]: ([x]) => ifftN(x, rank),
  [`RFFT${rank}D`]: ([x, lengths]) => rfftN(x, rank, lengths, false),
  [`IRFFT${rank}D`]: ([x, lengths]) => irfftN(x, rank, lengths, false),
});

const asAsked = (matrix: Value, attrs: Attrs): Value => (attrs.bool('adjoint') ? adjoint(matrix) : matrix);

const rangeOptions = (attrs: Attrs): RangeOptions => ({
  mode: attrs.oneOf('mode', RANGE_MODES),
  narrowRange: attrs.bool('narrow_range'),
  axis: attrs.int('axis'),
});

const roundTrip: Converter = ([x, min, max, bits], attrs) =>
  quantizeAndDequantize(
    x,
    bits ?? ops.identity(attrs.int('num_bits')),
    attrs.bool('range_given') ? [min, max] : undefined,
    {
      isSigned: attrs.bool('signed_input'),
      narrowRange: attrs.bool('narrow_range'),
      roundsToEven: !attrs.has('round_mode') || attrs.text('round_mode') === 'HALF_TO_EVEN',
      axis: attrs.int('axis'),
    },
  );

/** XLA moves a block that would stick out back inside. Gives what lies before it and after it along each axis. */
function marginsOf(x: Value, starts: Value, sizes: Value): Value[] {
  const room = ops.subtract(ops.shape(x, { dtype: 'int64' }), inDType(sizes, 'int64'));
  const before = ops.minimum(ops.maximum(inDType(starts, 'int64'), 0), room);
  return [before, ops.subtract(room, before)];
}

const updateSlice: Converter = ([x, update, starts]) => {
  const paddings = ops.stack(marginsOf(x, starts, ops.shape(update)), { axis: 1 });
  const spread = (block: Value): Value => ops.pad(block, ops.zeros(new Int32Array(), { dtype: block.type }), paddings);
  const updated = ops.where(spread(ops.ones(ops.shape(update), { dtype: 'bool' })), spread(update), x);
  return ops.reshape(updated, ops.shape(x));
};

export const converters = (): Converters => ({
  ...fourierConverters(2),
  ...fourierConverters(3),
  RGBToHSV: ([x]) => rgbToHsv(x),
  HSVToRGB: ([x]) => hsvToRgb(x),
  AdjustHue: ([x, delta]) => adjustHue(x, delta),
  AdjustSaturation: ([x, factor]) => adjustSaturation(x, factor),
  AdjustContrastv2: ([x, factor]) => adjustContrast(x, factor),
  MatrixInverse: ([matrix], attrs) => inverse(asAsked(matrix, attrs)),
  MatrixSolve: ([matrix, sides], attrs) => ops.matrixSolve(asAsked(matrix, attrs), sides),
  MatrixTriangularSolve: ([matrix, sides], attrs) =>
    triangularSolve(matrix, sides, attrs.bool('lower'), attrs.bool('adjoint')),
  MatrixSolveLs: ([matrix, sides, regularizer], attrs) =>
    attrs.bool('fast') ? leastSquares(matrix, sides, regularizer) : attrs.fail('with fast=False', 'UNSUPPORTED_OP'),
  Cholesky: ([matrix]) => ops.cholesky(matrix),
  MatrixDeterminant: ([matrix]) => ops.matrixDeterminant(matrix)[0],
  LogMatrixDeterminant: ([matrix]) => ops.matrixDeterminant(matrix).slice(1),
  Dequantize: ([codes, min, max], attrs) =>
    inDType(dequantizeRange(codes, min, max, rangeOptions(attrs)), attrs.dtype('dtype')),
  QuantizeV2: ([x, min, max], attrs) =>
    quantizeRange(x, min, max, {
      ...rangeOptions(attrs),
      dtype: attrs.dtype('T'),
      roundsToEven: attrs.text('round_mode') === 'HALF_TO_EVEN',
      leastRange: attrs.float('ensure_minimum_range'),
    }),
  QuantizeAndDequantizeV2: roundTrip,
  QuantizeAndDequantizeV3: roundTrip,
  QuantizeAndDequantizeV4: roundTrip,
  XlaDynamicUpdateSlice: updateSlice,
  XlaDynamicSlice: ([x, starts, sizes]) => ops.slice(x, inDType(marginsOf(x, starts, sizes)[0], sizes.dtype), sizes),
  NonMaxSuppressionWithOverlaps: ([overlaps, scores, ...settings]) => suppressByOverlaps(overlaps, scores, ...settings),
});
