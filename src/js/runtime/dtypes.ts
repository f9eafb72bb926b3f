import { text, words } from './core/channel.js';
import { core } from './core/core.js';
import { DataType, type DType, type DTypeLike, type NumericDType } from './data-type.js';
import { describe, refuse } from './errors.js';

export type { DType, DTypeLike };

/** What {@link dtypeInfo} gives. For a complex dtype, the limits are those of each part. */
export interface DTypeInfo {
  /** Such as `'float32'`. */
  readonly name: DType;
  /** Its number in TensorFlow's enum; float4_e2m1fn has none. */
  readonly enumNumber: number | null;
  /** `'other'` is string, resource and variant, whose sizes and limits are 0. */
  readonly kind: 'bool' | 'int' | 'uint' | 'float' | 'complex' | 'other';
  /** The width of a value; for a complex dtype, of both parts together. */
  readonly bits: number;
  /** What an element takes in a tensor. 4-bit types take a whole byte. */
  readonly bytes: number;
  /** Whether it is only created, cast and moved, and refused by arithmetic. */
  readonly storageOnly: boolean;
  /** The least finite value; a BigInt for 64-bit integers. */
  readonly min: number | bigint;
  /** The greatest finite value; a BigInt for 64-bit integers. */
  readonly max: number | bigint;
  /** The gap between 1 and the next float. */
  readonly epsilon?: number;
  /** The least positive float with full precision. */
  readonly smallestNormal?: number;
  /** The least positive float. */
  readonly smallestSubnormal?: number;
  /** The width of a float's exponent. */
  readonly exponentBits?: number;
  /** Without the implicit leading bit. */
  readonly mantissaBits?: number;
  /** Whether overflow can give an infinity. */
  readonly hasInfinity: boolean;
  /** Whether it has a code for NaN. */
  readonly hasNaN: boolean;
}

/** A row of the core's dtype table. */
export interface TypeRecord {
  readonly number: number;
  readonly name: DType;
  readonly info: DTypeInfo;
}

/** In the order of the core's Kind. */
const KINDS = ['other', 'bool', 'int', 'uint', 'float', 'complex'] as const;

function integerLimits(kind: DTypeInfo['kind'], bits: number): Pick<DTypeInfo, 'min' | 'max'> {
  const end = 1n << BigInt(kind === 'bool' ? 1 : kind === 'int' ? bits - 1 : bits);
  const [min, max] = [kind === 'int' ? -end : 0n, end - 1n];
  return bits === 64 ? { min, max } : { min: Number(min), max: Number(max) };
}

function readRow(number: number): TypeRecord {
  const [kindNumber, bits, storageOnly, exponentBits, mantissaBits, hasInfinity, hasNaN, max, smallestNormal] = words();
  const name = text() as DType;
  const kind = KINDS[kindNumber];
  const epsilon = 2 ** -mantissaBits;
  const isFloat = kind === 'float' || kind === 'complex';
  const format = { epsilon, smallestNormal, smallestSubnormal: smallestNormal * epsilon, exponentBits, mantissaBits };
  const info: DTypeInfo = Object.freeze({
    name,
    enumNumber: number <= DataType.DT_UINT4 ? number : null,
    kind,
    bits,
    bytes: Math.ceil(bits / 8),
    storageOnly: storageOnly === 1,
    ...(isFloat ? { min: -max, max, ...format } : integerLimits(kind, bits)),
    hasInfinity: isFloat && hasInfinity === 1,
    hasNaN: isFloat && hasNaN === 1,
  });
  return { number, name, info };
}

const table: TypeRecord[] = [];
while (core.describeDType(table.length)) table.push(readRow(table.length));

const spellings = new Map<unknown, TypeRecord>([
  ...table.slice(1).map((type) => [type.name, type] as const),
  ['half', table[DataType.DT_HALF]],
  ['float', table[DataType.DT_FLOAT]],
  ['double', table[DataType.DT_DOUBLE]],
]);
for (const [name, number] of Object.entries(DataType)) {
  if (number !== 0) spellings.set(name, table[number % 100]).set(number, table[number % 100]);
}

const familyOf = ({ kind, name }: DTypeInfo): number => (name.startsWith('q') ? KINDS.length : KINDS.indexOf(kind));

/** The names of the 28 numeric dtypes, by kind and then by width. */
export const numericDTypes: readonly NumericDType[] = Object.freeze(
  table
    .map(({ info }) => info)
    .filter(({ kind }) => kind !== 'other')
    .sort((a, b) => familyOf(a) - familyOf(b) || a.bits - b.bits)
    .map(({ name }) => name as NumericDType),
);

export function typeByNumber(number: number): TypeRecord {
  return table[number];
}

export function typeNamed(name: DType): TypeRecord {
  return spellings.get(name) as TypeRecord;
}

/** The row for a dtype argument. */
export function resolveType(caller: string, dtype: unknown): TypeRecord {
  const type = spellings.get(dtype);
  if (type !== undefined) return type;
  const meant =
    typeof dtype === 'string' &&
    spellings.get(
      dtype
        .trim()
        .toLowerCase()
        .replace(/^\w+\./, ''),
    );
  const remedy = meant
    ? `write '${meant.name}'`
    : `use an enum number from 1 to ${DataType.DT_UINT4}, or one of ${numericDTypes.join(', ')}`;
  return refuse('INVALID_DTYPE', caller, `${describe(dtype)} is not a dtype; ${remedy}`);
}

export function optionalType(caller: string, dtype: unknown): TypeRecord | undefined {
  return dtype === undefined ? undefined : resolveType(caller, dtype);
}

/** The name of a dtype in any spelling: `asDType(19)`, `asDType('DT_HALF')` and `asDType('half')` are `'float16'`. */
export function asDType(dtype: DTypeLike): DType {
  return resolveType('asDType', dtype).name;
}

/** A dtype's number, kind, width and limits. */
export function dtypeInfo(dtype: DTypeLike): DTypeInfo {
  return resolveType('dtypeInfo', dtype).info;
}
