// The wasm backend lacks the gradient of a convolution's filter, so the plain JavaScript one races too.
import '@tensorflow/tfjs-backend-cpu';
import { setBackend } from '@tensorflow/tfjs-core';

export { fitting } from './tfjs-layers.mjs';

await setBackend('cpu');
