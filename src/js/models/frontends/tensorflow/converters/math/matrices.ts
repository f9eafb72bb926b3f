import { bind, type Value } from '../../../../../graph/dispatch/bind.js';
import { sizeAlong } from '../../../../../lib/scalars.js';
import type { Converters } from '../converter.js';

export const matricesConverters = (): Converters => ({
  Einsum: (inputs, attrs) => bind('einsum', inputs, { equation: attrs.text('equation') }),
  MatrixBandPart: (inputs) => bind('bandPart', inputs),
  MatrixDiagV3: ([diagonals, k, rows, columns, padding], attrs) =>
    bind('matrixDiag', [diagonals, padding, k, rows, columns], { align: attrs.text('align') }),
  MatrixSetDiagV3: ([x, diagonals, k], attrs) => {
    const [rows, columns] = [-2, -1].map((axis) => sizeAlong(x, axis));
    const spread = (values: Value): Value =>
      bind('matrixDiag', [values, bind('cast', [0], { dtype: values.type }), k, rows, columns], {
        align: attrs.text('align'),
      });
    return bind('where', [spread(bind('onesLike', [diagonals], { dtype: 'bool' })), spread(diagonals), x]);
  },
  MatrixDiagPartV3: ([x, k, padding], attrs) => bind('matrixDiagPart', [x, padding, k], { align: attrs.text('align') }),
});
