// What the Model view and its worker say to each other.
import type { Comparison, DType, KeptLayer, ModelSignature, WeightsWarning } from 'tensorcast';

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
  /** The names of the classes, in place of any that the model has. */
  labels?: readonly string[];
  /** A model with state is run only when this says so; otherwise its inputs are only read. */
  action?: 'run' | 'reset';
}

/** How an input was read, or why it could not be. */
export interface InputRemark {
  text: string;
  invalid?: boolean;
  /** The input as the model gets it, if that is a picture. */
  picture?: Picture;
}

export interface Picture {
  pixels: ImageData;
  /** How its values became colours. */
  caption: string;
}

export interface Score {
  index: number;
  label?: string;
  /** From 0 to 1. For a logit it is the softmax. */
  value: number;
  /** The smaller model's score for the same class. */
  smaller?: number;
}

export interface Box {
  /** As shares of the picture's size. */
  edges: [top: number, left: number, bottom: number, right: number];
  label: string;
  score: number;
}

/** What an output seems to be. A mask and boxes lie over the input. */
export type Reading =
  | { kind: 'picture' | 'mask'; picture: Picture }
  | { kind: 'scores'; scores: Score[]; classes: number; areLogits: boolean }
  | { kind: 'boxes'; boxes: Box[] };

export interface Output {
  name: string;
  dtype: DType;
  shape: readonly number[];
  /** The values, abridged, and a line on their range. */
  text: string;
  summary: string;
  npy: Blob;
  reading?: Reading;
  /** The smaller model's reading of it. */
  smaller?: Reading;
  /** The smaller model's error, or why it has no figure. */
  error?: Comparison | string;
}

/** What a model takes to run. */
export interface Cost {
  milliseconds: number;
  /** What it holds in the wasm heap between runs. */
  heldBytes: number;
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
  kept: KeptLayer[];
  layerCount: number;
  warnings: WeightsWarning[];
  zip: File;
  command: string;
}

export interface Run {
  outputs: Output[];
  layers: Layer[];
  /** The original's, and then the smaller model's. */
  costs: Cost[];
}

export interface Result {
  remarks: Map<string, InputRemark>;
  /** For a model with state: how many runs it has made since that was reset. */
  runs?: number;
  /** Absent if an input is at fault or nothing was run, and a message if the model refused to run. */
  run?: Run | string;
  /** Absent if none was asked for, and a message if it could not be made. */
  smaller?: Smaller | string;
}

export type Update =
  | { kind: 'progress'; activity: string; fraction?: number }
  /** The default signature is first. A model that has none is given one with an empty name. */
  | { kind: 'opened'; signatures: Map<string, ModelSignature>; hasState: boolean }
  /** The original's result, while the smaller model is still being made. */
  | { kind: 'early'; result: Result }
  | { kind: 'done'; result: Result }
  | { kind: 'failed'; message: string };
