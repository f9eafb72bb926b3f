// What the Weights view and its worker say to each other.
import type { Comparison, DType } from 'tensorcast';

export interface Settings {
  format: DType;
  /** Which values share a scale, or undefined for a plain cast. */
  grouping?: { axis?: number; blockSize?: number };
  /** Set for stochastic rounding. */
  seed?: number;
}

export interface Job {
  file: File;
  /** The dtype of arrays that NumPy saved without one. */
  storedAs?: DType;
  settings: Settings;
  /** The sample's test images, on which to measure accuracy. */
  testSet?: Blob;
}

export interface TensorRow {
  name: string;
  dtype: DType;
  shape: readonly number[];
  bytesBefore: number;
  bytesAfter: number;
  /** Absent if the tensor was kept as it is. */
  error?: Comparison;
  remark?: string;
}

export interface Result {
  rows: TensorRow[];
  metadata: Record<string, string>;
  /** Over all converted tensors; absent if there are none. */
  total?: Comparison & { histogram: { centers: number[]; counts: number[] } };
  accuracy?: { before: number; after: number; images: number };
  /** The converted file, or why it cannot be written. */
  output: Blob | string;
}

export type Update =
  | { kind: 'progress'; fraction: number; activity: string }
  | { kind: 'done'; result: Result }
  | { kind: 'failed'; message: string };
