export * as image from './compat-v1-image.js';
