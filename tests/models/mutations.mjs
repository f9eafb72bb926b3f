// Damages models and graphs, for the fuzzer and for its quick form in the tests.
import { readFileSync } from 'node:fs';
import { BinaryReader, BinaryWriter } from '@bufbuild/protobuf/wire';
import { unzipSync } from 'fflate';
import * as tf from 'tensorcast';
import { decodeOneOrAll, cases as kerasCases, runCase } from '../keras/support.mjs';
import { readLiteCases } from '../tflite/cases.mjs';
import { bytesOf, decodeAll, models, readCases } from './cases.mjs';

const INTEGERS = [
  0,
  1,
  2,
  3,
  5,
  7,
  9,
  19,
  20,
  21,
  31,
  255,
  65_536,
  -1,
  -2,
  -9,
  2 ** 31 - 1,
  2 ** 31,
  -(2 ** 31),
  2 ** 53,
  -(2 ** 63),
];
const JSON_VALUES = [...INTEGERS, null, true, 0.5, '', '-1', '__proto__', 'DT_STRING', [], {}, [[]], [null]];
const MOST_ITERATIONS = 200;

/** Gives whole numbers below a bound, the same for the same seed. */
function generator(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  return (bound) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return Math.floor(((state >>> 0) / 2 ** 32) * bound);
  };
}

/** The fields of a protobuf message as a tree, or undefined if the bytes are something else. */
function parse(bytes) {
  const reader = new BinaryReader(bytes);
  const fields = [];
  try {
    while (reader.pos < reader.len) {
      const [number, type] = reader.tag();
      const value =
        type === 0 ? reader.int64() : type === 2 ? reader.bytes() : type === 5 ? reader.fixed32() : undefined;
      if (value === undefined || number > 20) return undefined;
      fields.push({ number, type, value: (type === 2 && value.length > 0 && parse(value)) || value });
    }
  } catch {
    return undefined;
  }
  return fields;
}

function serialize(fields) {
  const writer = new BinaryWriter();
  for (const { number, type, value } of fields) {
    writer.tag(number, type);
    if (type === 2) writer.bytes(Array.isArray(value) ? serialize(value) : value);
    else if (type === 0) writer.int64(value);
    else writer.fixed32(value);
  }
  return writer.finish();
}

function damageBytes(bytes, random) {
  if (random(8) === 0) return bytes.slice(0, random(bytes.length));
  const copy = Uint8Array.from(bytes);
  for (let count = 1 + random(3); count > 0; count--)
    copy[random(copy.length)] = random(2) ? random(256) : [0, 1, 127, 255][random(4)];
  return copy;
}

/** Changes a few fields and keeps the encoding whole, so that the damage reaches the importer and the kernels. */
function damageMessage(bytes, random) {
  const root = parse(bytes);
  const places = (fields) =>
    fields.flatMap((field) => [{ fields, field }, ...(Array.isArray(field.value) ? places(field.value) : [])]);
  const all = places(root);
  const numbers = all.filter(({ field }) => field.type === 0);
  for (let count = 1 + random(2); count > 0; count--) {
    const { fields, field } =
      random(2) && numbers.length > 0 ? numbers[random(numbers.length)] : all[random(all.length)];
    const choice = random(6);
    if (choice === 0) fields.splice(fields.indexOf(field), 1);
    else if (choice === 1) fields.push(field);
    else if (field.type === 0) field.value = BigInt(INTEGERS[random(INTEGERS.length)]);
    else if (field.type === 5) field.value = [0, 0x7fc00000, 0x7f800000, 0xbf800000, 0x7f000000][random(5)];
    else if (field.value instanceof Uint8Array && choice < 4) field.value = damageBytes(field.value, random);
    else {
      const alike = all.filter(
        (other) => other.field.number === field.number && other.field.value instanceof Uint8Array,
      );
      field.value = alike[random(alike.length)]?.field.value ?? field.value;
    }
  }
  return serialize(root);
}

function damageJson(bytes, random) {
  const root = JSON.parse(Buffer.from(bytes));
  const places = (parent) =>
    Object.entries(parent).flatMap(([key, value]) => [
      { parent, key, value },
      ...(value && typeof value === 'object' ? places(value) : []),
    ]);
  const all = places(root);
  const { parent, key } = all[random(all.length)];
  const alike = all.filter((other) => other.key === key);
  parent[key] = [
    undefined,
    JSON_VALUES[random(JSON_VALUES.length)],
    structuredClone(alike[random(alike.length)].value),
  ][random(3)];
  return Buffer.from(JSON.stringify(root));
}

