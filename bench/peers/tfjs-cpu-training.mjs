// The wasm backend lacks the gradient of a convolution's filter, so the plain JavaScript one races too.
import '@tensorflow/tfjs-backend-cpu';
import { setBackend } from '@tensorflow/tfjs-core';

export { trainer } from './tfjs-training.mjs';

await setBackend('cpu');
