export * as v1 from './compat-v1.js';
