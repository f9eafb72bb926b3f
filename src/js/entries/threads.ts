/**
 * All of tensorcast, on a memory that threads can share.
 * @packageDocumentation
 */

export * from '../index.js';
export { startThreads } from '../threads/start-threads.js';
