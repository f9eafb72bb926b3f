// One file over HTTP. What may pass is tried again, and a transfer that stalls is given up.
import { concatenate, memorySource } from '../bytes.js';
import { diagnose } from '../identify.js';
import { checkLimit, MOST_FILE_BYTES } from '../limits.js';
import { requestFor } from './address.js';
import type { Transfer } from './folder.js';

export interface Download {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly headers: Headers;
}

/** A failure that another attempt may not meet. */
interface Setback {
  readonly problem: string;
  /** What the server asks for. */
  readonly waitSeconds?: number;
}

const ATTEMPTS = 4;
const FIRST_WAIT_SECONDS = 0.2;
const LONGEST_WAIT_SECONDS = 60;
const STALL_SECONDS = 30;

export const isTransient = (status: number): boolean => [408, 425, 429, 500, 502, 503, 504].includes(status);

/** S3 and the stores that copy it answer a missing key with AccessDenied, unless the bucket may be listed. */
async function meansAbsent(response: Response): Promise<boolean> {
  if (response.status !== 403) return response.status === 404 || response.status === 410;
  const isXml = response.headers.get('content-type')?.includes('xml') ?? false;
  return isXml && (await response.text().catch(() => '')).includes('<Code>AccessDenied</Code>');
}

/** The servers of single-page applications answer any path that they lack with the page. */
const isPage = (bytes: Uint8Array): boolean =>
  /^(\xef\xbb\xbf)?\s*<(!doctype html|!--|html|head|body|title|meta)/i.test(
    String.fromCharCode(...bytes.subarray(0, 64)),
  );

function retryAfter({ headers }: Response): number | undefined {
  const text = headers.get('retry-after') ?? '';
  const seconds = /^\d+$/.test(text) ? Number(text) : Math.ceil((Date.parse(text) - Date.now()) / 1000);
  return seconds > 0 ? seconds : undefined;
}

/** Only the error's code is kept: its text and its cause may quote the URL or a header. */
function networkSetback(error: unknown): Setback {
  const code = (error as { cause?: { code?: unknown } } | undefined)?.cause?.code;
  const hint = 'location' in globalThis ? '; if it is on another site, that must allow it with CORS' : '';
  return { problem: `it could not be fetched${typeof code === 'string' ? ` (${code})` : ''}${hint}` };
}

/** Calls `expire` after some seconds, or at once if the signal aborts. Gives a function that calls it off. */
function countDown(seconds: number, signal: AbortSignal, expire: () => void): () => void {
  const stop = (): void => {
    clearTimeout(timer);
    signal.removeEventListener('abort', end);
  };
  const end = (): void => {
    stop();
    expire();
  };
  const timer = setTimeout(end, signal.aborted ? 0 : 1000 * seconds);
  signal.addEventListener('abort', end);
  return stop;
}

async function attempt(url: URL, options: RequestInit | undefined, transfer: Transfer): Promise<Download | Setback> {
  const { signal, fail } = transfer;
  const connection = new AbortController();
  const patiently = async <T extends object | boolean>(step: Promise<T>): Promise<T | Setback> => {
    const stop = countDown(STALL_SECONDS, signal, () => connection.abort());
    const outcome = await step.catch(networkSetback).finally(stop);
    signal.throwIfAborted();
    return connection.signal.aborted
      ? fail(`the transfer stalled: nothing came for ${STALL_SECONDS} seconds`)
      : outcome;
  };
  try {
    const [href, request] = requestFor(url, options);
    const response = await patiently(fetch(href, { ...request, signal: connection.signal }));
    if ('problem' in response) return response;
    if (!response.ok) {
      const problem = `the server answered HTTP ${response.status}`;
      if (isTransient(response.status)) return { problem, waitSeconds: retryAfter(response) };
      return (await patiently(meansAbsent(response))) === true ? transfer.missing(problem) : fail(problem);
    }
    const size = Number(response.headers.get('content-length'));
    const reader = response.body?.getReader();
    const chunks: Uint8Array[] = [];
    for (let length = 0; reader; ) {
      const next = await patiently(reader.read());
      if ('problem' in next) return next;
      if (next.done) break;
      chunks.push(next.value);
      length += next.value.length;
      checkLimit(Math.max(size, length), MOST_FILE_BYTES, 'bytes', fail);
      transfer.reach(length, size);
    }
    return { bytes: concatenate(chunks, fail), headers: response.headers };
  } finally {
    connection.abort();
  }
}

export async function download(url: URL, options: RequestInit | undefined, transfer: Transfer): Promise<Download> {
  for (let attempts = 1; ; attempts++) {
    const outcome = await attempt(url, options, transfer);
    if ('bytes' in outcome) {
      return isPage(outcome.bytes) ? transfer.missing(`it is ${diagnose(memorySource(outcome.bytes))}`) : outcome;
    }
    const { problem, waitSeconds = FIRST_WAIT_SECONDS * 2 ** (attempts - 1) } = outcome;
    if (attempts === ATTEMPTS) transfer.fail(`${problem}; it was tried ${ATTEMPTS} times`);
    if (waitSeconds > LONGEST_WAIT_SECONDS) transfer.fail(`${problem}, and asks to wait ${waitSeconds} seconds`);
    await new Promise<void>((resolve) => countDown(waitSeconds, transfer.signal, resolve));
    transfer.signal.throwIfAborted();
  }
}
