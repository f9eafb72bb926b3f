import { bind } from '../../dispatch/bind.js';
import type { Converters } from './converter.js';

export const matricesConverters = (): Converters => ({
  Einsum: (inputs, attrs) => bind('einsum', inputs, { equation: attrs.text('equation') }),
  MatrixBandPart: (inputs) => bind('bandPart', inputs),
  MatrixDiagV3: ([diagonals, k, rows, columns, padding], attrs) =>
    bind('matrixDiag', [diagonals, padding, k, rows, columns], { align: attrs.text('align') }),
  MatrixDiagPartV3: ([x, k, padding], attrs) => bind('matrixDiagPart', [x, padding, k], { align: attrs.text('align') }),
});
