// The controls that say how to convert.
import type { DType } from 'tensorcast';
import { parseSeed } from '../text/tensor.js';
import { selectField, textField } from '../ui/form.js';
import { type Settings, STORED_AS_LABEL } from './protocol.js';

const CAST_FORMATS = ['bfloat16', 'float16', 'float32'];
const FLOAT8_FORMATS = ['float8_e4m3fn', 'float8_e5m2', 'float8_e4m3fnuz', 'float8_e4m3b11fnuz', 'float8_e5m2fnuz'];

const GROUPINGS: Record<string, { label: string } & Settings['grouping']> = {
  tensor: { label: 'Per tensor' },
  row: { label: 'Per row (first axis)', axis: 0 },
  column: { label: 'Per column (last axis)', axis: -1 },
  block32: { label: 'Per block of 32', blockSize: 32 },
  block128: { label: 'Per block of 128', blockSize: 128 },
};

export function createSettings() {
  const format = selectField('format', 'Format', 'int8', [
    { group: 'Plain cast', choices: CAST_FORMATS },
    { group: 'Scaled integers', choices: ['int16', 'uint16', 'int8', 'uint8', 'int4', 'uint4'] },
    { group: 'Scaled floats', choices: [...FLOAT8_FORMATS, 'float4_e2m1fn'] },
  ]);
  const scales = selectField(
    'scales',
    'Scales',
    'column',
    Object.entries(GROUPINGS).map(([name, { label }]) => [name, label] as const),
  );
  const rounding = selectField('rounding', 'Rounding', 'nearest', [
    ['nearest', 'To nearest'],
    ['stochastic', 'Stochastic'],
  ]);
  const seed = textField('seed', 'Seed', '1');

  /** Also disables the controls that do not apply. Undefined means that one is marked as wrong. */
  function read(): Settings | undefined {
    const isCast = CAST_FORMATS.includes(format.value);
    const isStochastic = rounding.value === 'stochastic';
    scales.control.disabled = isCast;
    seed.control.disabled = !isStochastic;
    const { axis, blockSize } = GROUPINGS[scales.value];
    return seed.read((text) => ({
      format: format.value as DType,
      grouping: isCast ? undefined : { axis, blockSize },
      seed: isStochastic ? parseSeed(text) : undefined,
    }));
  }

  return { fields: [format, scales, rounding, seed], read };
}

export const storedAsField = () =>
  selectField('storedAs', STORED_AS_LABEL, '', [
    ['', 'Choose one'],
    'bfloat16',
    ...FLOAT8_FORMATS,
    'float4_e2m1fn',
    'int4',
    'uint4',
  ]);
