// A transformer block with seeded top-k sampling, ported line by line from tests/functions/generator/ports.py.
// Its weights are random, and it draws the tokens that TensorFlow draws. Run it with: node examples/transformer.mjs
import { fileURLToPath } from 'node:url';
import * as tf from 'tensorcast';

const [VOCABULARY, WIDTH, HEADS, CONTEXT] = [50, 32, 4, 16];

/** @param {number[]} shape @param {number} seed */
const weight = (shape, seed) => tf.random.statelessNormal(shape, [seed, 0], { stddev: 0.2 });

/** @param {tf.Tensor} x */
function normalize(x) {
  const [mean, variance] = tf.nn.moments(x, [-1], { keepdims: true });
  return x.subtract(mean).multiply(variance.add(1e-5).rsqrt());
}

/** For each position, the logits of the token that comes next. @param {tf.Tensor} tokens */
export function logitsOf(tokens) {
  const [length] = tokens.shape;
  const embeddings = weight([VOCABULARY, WIDTH], 1);
  let x = tf.nn.embeddingLookup(embeddings, tokens).add(weight([CONTEXT, WIDTH], 2).index(`:${length}`));
  const [q, k, v] = tf.unstack(tf.einsum('td,dphe->pthe', normalize(x), weight([WIDTH, 3, HEADS, WIDTH / HEADS], 3)));
  const scores = tf.einsum('qhe,khe->hqk', q, k).divide(Math.sqrt(WIDTH / HEADS));
  const causal = tf.linalg.bandPart(tf.ones([length, length], 'bool'), -1, 0);
  const attended = tf.einsum('hqk,khe->qhe', tf.where(causal, scores, -Infinity).softmax(), v);
  x = x.add(attended.reshape([length, WIDTH]).matmul(weight([WIDTH, WIDTH], 4)));
  x = x.add(tf.nn.gelu(normalize(x).matmul(weight([WIDTH, 4 * WIDTH], 5))).matmul(weight([4 * WIDTH, WIDTH], 6)));
  return normalize(x).matmul(embeddings, { transposeB: true });
}

/** Continues a prompt to the end of the context. @param {tf.Tensor} prompt @param {number} seed */
export function generate(prompt, seed) {
  let tokens = prompt;
  for (let step = prompt.shape[0]; step < CONTEXT; step++) {
    tokens = tf.tidy(() => {
      const { values, indices } = tf.math.topK(logitsOf(tokens).index('-1:').divide(0.8), { k: 10 });
      const choice = tf.random.statelessCategorical(values, 1, [seed, step]);
      return tf.concat([tokens, tf.gather(indices, choice, { batchDims: 1 }).index(0)], 0);
    });
  }
  return tokens;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const seed of [1, 2, 1])
    console.log(
      `seed ${seed}:`,
      generate(tf.constant([3, 1, 4]), seed)
        .data()
        .join(' '),
    );
}
