// The values that the command line gives a model.

import { readFileSync } from 'node:fs';
import { constant } from '../../api/creation.js';
import { memorySource } from '../../formats/bytes.js';
import { identify } from '../../formats/identify.js';
import { readNpy } from '../../formats/npy/npy.js';
import { readNpz } from '../../formats/npy/npz.js';
import type { TensorLike } from '../../graph/operand-types.js';
import type { ModelPort } from '../../models/index.js';
import { quote, rethrow, TensorcastError } from '../../runtime/errors.js';
import { reject, rejectSystemError } from '../refusal.js';
import { noteRead } from './read-files.js';

type Input = [name: string, value: TensorLike];

/** `NAME=TEXT`, or the text alone for a model with one input. */
export function split(flag: string, argument: string, ports: readonly ModelPort[]): [name: string, text: string] {
  const at = argument.indexOf('=');
  if (at > 0) return [argument.slice(0, at), argument.slice(at + 1)];
  const names = ports.map(({ name }) => quote(name)).join(', ') || 'none';
  return ports.length === 1
    ? [ports[0].name, argument]
    : reject(`write ${flag} NAME=${argument}; the inputs are ${names}`);
}

export function parsing<T>(path: string, parse: (bytes: Uint8Array) => T): T {
  noteRead(path);
  try {
    return parse(readFileSync(path));
  } catch (error) {
    if (error instanceof TensorcastError) rethrow(error, { caller: path });
    return rejectSystemError(`read ${path}`, error);
  }
}

/** An .npy file; any file for a string, such as a WAV; or with no name, an .npz file of several inputs. */
function fileInputs(argument: string, ports: readonly ModelPort[]): Input[] {
  if (/^[^=]*\.npz$/i.test(argument)) return [...parsing(argument, readNpz)];
  const [name, path] = split('--input', argument, ports);
  const port = ports.find((each) => each.name === name);
  const value = parsing(path, (bytes) => {
    if (port?.dtype !== 'string' || identify(memorySource(bytes)) === 'npy') return readNpy(bytes);
    return constant(bytes, 'string', port.shape?.map(() => 1) ?? []);
  });
  return [[name, value]];
}

function literalInput(argument: string, ports: readonly ModelPort[]): Input {
  const [name, text] = split('--value', argument, ports);
  try {
    return [name, JSON.parse(text)];
  } catch {
    return reject(`the value of ${quote(name)} is not JSON, as in 3, [[1, 2]] or ["a word"]: ${text}`);
  }
}

export function readInputs(
  files: readonly string[],
  values: readonly string[],
  ports: readonly ModelPort[],
): Map<string, TensorLike> {
  const inputs = new Map<string, TensorLike>();
  const given = [
    ...files.flatMap((file) => fileInputs(file, ports)),
    ...values.map((value) => literalInput(value, ports)),
  ];
  for (const [name, value] of given) {
    if (inputs.has(name)) reject(`the input ${quote(name)} is given twice`);
    inputs.set(name, value);
  }
  return inputs;
}
