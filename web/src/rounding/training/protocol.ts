export const STEPS = 1000;

export const RUNNERS = [
  { label: 'float32', dtype: 'float32', rounding: 'nearest' },
  { label: 'Nearest bfloat16', dtype: 'bfloat16', rounding: 'nearest' },
  { label: 'Stochastic bfloat16', dtype: 'bfloat16', rounding: 'stochastic' },
] as const;

export interface Job {
  /** An .npz file of pixels and labels. */
  digits: ArrayBuffer;
  seed: number;
}

/** The steps taken since the last message, each with the loss of every runner. */
export type Losses = number[][];
