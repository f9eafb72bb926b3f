import type { Value } from '../../../../../graph/dispatch/bind.js';
import * as ops from '../../../../../lib/ops.js';
import { sizeAlong } from '../../../../../lib/scalars.js';
import type { Converters } from '../converter.js';

export const matricesConverters = (): Converters => ({
  Einsum: (inputs, attrs) => ops.einsum(inputs, { equation: attrs.text('equation') }),
  MatrixBandPart: ([x, below, above]) => ops.bandPart(x, below, above),
  MatrixDiagV3: ([diagonals, k, rows, columns, padding], attrs) =>
    ops.matrixDiag(diagonals, padding, k, rows, columns, { align: attrs.choice('align') }),
  MatrixSetDiagV3: ([x, diagonals, k], attrs) => {
    const [rows, columns] = [-2, -1].map((axis) => sizeAlong(x, axis));
    const spread = (values: Value): Value =>
      ops.matrixDiag(values, ops.cast(0, { dtype: values.type }), k, rows, columns, {
        align: attrs.choice('align'),
      });
    return ops.where(spread(ops.onesLike(diagonals, { dtype: 'bool' })), spread(diagonals), x);
  },
  MatrixDiagPartV3: ([x, k, padding], attrs) => ops.matrixDiagPart(x, padding, k, { align: attrs.choice('align') }),
});
