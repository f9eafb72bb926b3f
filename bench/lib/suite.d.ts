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
  /** The page under docs/ that has its markers, if not performance.md. */
  page?: string;
  /** Markdown for the terminal and for docs/performance.md, by the name of its marker there. */
  sections?: Record<string, string>;
  /** Markdown for the terminal alone. */
  details?: string;
  /** The text of each docs/performance-NAME.svg. */
  charts?: Record<string, string>;
}

export type Suite = (options: Options) => Promise<Report>;
