// How the benchmark judges its targets. Nothing here is timed.
import { expect, test } from 'vitest';
import { judge } from '../../bench/models/targets.mjs';

const target = { models: ['a', 'b'], ratioOf: ({ ratio }) => ratio, least: 1.2 };
const results = (...ratios) => ratios.map((ratio, i) => ({ model: target.models[i], ratio }));

test('a target is met only if every model in it was compared', () => {
  expect(judge(target, results(1.5, 1.3))).toEqual(['1.3×', '1.2×: met', '']);
  for (const partial of [results(), results(1.5), results(1.5, undefined)]) {
    expect(judge(target, partial)).toEqual(['', '1.2×: not measured', '']);
    expect(judge({ ...target, onAverage: true }, partial)).toEqual(['', '1.2×: not measured', '']);
  }
});

test('one model can miss a target for each, but not one for the mean', () => {
  expect(judge(target, results(1.1))).toEqual(['', '1.2×: **missed**', 'a']);
  expect(judge({ ...target, onAverage: true }, results(1, 4))).toEqual(['2×', '1.2×: met', '']);
});
