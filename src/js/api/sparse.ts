import { bind, type Value } from '../graph/dispatch/bind.js';
import { readInput } from '../graph/dispatch/inputs.js';
import { indicesInput, shapeInput } from '../graph/dispatch/integers.js';
import { SparseNode } from '../graph/node.js';
import type { Given, NameOption, Operand, Result } from '../graph/operand-types.js';
import { checkSparseValue, type SparseValue } from '../graph/sparse-value.js';
import { opNamed } from '../runtime/core/op-table.js';
import { Literal } from '../runtime/values/literal.js';
import { invoke } from './calling/invoke.js';

/** Options of {@link sparseToDense}. */
export interface SparseToDenseOptions<D = Operand> extends NameOption {
  /** 0 by default. */
  defaultValue?: D;
}

/** The dense tensor with `defaultValue`, 0 by default, wherever no value is given. Indices may be in any order. */
export const sparseToDense: <S extends SparseNode | SparseValue<Operand>, D extends Operand = number>(
  sparse: S,
  defaultValue?: D | SparseToDenseOptions<D>,
  options?: NameOption,
) => Result<S['values'] | Given<D>> = (...args) => invoke('sparseToDense', 'sparse; defaultValue;', args, densify);

function densify(sparse: unknown, { defaultValue }: SparseToDenseOptions): Value {
  const op = opNamed('sparseToDense');
  const parts = sparse instanceof SparseNode ? sparse : checkSparseValue(op.caller, sparse);
  const declared = sparse instanceof SparseNode ? sparse.shape : null;
  const inputs = [
    readInput(op.caller, parts.values),
    // A zero of no sort takes the dtype of the values, whatever that is.
    defaultValue === undefined ? new Literal(0, []) : defaultValue,
    indicesInput(op.caller, parts.indices),
    shapeInput(op.caller, parts.denseShape),
  ];
  return bind(op, inputs, { declared: declared?.map((size) => size ?? -1) });
}
