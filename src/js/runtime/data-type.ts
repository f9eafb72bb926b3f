const NUMBERS = {
  DT_FLOAT: 1,
  DT_DOUBLE: 2,
  DT_INT32: 3,
  DT_UINT8: 4,
  DT_INT16: 5,
  DT_INT8: 6,
  DT_STRING: 7,
  DT_COMPLEX64: 8,
  DT_INT64: 9,
  DT_BOOL: 10,
  DT_QINT8: 11,
  DT_QUINT8: 12,
  DT_QINT32: 13,
  DT_BFLOAT16: 14,
  DT_QINT16: 15,
  DT_QUINT16: 16,
  DT_UINT16: 17,
  DT_COMPLEX128: 18,
  DT_HALF: 19,
  DT_RESOURCE: 20,
  DT_VARIANT: 21,
  DT_UINT32: 22,
  DT_UINT64: 23,
  DT_FLOAT8_E5M2: 24,
  DT_FLOAT8_E4M3FN: 25,
  DT_FLOAT8_E4M3FNUZ: 26,
  DT_FLOAT8_E4M3B11FNUZ: 27,
  DT_FLOAT8_E5M2FNUZ: 28,
  DT_INT4: 29,
  DT_UINT4: 30,
} satisfies Record<DataTypeName, number>;

/** The names of the dtypes that hold numbers. */
export type NumericDType =
  | 'bool'
  | `${'int' | 'uint'}${4 | 8 | 16 | 32 | 64}`
  | `${'qint' | 'quint'}${8 | 16}`
  | 'qint32'
  | `float${16 | 32 | 64}`
  | 'bfloat16'
  | `float8_${'e5m2' | 'e4m3fn' | 'e4m3fnuz' | 'e4m3b11fnuz' | 'e5m2fnuz'}`
  | 'float4_e2m1fn'
  | `complex${64 | 128}`;

/** The name of a dtype. No tensor is ever a resource or a variant. */
export type DType = NumericDType | 'string' | 'resource' | 'variant';

/** Other names of float16, float32 and float64. */
export type DTypeAlias = 'half' | 'float' | 'double';

/** The name of a dtype in TensorFlow's enum. */
export type DataTypeName = `DT_${Uppercase<Exclude<DType, `float${16 | 32 | 64 | '4_e2m1fn'}`> | DTypeAlias>}`;

/** A dtype by name, alias, enum name or enum number. */
export type DTypeLike = DType | DTypeAlias | DataTypeName | `${DataTypeName}_REF` | number;

/** TensorFlow's enum: `DataType.DT_FLOAT === 1`. A `_REF` form is 100 more, and means the same dtype. */
export const DataType = Object.freeze({
  DT_INVALID: 0,
  ...NUMBERS,
  ...Object.fromEntries(Object.entries(NUMBERS).map(([name, number]) => [`${name}_REF`, number + 100])),
}) as Readonly<Record<DataTypeName | `${DataTypeName}_REF` | 'DT_INVALID', number>>;
