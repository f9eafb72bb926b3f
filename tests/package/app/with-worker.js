import './print.js';

const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
worker.addEventListener('message', ({ data }) => console.log(data));
worker.addEventListener('error', ({ message }) => console.error(`worker: ${message}`));
// Sent while the worker starts: it would be lost if the package awaited anything.
worker.postMessage('run');
