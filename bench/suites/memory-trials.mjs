// One trial of the memory suite, in a process of its own: node memory-trials.mjs TRIAL TENSOR_BYTES
import * as tf from 'tensorcast';
import { timeCalls, timeInTurns } from '../lib/timing.mjs';

/** A second runtime with its own heap, so that two states of memory can be timed in turns. @returns {Promise<typeof tf>} */
const secondRuntime = () => import(`${import.meta.resolve('tensorcast')}?second`);

/** @param {tf.Tensor} x @param {number} total in bytes */
function forgetCopies(x, total) {
  for (let made = 0; made < total; made += x.size * 4) tf.negative(x);
}

/** @param {typeof tf} runtime @param {number} bytes @param {number} [seed] */
const sample = (runtime, bytes, seed = 1) => runtime.random.statelessUniform([bytes / 4], seed);

/** @type {Record<string, (bytes: number) => Promise<object>>} */
const trials = {
  async forget(bytes) {
    const held = sample(tf, 2 ** 20, 2);
    const before = held.bytes();
    const start = performance.now();
    forgetCopies(sample(tf, bytes), 10e9);
    const nanoseconds = (performance.now() - start) * 1e6;
    const intact = Buffer.compare(held.bytes(), before) === 0;
    return { nanoseconds, intact, residentBytes: process.resourceUsage().maxRSS * 1024 };
  },

  async forgetSessions(bytes) {
    for (let made = 0; made < 10e9; made += bytes) {
      const graph = new tf.Graph();
      const variable = graph.asDefault(() => new tf.Variable(tf.ones([bytes / 4])));
      new tf.Session(graph).run(variable.initializer);
    }
    return { residentBytes: process.resourceUsage().maxRSS * 1024 };
  },

  /** Each pass forgets a variable, a tape that was never asked, an optimizer and a traced function. */
  async forgetTraining(bytes) {
    const x = sample(tf, bytes);
    for (let made = 0; made < 10e9; made += 10 * bytes) {
      const [weights, optimizer] = [new tf.Variable(tf.negative(x)), new tf.optimizers.Adam()];
      const square = new tf.GradientTape().record(() => tf.square(weights));
      tf.function(() => optimizer.minimize(() => tf.multiply(weights, square)))();
    }
    return { residentBytes: process.resourceUsage().maxRSS * 1024 };
  },

  /** The small set is still well beyond any cache. */
  async live(bytes) {
    /** @type {[typeof tf, number][]} */
    const sets = [
      [tf, 2e9],
      [await secondRuntime(), 128e6],
    ];
    const passes = sets.map(([runtime, total]) => {
      const tensors = Array.from({ length: Math.ceil(total / bytes) }, () => runtime.ones([bytes / 4]));
      return () => {
        const start = performance.now();
        for (const tensor of tensors) runtime.negative(tensor).dispose();
        return ((performance.now() - start) * 1e6) / tensors.length;
      };
    });
    const first = passes[0]();
    const [large, small] = await timeInTurns(passes, { rounds: 5 });
    return { first, large, small };
  },

  async dispose(bytes) {
    const calls = [tf, await secondRuntime()].map((runtime) => {
      const x = sample(runtime, bytes);
      return () => runtime.negative(x);
    });
    forgetCopies(sample(tf, 2 ** 18), 2e9);
    const [pressed, fresh] = await timeCalls(calls, { rounds: 31, warmUpMs: 300 });
    return { pressed, fresh };
  },
};

console.log(JSON.stringify(await trials[process.argv[2]](Number(process.argv[3]))));
