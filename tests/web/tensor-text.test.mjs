import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { toLiteral } from '../../web/src/text/literal.ts';
import { parseNumber, parseSeed, parseTensor, readTensor } from '../../web/src/text/tensor.ts';

// biome-ignore format: one row of the matrix a line would hide the tables below.
const MATRIX = [[1, 2.5], [-3, 4]];

describe('the same matrix, as people paste it', () => {
  test.each([
    ['JSON', '[[1,2.5],[-3,4]]'],
    ['indented JSON with CRLF', '[\r\n\t[1, 2.5],\r\n\t[-3, 4]\r\n]\r\n'],
    ['Python with trailing commas and a comment', 'x = [[1, 2.5,],  # first\n [-3, 4],]'],
    ['tuples', '((1, 2.5), (-3, 4))'],
    ['JavaScript', 'const x = [[1, 2.5], [-3, +4]];'],
    ['NumPy print', '[[ 1.   2.5]\n [-3.   4. ]]'],
    ['NumPy print from a web page', '[[\u00a01.\u00a0\u00a02.5]\n\u00a0[-3.\u00a04.\u00a0]]'],
    ['NumPy scientific', '[[ 1.0e+00  2.5e+00]\n [-3.0E+00  4.0e+00]]'],
    ['NumPy repr', 'array([[ 1. ,  2.5],\n       [-3. ,  4. ]])'],
    ['NumPy 2 scalars', '[[np.float32(1.0), np.float32(2.5)], [np.int64(-3), np.int64(4)]]'],
    ['PyTorch', "tensor([[ 1.0000,  2.5000],\n        [-3.0000,  4.0000]], device='cuda:0', grad_fn=<AddBackward0>)"],
    ['rows without outer brackets', '[1, 2.5]\n[-3, 4]'],
    ['a spreadsheet', '1\t2.5\r\n-3\t4\r\n'],
    ['a spreadsheet with blank edges', '\t\t\t\n\t1\t2.5\t\n\t\t\t\n\t-3\t4\t\n'],
    ['CSV', '1,2.5\n-3,4'],
    ['CSV with a byte-order mark, quotes and CR', '\ufeff"1","2.5"\r"-3","4"\r,\r'],
    ['semicolons', '1; 2.5\n-3; 4'],
    ['a notebook', 'In [3]: x\nOut[3]: \narray([[ 1. ,  2.5],\n       [-3. ,  4. ]])'],
    ['a console', '>>> x\ntensor([[1., 2.5], [-3., 4.]])'],
    ['a parameter', 'Parameter containing:\ntensor([[1., 2.5], [-3., 4.]], requires_grad=True)'],
    ['a Markdown fence', '```python\n[[1, 2.5], [-3, 4]]\n```'],
    ['inline code', '`[[1, 2.5], [-3, 4]]`'],
    ['TensorFlow.js', 'Tensor\n    [[1 , 2.5],\n     [-3, 4  ]]'],
    ['a shape', 'tf.constant([1, 2.5, -3, 4], shape=[2,2])'],
    ['a reshape', 'np.array([1, 2.5, -3, 4]).reshape(-1, 2)'],
    ['savetxt', '# weights\n1.0e+00 2.5e+00\n-3.0e+00 4.0e+00\n'],
    ['a Unicode minus', '[[1, 2.5], [−3, 4]]'],
    ['an en dash', '1 2.5\n–3 4'],
    ['full-width characters', '［［１，２．５］，［－３，４］］'],
  ])('%s', (_, text) => {
    expect(parseTensor(text)).toEqual({ values: MATRIX, notes: [] });
  });
});

test.each([
  ['7', 7],
  ['-0', -0],
  ['[]', []],
  ['[[], []]', [[], []]],
  ['[5]', [5]],
  ['(5,)', [5]],
  ['1 2 3', [1, 2, 3]],
  ['1,2,3', [1, 2, 3]],
  ['100, 200', [100, 200]],
  ['[1,234]', [1, 234]],
  ['[.5, 1_000, 0xFF, 0b11, 1e−3, 3n]', [0.5, 1000, 255, 3, 0.001, 3]],
  ['[True False]', [true, false]],
  ['TRUE\tFALSE', [true, false]],
  ['[nan NaN inf -inf Infinity −∞]', [NaN, NaN, Infinity, -Infinity, Infinity, -Infinity]],
  ["[np.nan, -math.inf, float('inf')]", [NaN, -Infinity, Infinity]],
  ['[9007199254740991, 9007199254740993]', [9007199254740991, 9007199254740993n]],
  ['-9223372036854775808 18446744073709551615', [-(2n ** 63n), 2n ** 64n - 1n]],
  ['1000000000000000000000000', 1e24],
  [
    '[1. +2.j 3.5-1.j]',
    [
      { re: 1, im: 2 },
      { re: 3.5, im: -1 },
    ],
  ],
  [
    '[(1e-3+2j), -4j]',
    [
      { re: 0.001, im: 2 },
      { re: 0, im: -4 },
    ],
  ],
])('%j is read exactly', (text, values) => {
  expect(parseTensor(text)).toEqual({ values, notes: [] });
});

