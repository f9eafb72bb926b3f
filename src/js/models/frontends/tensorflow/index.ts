// SavedModels and frozen graphs.

import { memorySource } from '../../../formats/bytes.js';
import { identify } from '../../../formats/identify.js';
import { Message } from '../../../formats/protobuf/message.js';
import { recognizeForeignModel } from '../../../formats/recognize.js';
import type { Frontend } from '../../frontend.js';
import { refuseFormat } from '../../refuse-format.js';
import { frozenModel, readGraphFile } from './files/frozen-graph.js';
import { readSavedModel } from './files/saved-model.js';
import { restoreGraph } from './files/stored-graph.js';
import { tensorFlowProgram } from './program.js';

export const read: Frontend['read'] = async (file, loader, { tags }) => {
  const { bytes, name, folder, fail } = file;
  const source = memorySource(bytes);
  if (recognizeForeignModel(source)) refuseFormat(file, name);
  // A GraphDef starts with its first node.
  if (bytes[0] === 0x0a) return tensorFlowProgram(frozenModel(readGraphFile(file, name)));
  if (identify(source)) refuseFormat(file, name);
  const chosen = typeof tags === 'string' ? tags.split(',') : tags;
  return tensorFlowProgram(await readSavedModel(new Message(bytes, fail), loader, folder, chosen));
};

export const restore: Frontend['restore'] = (stored, weights) => tensorFlowProgram(restoreGraph(stored, weights));
