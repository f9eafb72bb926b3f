// The sample inputs that --calibration names: .npy and .npz files, and folders of pictures.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as tf from '../../api/index.js';
import { decodeImage } from '../../formats/io/decoding.js';
import { readNpy } from '../../formats/npy/npy.js';
import { readNpz } from '../../formats/npy/npz.js';
import { quote } from '../../runtime/errors.js';
import { tidy } from '../../runtime/scope.js';
import type { Tensor } from '../../runtime/tensor.js';
import type { SamplePort } from '../../shrink/index.js';
import { asInput } from '../../shrink/models/samples/pictures.js';
import { reject, rejectSystemError } from '../refusal.js';
import { statusOf } from './read-files.js';
import { parsing, split } from './run-inputs.js';

const FLAG = '--calibration';
/** More than a measurement uses. */
const [MOST_PICTURES, MOST_VALUES] = [512, 2 ** 25];

export interface CalibrationFiles {
  readonly values: Map<string, Tensor>;
  /** How pictures were prepared, for the report. */
  readonly notes: string[];
}

function picturesIn(folder: string): string[] {
  try {
    // macOS leaves a "._" file beside each one that it copies to another system's disk.
    const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
    return names.filter((name) => /\.(jpe?g|png)$/i.test(name) && !/(^|[\\/])\._/.test(name)).sort();
  } catch (error) {
    return rejectSystemError(`read ${folder}`, error);
  }
}

function readPictures(folder: string, port: SamplePort, notes: string[]): Tensor {
  const picture =
    port.picture ?? reject(`${folder} is a folder, but the input ${quote(port.name)} does not take pictures`);
  const { height, width, channels, range } = picture;
  const names = picturesIn(folder);
  if (names.length === 0) reject(`${folder} has no .jpg or .png file`);
  const count = Math.min(names.length, MOST_PICTURES, Math.ceil(MOST_VALUES / (height * width * channels)));
  const prepare = (bytes: Uint8Array): Tensor =>
    tidy(() => {
      const pixels = tf.expandDims(decodeImage(bytes, { channels, dtype: 'float32' }), 0);
      return asInput(tf.image.resize(pixels, [height, width], { antialias: true }), port, picture);
    });
  notes.push(
    `The pictures were resized to ${width} by ${height}, with values from ${range.join(' to ')}; for another range, pass an .npy file.`,
  );
  return tidy(() => {
    const all = Array.from({ length: count }, (_, i) =>
      parsing(join(folder, names[Math.floor((i * names.length) / count)]), prepare),
    );
    return port.shape?.length === 3 ? tf.stack(all) : tf.concat(all, 0);
  });
}

function readOne(argument: string, ports: readonly SamplePort[], notes: string[]): [string, Tensor][] {
  const isFolder = (path: string): boolean => statusOf(path)?.isDirectory() === true;
  if (/^[^=]*\.npz$/i.test(argument)) {
    const arrays = [...parsing(argument, readNpz)];
    // An archive may also hold the labels.
    const named = arrays.filter(([key]) => ports.some(({ name }) => name === key));
    if (named.length > 0) return named;
    return arrays.length === 1 && ports.length === 1 ? [[ports[0].name, arrays[0][1]]] : arrays;
  }
  const takePictures = ports.filter(({ picture }) => picture);
  const [name, path] = split(FLAG, argument, isFolder(argument) && takePictures.length === 1 ? takePictures : ports);
  const port = ports.find((each) => each.name === name);
  if (!port)
    reject(`${FLAG} names ${quote(name)}, but the inputs are ${ports.map((each) => quote(each.name)).join(', ')}`);
  if (isFolder(path)) return [[name, readPictures(path, port, notes)]];
  if (!/\.npz$/i.test(path)) return [[name, parsing(path, readNpy)]];
  const arrays = parsing(path, readNpz);
  const array = arrays.size === 1 ? [...arrays.values()][0] : arrays.get(name);
  return [
    [name, array ?? reject(`${path} has no array ${quote(name)}, only ${[...arrays.keys()].map(quote).join(', ')}`)],
  ];
}

export function readCalibration(given: readonly string[], ports: readonly SamplePort[]): CalibrationFiles {
  const result: CalibrationFiles = { values: new Map(), notes: [] };
  for (const [name, value] of given.flatMap((argument) => readOne(argument, ports, result.notes))) {
    if (result.values.has(name)) reject(`the calibration of ${quote(name)} is given twice`);
    result.values.set(name, value);
  }
  return result;
}
