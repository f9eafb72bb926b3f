/**
 * All of tensorcast, on a memory that threads can share.
 * @packageDocumentation
 */

export * from '../index.js';
export { startThreads } from '../runtime/threads/start-threads.js';
