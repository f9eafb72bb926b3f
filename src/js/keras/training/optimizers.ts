export * from '../../training/optimizers/index.js';
export * as schedules from './schedules.js';
