// TensorFlow Lite files.
import type { Fail } from '../../../formats/failure.js';
import type { MainFile } from '../../frontend.js';
import type { Program, Restore } from '../../program.js';
import { buildProgram } from '../../program-builder.js';
import { convertersFor, type FindConverter } from './converters/index.js';
import type { LiteModel } from './file/definition.js';
import { readMetadata } from './file/metadata.js';
import { readLiteModel } from './file/read.js';
import { Constants } from './operand.js';
import { addSignatures } from './signatures.js';
import { State } from './state.js';
import { type LiteFile, mapFloatConstants, restoreFile, storeFile } from './weights.js';

function programOf(
  file: LiteFile,
  model: LiteModel,
  converterOf: FindConverter,
  fail: Fail,
  keepsAxes = false,
): Program {
  return {
    format: 'TensorFlow Lite model',
    metadata: readMetadata(model, file.bytes, fail),
    tensors: () =>
      model.subgraphs
        .flatMap(({ tensors }) => tensors)
        .map(({ name, dtype, shape, quantization, constant }) => ({
          name,
          dtype,
          shape,
          quantization,
          isConstant: constant !== undefined,
        })),
    build: (caller) =>
      buildProgram(caller, (program) => {
        const { builder } = program.graph;
        const constants = new Constants(program, file.bytes.length, keepsAxes, fail);
        addSignatures(program, {
          model,
          builder,
          constants,
          state: new State(program, fail),
          converterOf,
          fail,
          built: 0,
        });
      }),
    mapWeights(change) {
      const replaced = mapFloatConstants(model, change, fail);
      return programOf({ ...file, replaced }, readLiteModel(file.bytes, fail, replaced), converterOf, fail, true);
    },
    store: (manifest) => storeFile(file, model, manifest, fail),
  };
}

async function open(file: LiteFile, fail: Fail): Promise<Program> {
  const model = readLiteModel(file.bytes, fail, file.replaced);
  return programOf(file, model, await convertersFor(model.subgraphs.flatMap(({ operators }) => operators)), fail);
}

export const read = ({ bytes, fail }: MainFile): Promise<Program> => open({ bytes, replaced: new Map() }, fail);

export const restore: Restore = (stored, tensors) => open(restoreFile(stored, tensors), stored.fail);
