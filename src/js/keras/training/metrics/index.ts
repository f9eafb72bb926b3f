export * from './confusion.js';
export * from './means.js';
export { Mean, MeanMetricWrapper, Metric, type MetricOptions } from './metric.js';
