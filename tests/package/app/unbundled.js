import { job } from './job.js';
import * as tf from './node_modules/tensorcast/dist/index.js';

console.log(job(tf));
