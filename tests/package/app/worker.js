import { outcome } from './outcome.js';

addEventListener('message', () => postMessage(outcome));
