import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { dtypesWhere, expectRefusal, functions } from './support.mjs';

describe('spellings', () => {
  test('there are 28 numeric dtypes', () => {
    expect(new Set(tf.numericDTypes).size).toBe(28);
  });

  test.each([
    ['half', 'float16'],
    ['float', 'float32'],
    ['double', 'float64'],
    ['DT_BFLOAT16', 'bfloat16'],
    [5, 'int16'],
    [105, 'int16'],
    [7, 'string'],
    [tf.DataType.DT_FLOAT8_E4M3FN, 'float8_e4m3fn'],
  ])('%s is %s', (spelling, name) => {
    expect(tf.asDType(spelling)).toBe(name);
  });

  test.each([0, 31, 100, 131, 1.5, '', 'float33', 'constructor', null, undefined, {}])('%s is refused', (spelling) => {
    expectRefusal(() => tf.asDType(spelling), 'INVALID_DTYPE', 'asDType', 'is not a dtype');
  });

  test("Python's spelling gets a hint", () => {
    expectRefusal(() => tf.zeros([1], 'tf.Float32'), 'INVALID_DTYPE', "write 'float32'");
  });
});

describe('dtypeInfo', () => {
  test('gives the limits', () => {
    expect(tf.dtypeInfo('float16')).toMatchObject({
      enumNumber: 19,
      bits: 16,
      max: 65504,
      epsilon: 2 ** -10,
      smallestNormal: 2 ** -14,
      smallestSubnormal: 2 ** -24,
    });
    expect(tf.dtypeInfo('int4')).toMatchObject({ bits: 4, min: -8, max: 7, storageOnly: true });
    expect(tf.dtypeInfo('uint64')).toMatchObject({ min: 0n, max: 2n ** 64n - 1n });
    expect(tf.dtypeInfo('float4_e2m1fn')).toMatchObject({ enumNumber: null, max: 6, hasNaN: false });
  });

  test.each(dtypesWhere(({ kind }) => kind !== 'bool' && kind !== 'complex'))('%s holds its own limits', (dtype) => {
    const { min, max } = tf.dtypeInfo(dtype);
    expect(tf.constant([min, max], dtype).toArray()).toEqual([min, max]);
  });
});

describe('onesLike', () => {
  test.each(tf.numericDTypes)('gives %s', (dtype) => {
    const ones = tf.onesLike([[1, 2, 3]], dtype);
    expect([ones.dtype, ones.shape]).toEqual([dtype, [1, 3]]);
    expect(tf.cast(ones, 'int32').toArray()).toEqual([[1, 1, 1]]);
  });

  test('says that 7 is string, and what may be used', () => {
    expectRefusal(() => tf.ones_like([1], 7), 'INVALID_DTYPE', 'onesLike', '7 is string', 'float32');
  });
});

describe('explain', () => {
  const binary = ['divide', 'add', 'floorDiv', 'divideNoNan', 'maximum', 'equal', 'less', 'logicalAnd', 'matmul'];
  const unary = ['negative', 'abs', 'sqrt', 'round', 'isNan', 'real', 'softmax', 'reduceMean', 'argMax', 'cumsum'];

  test.each([...binary, ...unary])('agrees with %s on every dtype', (op) => {
    for (const dtype of tf.numericDTypes) {
      const dtypes = binary.includes(op) ? [dtype, dtype] : [dtype];
      const { dtype: result, error, reason } = tf.explain(op, ...dtypes);
      const call = () => functions[op](...dtypes.map((each) => tf.ones([2, 2], each)));
      expect(reason).toContain(op);
      if (error) expectRefusal(call, 'INVALID_DTYPE', error);
      else expect(call().dtype).toBe(result);
    }
  });

  test('says why int32 gives float64, and how to get float32', () => {
    expect(tf.explain('divide', 'int32', 'int32').reason).toMatch(/2\^24.*float64.*cast\(x, 'float32'\)/);
    expect(tf.explain('onesLike', 'int32', 7).reason).not.toContain('string');
  });

  test('lists the ops when given another name', () => {
    expectRefusal(() => tf.explain('div', 'int32'), 'INVALID_ARGUMENT', "'div'", 'divide');
  });
});