test.each([
  ['array([1, 2], dtype=int8)', 'int8'],
  ['np.array([1, 2], np.uint16)', 'uint16'],
  ["tf.constant([1, 2], 'float16')", 'float16'],
  ['tensor([1., 2.], dtype=torch.bfloat16)', 'bfloat16'],
  ['tensor([1, 2], dtype=torch.long)', 'int64'],
  ['tensor([1, 2], dtype=torch.half)', 'float16'],
  ['torch.tensor([1, 2], dtype=torch.float)', 'float32'],
  ['np.array([1, 2], dtype=float)', 'float64'],
  ['np.array([1, 2], int)', 'int64'],
  ["array([1, 2], dtype='<u2')", 'uint16'],
  ['[np.float16(1), np.float16(2)]', 'float16'],
  ['tf.Tensor([1 2], shape=(2,), dtype=int64)', 'int64'],
  ['<tf.Tensor: shape=(2,), dtype=int32, numpy=array([1, 2], dtype=int32)>', 'int32'],
])('%s names its dtype', (text, dtype) => {
  expect(parseTensor(text)).toEqual({ values: [1, 2], dtype, notes: [] });
});

test.each([
  ['[1, 2]', 'int32'],
  ['[1., 2.]', 'float32'],
  ['1e3', 'float32'],
  ['0x1e3', 'int32'],
  ['[1e300]', 'float64'],
  ['[3000000000]', 'int64'],
  ['18446744073709551615', 'uint64'],
  ['[True, False]', 'bool'],
  ['array([1, 2])', 'int64'],
  ['array([1., 2.])', 'float64'],
  ['array([1j])', 'complex128'],
  ['tensor([1, 2])', 'int64'],
  ['tensor([1., 2.])', 'float32'],
  ['tf.constant([1, 2])', 'int32'],
])('%s implies %s', (text, dtype) => {
  expect(readTensor(text).choice.dtype).toBe(dtype);
});

test('an empty printout keeps its shape', () => {
  expect(readTensor('array([], shape=(0, 3), dtype=float32)').emptyShape).toEqual([0, 3]);
});

test.each([
  [
    '1.50\t(2.50)\r\n3.00\t4.00\r\n',
    [
      [1.5, -2.5],
      [3, 4],
    ],
    /parentheses.*negative/,
  ],
  [
    '1 (2)\n(3) 4',
    [
      [1, -2],
      [-3, 4],
    ],
    /parentheses.*negative/,
  ],
  ['1,5\t2,25', [1.5, 2.25], /decimal marks/],
  ['1.234,5;2,125', [1234.5, 2.125], /decimal marks/],
  ['1,234.5\t2,125', [1234.5, 2125], /thousands separators/],
  ['1\n2\n3', [1, 2, 3], /shape \[3\]/],
  [
    '1,5\n2,5',
    [
      [1, 5],
      [2, 5],
    ],
    /two columns.*1\.5/,
  ],
])('%j is read with a note', (text, values, note) => {
  expect(parseTensor(text)).toEqual({ values, notes: [expect.stringMatching(note)] });
});

