// A contender's process. An error ends it, and the parent reports that.
import { obey } from './runner.mjs';

process.on('message', async (/** @type {import('./runner.mjs').Request} */ request) => {
  process.send?.({ reply: await obey(request) });
});