function damageFile(path, bytes, random) {
  if (random(5) === 0) return damageBytes(bytes, random);
  return (path.endsWith('.pb') ? damageMessage : path.endsWith('.json') ? damageJson : damageBytes)(bytes, random);
}

async function tryModel({ files, calls }, random) {
  const paths = [...files.keys()];
  const path = random(4) ? paths.find((name) => /\.(pb|json)$/.test(name)) : paths[random(paths.length)];
  const model = await tf.loadModel(new Map(files).set(path, damageFile(path, files.get(path), random)));
  try {
    tf.tidy(() => void model.run(decodeAll(calls[0]?.inputs ?? {}), { maxIterations: MOST_ITERATIONS }));
  } finally {
    model.dispose();
  }
}

function tryGraph({ graph: encoded, feeds, want, fetches = Object.keys(want) }, random) {
  const graph = tf.importGraphDef(damageFile('.pb', bytesOf(encoded), random));
  const session = new tf.Session(graph);
  try {
    tf.tidy(() => void session.run(fetches, decodeAll(feeds), { maxIterations: MOST_ITERATIONS }));
  } finally {
    session.dispose();
    graph.dispose();
  }
}

/** Damages an archive's member, which its checksum would otherwise give away, or the config or any byte of an .h5 file. */
function damageKeras(file, random) {
  if (file[0] === 0x50) {
    const files = new Map(Object.entries(unzipSync(file)));
    const path = random(3) ? 'config.json' : [...files.keys()][random(files.size)];
    return files.set(path, damageFile(path, files.get(path), random));
  }
  const text = Buffer.from(file).toString('latin1');
  const [config] = text.match(/\{"class_name": "Functional"[ -~]*\}/);
  if (random(2)) return damageBytes(file, random);
  const damaged = damageJson(Buffer.from(config), random).toString().padEnd(config.length).slice(0, config.length);
  return Buffer.from(
    text.replace(config, () => damaged),
    'latin1',
  );
}

async function tryKeras(testCase, random) {
  const source = damageKeras(testCase.file, random);
  const isTrainable = random(4) === 0;
  const model = await (isTrainable ? tf.keras.models.loadModel : tf.loadModel)(source);
  try {
    tf.tidy(() => void (isTrainable ? model.predict(decodeOneOrAll(testCase.inputs)) : runCase(model, testCase)));
    if (isTrainable) await model.save();
  } finally {
    model.dispose();
  }
}

/** Most of a FlatBuffer is aligned words, so changing one reaches an index, a size or an option. */
function damageWords(bytes, random) {
  const copy = Uint8Array.from(bytes);
  const view = new DataView(copy.buffer);
  for (let count = 1 + random(2); count > 0; count--) {
    const at = 4 * random(copy.length >> 2);
    const nudged = view.getInt32(at, true) + [1, -1, 4, -4][random(4)];
    view.setInt32(at, random(2) ? nudged : INTEGERS[random(INTEGERS.length)], true);
  }
  return copy;
}

async function tryLiteFile({ bytes, calls: [call] }, random) {
  const model = await tf.loadModel((random(4) ? damageWords : damageBytes)(bytesOf(bytes), random));
  try {
    tf.tidy(() => void model.run(decodeAll(call?.inputs ?? {}), { maxIterations: MOST_ITERATIONS }));
  } finally {
    model.dispose();
  }
}

const TARGETS = {
  keras: [kerasCases, tryKeras],
  models: [Object.values(models), tryModel],
  graphs: [readCases('graphs'), tryGraph],
  tflite: [
    await readLiteCases(async (path) => new Blob([readFileSync(new URL(`../../${path}`, import.meta.url))])),
    tryLiteFile,
  ],
};
export const KINDS = Object.keys(TARGETS);

/** Loads and runs the damaged case that `seed` stands for. It throws unless that works or is refused, with no leak. */
export async function tryMutation(kind, seed) {
  const [cases, attempt] = TARGETS[kind];
  const testCase = cases[seed % cases.length];
  const before = tf.memory().numBytes;
  let outcome = 'ran';
  try {
    await attempt(testCase, generator(seed));
  } catch (cause) {
    if (!(cause instanceof tf.TensorcastError))
      throw new Error(`${kind} ${seed} (${testCase.id}) threw ${cause}`, { cause });
    outcome = 'refused';
  }
  if (tf.memory().numBytes > before) throw new Error(`${kind} ${seed} (${testCase.id}) leaked`);
  return outcome;
}
