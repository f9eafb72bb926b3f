// Functions that are one elementwise op. Their everyday calls go straight to it. The general path is a function of its
// own, since a closure anywhere in a function costs every call an allocation.
import { applyElementwise } from '../../dispatch/bind.js';
import { opNamed } from '../../runtime/op-table.js';
import { Tensor } from '../../tensor.js';
import { invoke } from './invoke.js';

function general<Results>(op: string, args: readonly unknown[], caller: string, parameters: string): Results {
  return invoke(caller, parameters, args, () =>
    applyElementwise(opNamed(op), args[0], args[parameters === 'x' ? 0 : 1]),
  );
}

export function unary<Results>(op: string, args: readonly unknown[], caller = op): Results {
  const x = args[0];
  if (args.length === 1 && x instanceof Tensor && caller === op) return applyElementwise(opNamed(op), x, x) as Results;
  return general(op, args, caller, 'x');
}

export function binary<Results>(op: string, args: readonly unknown[], caller = op): Results {
  const x = args[0];
  const y = args[1];
  if (args.length === 2 && x instanceof Tensor && (y instanceof Tensor || typeof y === 'number') && caller === op) {
    return applyElementwise(opNamed(op), x, y) as Results;
  }
  return general(op, args, caller, op === 'atan2' ? 'y x' : 'x y');
}
