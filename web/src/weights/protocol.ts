// What the Weights view and its worker say to each other.
import type { Conversion, DType } from 'tensorcast';
import type { Histogram } from './histogram.js';

export const STORED_AS_LABEL = 'Dtype that NumPy did not save';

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

export interface Result extends Omit<Conversion, 'files'> {
  metadata: Record<string, string>;
  histogram: Histogram;
  accuracy?: { before: number; after: number; images: number };
  /** The converted file, or why it cannot be downloaded. */
  output: File | string;
  /** The command line that writes the same file. */
  command: string;
}

export type Update =
  | { kind: 'progress'; fraction: number; activity: string }
  | { kind: 'done'; result: Result }
  | { kind: 'failed'; message: string; needsDType: boolean };
