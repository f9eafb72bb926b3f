// The .tflite files with the interpreter's answers. Runs in Node and in browsers.
import { parseCases } from '../conformance/check.mjs';
import { difference, fromBase64 } from '../conformance/compare.mjs';

/** `readFile` gives a Blob for a path in the project. */
export async function readLiteCases(readFile) {
  const read = async (suite) => parseCases(await readFile(`tests/tflite/cases/${suite}.jsonl.gz`));
  return [...(await read('ops')), ...(await read('more-ops'))];
}

export const decode = (tf, { $strings, $tensor, dtype, shape }) =>
  $strings ? tf.constant($strings, 'string', shape) : tf.fromBytes(fromBase64($tensor), dtype, shape);

/** An answer may hold only each `every`th value. */
function differenceFrom(got, { every = 1, ...want }) {
  const all = got.bytes();
  const bytes = () => all.filter((_, i) => Math.floor(i / (all.length / got.size)) % every === 0);
  return difference({ dtype: got.dtype, shape: got.shape, bytes }, want, want.tolerance);
}

/** Makes the calls in order, shows each one's outputs to `see`, and describes the first that is wrong. */
export function checkCalls(tf, model, calls, see = () => {}) {
  for (const { signature, inputs, want } of calls) {
    const problem = tf.tidy(() => {
      const fed = Object.entries(inputs).map(([name, value]) => [name, decode(tf, value)]);
      const outputs = model.run(Object.fromEntries(fed), { signature, outputs: Object.keys(want) });
      see(outputs);
      const problems = Object.entries(want).map(([name, answer]) => [name, differenceFrom(outputs[name], answer)]);
      return problems.find(([, text]) => text)?.join(': ');
    });
    if (problem) return problem;
  }
}

/** Gives the id and the spelt results of every case, for comparing engines, and adds to `failures`. */
export async function* liteResults(tf, readFile, spell, failures) {
  for (const { id, bytes, calls } of (await readLiteCases(readFile)).filter(({ calls }) => calls.length > 0)) {
    // A model that is all integers must have the same bits without being asked.
    const model = await tf.loadModel(fromBase64(bytes), { reproducible: !/ by u?int[48]/.test(id) });
    let bits = '';
    const problem = checkCalls(tf, model, calls, (outputs) => {
      bits += spell(tf, outputs);
    });
    model.dispose();
    if (problem) failures.push(`${id}: ${problem}`);
    yield [id, bits];
  }
}