test.each([
  ['', /Type a number/],
  ['1,5', /Write 1\.5 or \[1, 5\]/],
  ['1,234', /Write 1234 or \[1, 234\]/],
  ['1,234.5\n7', /Write 1234\.5/],
  ['1,5\n2\n3,5', /Write 1\.5/],
  ['1,234\t5,678', /decimal mark or a separator/],
  ['1,5\t2.5', /decimal mark or a separator/],
  ['1,5 2,5', /Both commas and spaces/],
  ['[1,5 2,5]', /Both commas and spaces/],
  ['[1,000, 2,000]', /thousands separator/],
  ['1,234, 5,678', /“1,234” could be one number or several/],
  ['[1,5, 2,5]', /could be one number or several/],
  ['1\n\n3', /row 2 is empty/],
  ['1\t\n\t\n3\t', /row 2 is empty/],
  ['(2.50)', /2.50 or -2.50/],
  ['tf.constant([1, 2, 3], shape=[2, 2])', /does not fit its 3 values/],
  ['1 000', /thousands separator/],
  ['1\u202f234', /one number or two/],
  ['"1,5","2"', /quoted cell/],
  ['[0 1 2 ... 997 998 999]', /abridged/],
  ['[[1, 2], [3]]', /row 2 is a list of 1, but the first is a list of 2/],
  ['[1, [2]]', /row 2 is a list of 1, but the first is a single value/],
  ['1 2\n3', /equally long/],
  ['a\tb\n1\t2', /“a” in row 1, column 1 is not a number/],
  ['1\t\t3', /row 1, column 2 is empty/],
  ['1,,3', /missing before a comma/],
  ['[1, null]', /missing value/],
  ['[1, 2', /closing \] is missing/],
  ['[1, 2)', /no matching/],
  ['[1 2; 3 4]', /semicolon/],
  ['1 - 2', /“-” is not a number/],
  ['1-2', /not a number/],
  ['50%', /not a number/],
  ['['.repeat(10_000), /deeper than 32/],
  ['1 '.repeat(250_001), /over 500,000 characters/],
])('refusal %#', (text, message) => {
  expect(() => parseTensor(text)).toThrow(message);
});

test('the code shown for a tensor reads back as the same values', () => {
  const value = fc.oneof(fc.double(), fc.bigInt({ min: 2n ** 53n, max: 2n ** 64n - 1n }), fc.boolean());
  const sameNumber = (item) => (typeof item === 'boolean' ? item : Number(item));
  fc.assert(
    fc.property(fc.array(value), (values) => {
      const read = parseTensor(toLiteral(values)).values;
      expect(read.map(sameNumber)).toEqual(values.map(sameNumber));
      expect(read).toEqual(expect.arrayContaining(values.filter((item) => typeof item === 'bigint')));
    }),
    { seed: 1 },
  );
});

test('single numbers and seeds', () => {
  expect(parseNumber(' −2.5e−1 ')).toBe(-0.25);
  expect(() => parseNumber('0,3')).toThrow(/Write 0\.3/);
  expect(() => parseNumber('1 2')).toThrow(/one real number/);
  expect(parseSeed('−12')).toBe(-12);
  for (const seed of ['', '1.5', '9007199254740993']) expect(() => parseSeed(seed)).toThrow(/whole number/);
});

test.each([
  ['torch.LongTensor([1, 2])', 'int64', [1, 2]],
  ['torch.ByteTensor([1, 2])', 'uint8', [1, 2]],
  ['tf.tensor([1, 2])', 'float32', [1, 2]],
  ['new Int16Array([1, 2])', 'int16', [1, 2]],
  ["np.array([1, 2], dtype=np.int8).astype('float16')", 'float16', [1, 2]],
  ['np.array([1.9, -1.9]).astype(int)', 'int64', [1, -1]],
  ['np.array([0, 2]).astype(bool)', 'bool', [false, true]],
  ['torch.tensor([0.1]).double()', 'float64', [Math.fround(0.1)]],
  ["torch.tensor([1, 2]).to('cuda').to(dtype=torch.bfloat16).view(2, 1).cpu()", 'bfloat16', [[1], [2]]],
  ['tf.cast(tf.constant([1, 2]), tf.float16)', 'float16', [1, 2]],
  ['1234567.89 1', 'float64', [1234567.89, 1]],
  ['0.1 0.30000001192092896 1e30', 'float32', [0.1, 0.30000001192092896, 1e30]],
  ['(1,2)', 'int32', [1, 2]],
])('%s is %s', (pasted, dtype, values) => {
  expect(readTensor(pasted)).toMatchObject({ values, choice: { dtype } });
});

test.each([
  ['(1,234.50)', '-1234.50 or [1, 234.50]'],
  ['(1.234,50)', '-1234.50 or [1.234, 50]'],
  ['1,000.00\n(2,500.00)', '-2500.00 or'],
  ['np.array([[1, 2]]).T', '“.T” computes something'],
  ['torch.tensor([1, 2]).sum()', '“.sum” computes something'],
  ['torch.tensor([0.1]).half().float()', 'goes through float16'],
  ['torch.Tensor(2, 3)', 'with sizes'],
])('%j is refused with its cause', (pasted, cause) => {
  expect(() => readTensor(pasted)).toThrow(cause);
});
