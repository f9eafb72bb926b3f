// Functions that are one elementwise op. Their everyday calls go straight to it.
import { applyElementwise } from '../../dispatch/bind.js';
import { opNamed } from '../../runtime/op-table.js';
import { Tensor } from '../../tensor.js';
import { invoke } from './invoke.js';

export function unary<Results>(op: string, args: readonly unknown[], caller = op): Results {
  const x = args[0];
  if (args.length === 1 && x instanceof Tensor && caller === op) return applyElementwise(opNamed(op), x, x) as Results;
  return invoke(caller, 'x', args, () => applyElementwise(opNamed(op), x, x));
}

export function binary<Results>(op: string, args: readonly unknown[], caller = op): Results {
  const x = args[0];
  const y = args[1];
  if (args.length === 2 && x instanceof Tensor && (y instanceof Tensor || typeof y === 'number') && caller === op) {
    return applyElementwise(opNamed(op), x, y) as Results;
  }
  return invoke(caller, op === 'atan2' ? 'y x' : 'x y', args, () => applyElementwise(opNamed(op), x, y));
}
