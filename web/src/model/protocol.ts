// What the Model view and its worker say to each other.
import type { Comparison, DType, ModelSignature, WeightsWarning } from 'tensorcast';

/** A model's files by path, and what to call it. */
export interface ModelFiles {
  name: string;
  files: Map<string, Blob>;
}

/** What the user gave one input. With neither a file nor text, it gets stand-in values. */
export interface InputValue {
  text: string;
  file?: File;
  /** What black and white become, for an image that is fed as floats. */
  pixelRange?: [black: number, white: number];
  /** Whether an image has one channel, for an input that does not say. */
  grey?: boolean;
}

export interface Job {
  /** A worker serves one model, which it loads at its first job. */
  model: ModelFiles;
  /** The default signature if absent. */
  signature?: string;
  inputs: Map<string, InputValue>;
  /** The smaller dtype to compare with. */
  format?: DType;
}

/** How an input was read, or why it could not be. */
export interface InputRemark {
  text: string;
  invalid?: boolean;
}

export interface Output {
  name: string;
  dtype: DType;
  shape: readonly number[];
  /** The values, abridged. */
  text: string;
  /** For a vector of probabilities: all of a short one, or the highest of a long one. */
  scores?: { index: number; value: number; smaller?: number }[];
  /** The smaller model's error, or why it has no figure. */
  error?: Comparison | string;
}

export interface Layer {
  name: string;
  ops: string;
  dtype: string;
  shape: readonly (number | null)[] | null;
  milliseconds: number;
}

export interface Smaller {
  format: DType;
  inputBytes: number;
  outputBytes: number;
  warnings: WeightsWarning[];
  zip: File;
  command: string;
}

export interface Result {
  remarks: Map<string, InputRemark>;
  /** Absent if an input is at fault, and a message if the model refused to run. */
  run?: { outputs: Output[]; layers: Layer[] } | string;
  /** Absent if none was asked for, and a message if it could not be made. */
  smaller?: Smaller | string;
}

export type Update =
  | { kind: 'progress'; activity: string; fraction?: number }
  /** The default signature is first. A model that has none is given one with an empty name. */
  | { kind: 'opened'; signatures: Map<string, ModelSignature> }
  | { kind: 'done'; result: Result }
  | { kind: 'failed'; message: string };
