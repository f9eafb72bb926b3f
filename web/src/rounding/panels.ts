// The Rounding view's table of bits and histogram of draws.
import * as tf from 'tensorcast/core';
import { h } from '../ui/dom.js';
import { formatCount, formatExact, formatNumber, formatPercent } from '../ui/format.js';
import { bitsOf, heldValue, inRange, nearestValue, type Outcome, type Setup, wasChanged } from './experiments.js';

function bitPattern(value: number, dtype: tf.DType): HTMLElement {
  const bits = bitsOf(value, dtype);
  const { kind, exponentBits } = tf.dtypeInfo(dtype);
  if (kind !== 'float') return h('span', { class: 'bits' }, h('span', { class: 'mantissa' }, bits));
  const mantissaStart = 1 + Number(exponentBits);
  const parts = { sign: bits[0], exponent: bits.slice(1, mantissaStart), mantissa: bits.slice(mantissaStart) };
  const spans = Object.entries(parts).map(([part, text]) => h('span', { class: part, title: part }, text));
  return h('span', { class: 'bits' }, ...spans);
}

function valueRow(label: string, value: number, dtype: tf.DType, remark = ''): HTMLElement {
  return h(
    'li',
    {},
    h('span', { class: 'caption' }, label),
    h('b', { class: 'number' }, formatExact(value)),
    h('span', { class: 'chance' }, remark),
    bitPattern(value, dtype),
  );
}

function verdict(setup: Setup, outcomes: Outcome[]): string {
  const { source, target } = setup;
  const value = heldValue(setup);
  const nearest = `Rounding to nearest always gives ${formatExact(nearestValue(setup))}.`;
  if (outcomes.length === 2) return `${nearest} Stochastic rounding picks either neighbour, and is right on average.`;
  const stochastic = `Stochastic rounding always gives ${formatExact(outcomes[0].value)}.`;
  const change = wasChanged(setup) && `${source} has already changed ${setup.typed.trim()} to ${formatExact(value)}`;
  if (!Number.isFinite(value)) return `${change || 'This value is not finite'}. ${nearest} ${stochastic}`;
  if (inRange(value, target)) {
    return change
      ? `${change}, and ${target} changes it no further.`
      : `${target} holds this value exactly, so no rounding moves it.`;
  }
  return `This value is outside the range of ${target}. ${nearest} ${stochastic}`;
}

export function neighboursPanel(setup: Setup, outcomes: Outcome[]): HTMLElement[] {
  const { source, target } = setup;
  const labels = outcomes.length === 2 ? [`${target} below`, `${target} above`] : [`As ${target}`];
  const key = ['sign', 'exponent', 'mantissa'].map((part) => h('span', { class: part }, part));
  return [
    h('h2', {}, 'Bits and neighbours'),
    h(
      'ul',
      { class: 'neighbours' },
      valueRow(`As ${source}`, heldValue(setup), source),
      ...outcomes.map(({ value, probability }, index) =>
        valueRow(
          labels[index],
          value,
          target,
          `${probability === 1 && outcomes.length > 1 ? 'almost 100%' : formatPercent(probability)} chance`,
        ),
      ),
    ),
    h('p', { class: 'bits key' }, ...key),
    h('p', { class: 'verdict' }, verdict(setup, outcomes)),
  ];
}

export function drawsPanel(outcomes: Outcome[], draws: number[]): HTMLElement[] {
  const bars = outcomes.map(({ value, probability }) => {
    // Object.is matches NaN, and === matches zeros of either sign.
    const count = draws.filter((drawn) => drawn === value || Object.is(drawn, value)).length;
    const share = count / draws.length;
    const [bar, expected] = [h('span', { class: 'bar' }), h('span', { class: 'expected' })];
    bar.style.width = `${share * 100}%`;
    expected.style.left = `${probability * 100}%`;
    return h(
      'li',
      {},
      h('b', { class: 'number' }, formatExact(value)),
      h('span', { class: 'count' }, `${formatCount(count)} (${formatPercent(share)})`),
      h('span', { class: 'track' }, bar, expected),
    );
  });
  const mean = draws.reduce((sum, drawn) => sum + drawn, 0) / draws.length;
  return [
    h('h2', {}, `${formatCount(draws.length)} draws`),
    h('ul', { class: 'histogram' }, ...bars),
    h(
      'p',
      { class: 'verdict' },
      'Their mean is ',
      h('b', { id: 'mean' }, formatNumber(mean, 7)),
      '. The tick on each bar marks its expected share.',
    ),
  ];
}
