import { DataType, type DType } from '../../runtime/data-type.js';
import { asDType } from '../../runtime/dtypes.js';
import type { Fail } from '../failure.js';

/** The dtype for a number of TensorFlow's enum in a file. A `_REF` form is the same dtype. */
export function dtypeOfEnum(number: number, fail: Fail): DType {
  const plain = number > 100 ? number - 100 : number;
  return plain >= 1 && plain <= DataType.DT_UINT4 ? asDType(plain) : fail(`${number} is not a supported dtype number`);
}
