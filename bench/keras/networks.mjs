// What both libraries fit: an epoch of Adam on the same samples, with the accuracy logged.

export const BATCH = 32;
export const CLASSES = 10;

/**
 * Each layer is the name of its class, its required arguments by name, and its options. Both libraries take them so.
 * @type {Record<string, { title: string, samples: number, input: number[], layers: [string, object][] }>}
 */
export const NETWORKS = {
  dense: {
    title: 'Dense, 784-256-10',
    samples: 1024,
    input: [784],
    layers: [['Dense', { units: 256, activation: 'relu' }]],
  },
  convolutional: {
    title: 'Two convolutions, 28 × 28',
    samples: 64,
    input: [28, 28, 1],
    layers: [
      ['Conv2D', { filters: 8, kernelSize: 5, activation: 'relu' }],
      ['MaxPooling2D', { poolSize: 2 }],
      ['Conv2D', { filters: 16, kernelSize: 5, activation: 'relu' }],
      ['MaxPooling2D', { poolSize: 2 }],
      ['Flatten', {}],
    ],
  },
  lstm: {
    title: 'LSTM of 64, 28 steps',
    samples: 256,
    input: [28, 28],
    layers: [['LSTM', { units: 64, recurrentActivation: 'sigmoid', recurrentInitializer: 'glorotUniform' }]],
  },
};

/** @type {[string, object]} */
export const HEAD = ['Dense', { units: CLASSES, activation: 'softmax' }];

/** Numbers from 0 to 1. @param {number[]} shape */
export const valuesFor = (shape) =>
  Float32Array.from({ length: shape.reduce((count, size) => count * size, 1) }, (_, i) => (Math.sin(i * i) + 1) / 2);

/** One-hot. @param {number} samples */
export const labelsFor = (samples) =>
  Float32Array.from({ length: samples * CLASSES }, (_, i) => Number(Math.floor(i / CLASSES) % CLASSES === i % CLASSES));
