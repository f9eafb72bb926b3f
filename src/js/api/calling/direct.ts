// Makes the functions that are one elementwise op, whose everyday calls go straight to it. Mark each use as pure, so
// that a bundler can drop a function that nothing calls.

import { applyElementwise } from '../../graph/dispatch/bind.js';
import type { OpName } from '../../runtime/core/op-table.js';
import { type Op, opNamed } from '../../runtime/core/op-table.js';
import { Tensor } from '../../runtime/tensor.js';
import { invoke } from './invoke.js';
import { isNarrow } from './wrapping.js';

/** It fits any signature, which the export declares. */
type Untyped = (...args: unknown[]) => never;

// Apart from its callers, since a closure anywhere in a function costs every call an allocation.
function general(op: Op, parameters: string, args: readonly unknown[]): never {
  return invoke(op.caller, parameters, args, (x: unknown, y: unknown) =>
    applyElementwise(op, x, op.operands === 1 ? x : y),
  );
}

export function unary(name: OpName, caller?: string): Untyped {
  let op: Op | undefined;
  return (...args) => {
    op ??= opNamed(name, caller);
    const x = args[0];
    return args.length === 1 && x instanceof Tensor ? (applyElementwise(op, x, x) as never) : general(op, 'x', args);
  };
}

export function binary(name: OpName, caller?: string, parameters = 'x y'): Untyped {
  let op: Op | undefined;
  return (...args) => {
    op ??= opNamed(name, caller);
    const x = args[0];
    const y = args[1];
    const isEveryday =
      args.length === 2 && x instanceof Tensor && (y instanceof Tensor || (typeof y === 'number' && !isNarrow(x.type)));
    return isEveryday ? (applyElementwise(op, x, y) as never) : general(op, parameters, args);
  };
}
