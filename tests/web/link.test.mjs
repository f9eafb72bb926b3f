import { expect, test } from 'vitest';
import { readLink, writeLink } from '../../web/src/link.ts';

test('a version 1 link keeps its spelling and its meaning', () => {
  const link = '#v=1&view=dtypes&op=floorDiv&x=%5B7%2C+%E2%88%927%5D&xDtype=int8';
  const fields = { op: 'floorDiv', x: '[7, −7]', xDtype: 'int8' };
  expect(readLink(link)).toEqual({ view: 'dtypes', fields });
  expect(writeLink('dtypes', fields)).toBe(link);
});

test('any text survives a link', () => {
  const code = 'a + b & c = "#%"\n\t😀';
  expect(readLink(new URL(writeLink('code', { code }), 'http://localhost/').hash).fields).toEqual({ code });
});

test('no fragment means the first screen', () => {
  expect(readLink('')).toEqual({ view: 'dtypes', fields: {} });
});

test.each([
  ['#v=2&view=code&code=1', /format 2/],
  ['#view=code', /incomplete/],
  ['#v=1&view=constructor', /no view/],
])('%s is not guessed at', (link, problem) => {
  expect(readLink(link)).toEqual({ view: 'dtypes', fields: {}, problem: expect.stringMatching(problem) });
});
