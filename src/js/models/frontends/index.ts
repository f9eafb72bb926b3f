// The model formats. A frontend is imported when a file of its format is met, so the others cost an application nothing.
import type { Frontend, MainFile } from '../frontend.js';

interface Row {
  /** Tells the format by the file's content. It is asked before an archive is opened. */
  matches(file: MainFile): boolean;
  load(): Promise<Frontend>;
}

/** The first that matches reads the file. The keys are stored in shrunk models. */
export const FRONTENDS: Readonly<Record<string, Row>> = {
  tfjs: {
    matches: ({ json }) => json?.get('modelTopology').get('node').isPresent === true,
    load: () => import('./tfjs/index.js'),
  },
  keras: {
    // A .keras file is a zip, so its weights are met once that is opened.
    matches: ({ start, json }) =>
      start.startsWith('\x89HDF') || ['class_name', 'modelTopology'].some((key) => json?.get(key).isPresent),
    load: () => import('./keras/index.js'),
  },
  tflite: {
    matches: ({ start }) => start.slice(4, 8) === 'TFL3',
    load: () => import('./tflite/index.js'),
  },
  tensorflow: {
    // Protobuf has no magic number. These are the tags that a GraphDef or a SavedModel can start with.
    matches: ({ bytes, json }) => !json && [0x0a, 0x08, 0x12].includes(bytes[0]),
    load: () => import('./tensorflow/index.js'),
  },
};
