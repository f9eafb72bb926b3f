import { outcome } from './outcome.js';

console.log(outcome);
