// Runs one job. The page cancels it, and frees its memory, by ending the worker.
import { TensorcastError } from 'tensorcast';
import { causeOf } from '../ui/errors.js';
import { convert } from './convert.js';
import type { Job, Update } from './protocol.js';

const send = (update: Update) => postMessage(update);

addEventListener('message', async ({ data }: MessageEvent<Job>) => {
  try {
    const result = await convert(data, (fraction, activity) => send({ kind: 'progress', fraction, activity }));
    send({ kind: 'done', result });
  } catch (error) {
    const needsDType = error instanceof TensorcastError && error.code === 'INVALID_DTYPE';
    send({ kind: 'failed', message: `${data.file.name}: ${causeOf(error)}`, needsDType });
  }
});
