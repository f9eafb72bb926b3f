// Checks cases and hashes their results, so that two engines can be compared bit for bit: a case with a tolerance
// passes on both even when they differ. Runs in Node and in browsers.
import { liteResults } from '../tflite/cases.mjs';
import { check, parseCases } from './check.mjs';
import { fromBase64, valuesOf } from './compare.mjs';

/** Text that is equal exactly when the bits are, NaN payloads aside. */
function spell(tf, value) {
  if (typeof value !== 'object' || value === null) return Object.is(value, -0) ? '-0' : String(value);
  if (value.dtype === 'string') return `string [${value.shape}] ${spell(tf, value.byteStrings())}`;
  if (value instanceof tf.Tensor)
    return `${value.dtype} [${value.shape}] ${spell(tf, valuesOf(value.bytes(), value.dtype))}`;
  return `(${Array.from(Symbol.iterator in value ? value : Object.entries(value), (item) => spell(tf, item))})`;
}

/** The generated graphs, which hold every op that can be imported. */
function* graphResults(tf, cases) {
  const decode = ({ $bytes, $strings, $tensor, dtype, shape }) => {
    if ($bytes !== undefined) return fromBase64($bytes);
    return $strings ? tf.constant($strings, 'string', shape) : tf.fromBytes(fromBase64($tensor), dtype, shape);
  };
  for (const { id, graph: bytes, feeds, want } of cases.filter(({ want }) => want)) {
    const graph = tf.importGraphDef(fromBase64(bytes));
    const session = new tf.Session(graph);
    const fed = () => Object.entries(feeds).map(([name, value]) => [name, decode(value)]);
    yield [id, tf.tidy(() => spell(tf, session.run(Object.keys(want), fed())))];
    tf.dispose([session, graph]);
  }
}

/** The sample's scores for every test image, and the weights after a few steps in bfloat16. */
async function* sampleResults(tf, readFile) {
  const bytesOf = async (path) => new Uint8Array(await (await readFile(`samples/${path}`)).arrayBuffer());
  const paths = ['saved_model.pb', 'variables/variables.index', 'variables/variables.data-00000-of-00001'];
  const model = await tf.loadModel(
    new Map(await Promise.all(paths.map(async (path) => [path, await bytesOf(`digits-cnn/${path}`)]))),
    { reproducible: true },
  );
  const pixels = tf.cast(tf.readNpz(await bytesOf('digits-test.npz')).get('pixels'), 'float32');
  const { scores } = model.run(tf.reshape(pixels, [-1, 8, 8, 1]));
  yield ['the sample model', spell(tf, scores)];
  const w = new tf.Variable(tf.zeros([64, 10], 'bfloat16'));
  const optimizer = new tf.optimizers.Adam({ rounding: 'stochastic', seed: 1 });
  const loss = () => tf.nn.softmaxCrossEntropyWithLogits(scores, tf.matmul(pixels, tf.cast(w, 'float32'))).reduceMean();
  for (let step = 0; step < 5; step++) optimizer.minimize(loss, [w]);
  yield ['training', spell(tf, w.read())];
}

export async function sha256(text) {
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(text));
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/**
 * Runs each `{ suite, graph }` of `plan`, the graphs, the sample and the .tflite files. `readFile` gives a Blob for a path in the project.
 * Gives the failures, and a line with a hash for each result.
 */
export async function survey(tf, plan, readFile) {
  const failures = [];
  const hashes = [];
  for (const { suite, graph } of plan) {
    for (const testCase of await parseCases(await readFile(`tests/conformance/cases/${suite}.jsonl.gz`))) {
      let bits = 'refused';
      const onResult = (result) => {
        bits = spell(tf, result);
      };
      const problem = check(tf, testCase, { graph, onResult });
      if (problem) failures.push(problem);
      hashes.push(`${testCase.id}${graph ? ' in a graph' : ''}: ${await sha256(bits)}`);
    }
  }
  const graphs = await parseCases(await readFile('tests/models/cases/graphs.jsonl.gz'));
  for (const results of [
    graphResults(tf, graphs),
    sampleResults(tf, readFile),
    liteResults(tf, readFile, spell, failures),
  ]) {
    for await (const [id, bits] of results) hashes.push(`${id}: ${await sha256(bits)}`);
  }
  return { failures, hashes };
}
