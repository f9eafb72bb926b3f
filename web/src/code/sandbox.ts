// A worker on the page's own origin could read its storage and use the network. So the worker is started by a
// sandboxed frame, from which it inherits an opaque origin and a policy that allows no request of any kind.
import { sampleFiles } from '../model/sample/files.js';
import { h } from '../ui/dom.js';
import { messageOf } from '../ui/errors.js';
import { MAX_ENTRIES, MAX_ENTRY_LENGTH, MAX_POINTS, type Program, type Report } from './protocol.js';
import workerScript from './worker.ts?script-text';

const POLICY = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; worker-src blob:";

const FRAME = `<!doctype html>
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<script>
  addEventListener('message', ({ source, data, ports: [reports, failures] }) => {
    if (source !== parent) return;
    const worker = new Worker(URL.createObjectURL(new Blob([data.workerScript], { type: 'text/javascript' })));
    worker.onerror = (event) => failures.postMessage({ kind: 'failed', text: event.message ?? 'The worker did not start.' });
    worker.postMessage(data.program, [reports]);
  });
</script>`;

/** Starts `code`, and gives the function that stops it. The run also ends with a `failed` report. */
export function runSandboxed(code: string, onReport: (report: Report) => void): () => void {
  const frame = h('iframe', { sandbox: 'allow-scripts', srcdoc: FRAME, hidden: true, title: 'Sandbox' });
  const channels = [new MessageChannel(), new MessageChannel()];
  let entries = 0;
  let points = 0;

  // A worker ends with the frame that owns it, even in the middle of a loop.
  function stop() {
    for (const { port1 } of channels) {
      port1.onmessage = null;
      port1.close();
    }
    frame.remove();
  }

  // The program shares the worker with the code that reports, so nothing here relies on that code's limits.
  function receive({ data }: Pick<MessageEvent, 'data'>) {
    const text = String(data?.text).slice(0, MAX_ENTRY_LENGTH);
    if (data?.kind === 'finished') onReport({ kind: 'finished' });
    else if (data?.kind === 'point' && ++points <= MAX_POINTS)
      onReport({ kind: 'point', text, value: Number(data.value) });
    else if ((data?.kind === 'log' || data?.kind === 'error') && ++entries <= MAX_ENTRIES)
      onReport({ kind: data.kind, text });
    else {
      stop();
      onReport({ kind: 'failed', text: points > MAX_POINTS ? `plot takes up to ${MAX_POINTS} points.` : text });
    }
  }

  for (const { port1 } of channels) port1.onmessage = receive;
  async function begin() {
    const program: Program = { code, sampleModel: code.includes('sampleModel') ? await sampleFiles() : undefined };
    frame.contentWindow?.postMessage(
      { workerScript, program },
      '*',
      channels.map(({ port2 }) => port2),
    );
  }

  const fail = (error: unknown) => frame.isConnected && receive({ data: { kind: 'failed', text: messageOf(error) } });
  frame.addEventListener('load', () => begin().catch(fail), { once: true });
  document.body.append(frame);
  return stop;
}
