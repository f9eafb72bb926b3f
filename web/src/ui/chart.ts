import uPlot from 'uplot';
import { h } from './dom.js';
import { formatNumber } from './format.js';

const HEIGHT = 260;
const FONT = '12px system-ui, sans-serif';

export interface Series {
  label: string;
  /** The name of a CSS custom property, so that the chart follows light and dark. */
  color: string;
  /** A wide line shows even where another lies on it. */
  style?: 'dashed' | 'wide' | 'bars';
}

/** A uPlot chart that fits its container. */
export class Chart {
  readonly element = h('div', { class: 'chart', role: 'img' });
  private readonly plot: uPlot;

  constructor(xLabel: string, series: Series[]) {
    const value = (_: uPlot, number: number | null) => (number === null ? '–' : formatNumber(number));
    const axis: uPlot.Axis = {
      font: FONT,
      labelFont: FONT,
      stroke: paint('--muted'),
      grid: { stroke: paint('--line'), width: 1 },
      ticks: { show: false },
      values: (_, ticks) => ticks.map((tick) => formatNumber(tick, 8)),
    };
    this.plot = new uPlot(
      {
        width: 300,
        height: HEIGHT,
        padding: [12, 32, 0, 0],
        cursor: { drag: { x: false }, y: false },
        scales: { x: { time: false } },
        axes: [
          { ...axis, label: xLabel, size: 30, labelSize: 20, space: 60 },
          { ...axis, size: (plot, labels) => widthOf(plot, labels ?? []) + 16 },
        ],
        series: [{ label: xLabel, value }, ...series.map((one) => ({ value, ...appearance(one) }))],
      },
      [[], ...series.map(() => [])],
      this.element,
    );
    new ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width > 0) this.plot.setSize({ width: Math.floor(contentRect.width), height: HEIGHT });
    }).observe(this.element);
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => this.plot.redraw());
  }

  /** `description` stands in for the picture in a screen reader. Values that are not finite leave a gap. */
  show(description: string, x: number[], ...ys: number[][]): void {
    this.element.ariaLabel = description;
    this.plot.setData([x, ...ys.map((values) => values.map((y) => (Number.isFinite(y) ? y : null)))]);
  }
}

/** The width of the longest label, in CSS pixels. */
function widthOf({ ctx }: uPlot, labels: string[]): number {
  ctx.save();
  ctx.font = FONT;
  const width = Math.max(20, ...labels.map((label) => ctx.measureText(label).width));
  ctx.restore();
  return Math.ceil(width);
}

function paint(property: string): () => string {
  return () => getComputedStyle(document.documentElement).getPropertyValue(property);
}

function appearance({ label, color, style }: Series): uPlot.Series {
  const common = { label, stroke: paint(color), points: { show: false } };
  if (style === 'bars') return { ...common, width: 0, fill: paint(color), paths: uPlot.paths.bars?.({ size: [0.85] }) };
  return { ...common, width: style === 'wide' ? 8 : 2, dash: style === 'dashed' ? [6, 5] : undefined };
}
