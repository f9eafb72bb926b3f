export interface Options {
  /** Whether `--work` lets a name through. */
  wants(work: string): boolean;
  peers?: string[];
  dtypes?: string[];
  sizes?: number[];
  engines?: string[];
  rounds?: number;
}

export interface Report {
  /** Markdown for the terminal and for docs/performance.md, by the name of its marker there. */
  sections: Record<string, string>;
  /** The text of docs/performance.svg. */
  chart?: string;
}

export type Suite = (options: Options) => Promise<Report>;
