// What the suite `page` measures, in Chromium.
import * as tf from 'tensorcast';
import { loadModel } from 'tensorcast/worker';
import { median, samplerOf, timeInTurns } from '../lib/timing.mjs';

const ROUNDS = 15;

/** The median nanoseconds of each call, timed in turns. @param {(() => unknown)[]} calls */
async function race(calls) {
  const samplers = [];
  for (const call of calls) {
    /** @param {number} count */
    const repeat = async (count) => {
      for (let i = 0; i < count; i++) await call();
    };
    samplers.push(await samplerOf(repeat, { warmUpMs: 300 }));
  }
  return timeInTurns(samplers, { rounds: ROUNDS });
}

/** The longest that the page kept a timer waiting while `work` ran, in nanoseconds. @param {() => Promise<unknown>} work */
async function longestWait(work) {
  let [longest, last] = [0, performance.now()];
  const tick = () => {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  };
  const timer = setInterval(tick);
  await work();
  tick();
  clearInterval(timer);
  return 1e6 * longest;
}

/** @param {string} url of a model that takes 224 by 224 pictures */
export async function worker(url) {
  const input = tf.ones([1, 224, 224, 3]);
  /** @param {(url: string) => Promise<{ run(input: tf.Tensor): unknown }>} load */
  const loadAndRun = async (load) => {
    const model = await load(url);
    for (let i = 0; i < 20; i++) tf.dispose(await model.run(input));
  };
  const waits = [await longestWait(() => loadAndRun(loadModel)), await longestWait(() => loadAndRun(tf.loadModel))];
  const models = [await loadModel(url), await tf.loadModel(url)];
  const runs = await race(models.map((model) => async () => tf.dispose(await model.run(input))));
  // Sending the input and fetching nothing leaves what the worker adds, which the noise of a whole run would hide.
  const bare = await race(models.map((model) => () => model.run(input, { outputs: [] })));
  return { waits, runs, bare };
}

/** @param {string} url */
export async function cache(url) {
  const timed = async () => {
    const start = performance.now();
    (await tf.loadModel(url, { cache: true })).dispose();
    return 1e6 * (performance.now() - start);
  };
  const first = await timed();
  return [first, median([await timed(), await timed(), await timed()])];
}

/** @param {import('../race/contender.js').Untyped} tfjs on its wasm backend */
export async function pictures(tfjs) {
  const canvas = Object.assign(document.createElement('canvas'), { width: 1280, height: 720 });
  const pixels = new ImageData(1280, 720);
  pixels.data.set(pixels.data.map((_, i) => (i % 4 === 3 ? 255 : i % 251)));
  const video = Object.assign(document.createElement('video'), { muted: true, srcObject: canvas.captureStream() });
  canvas.getContext('2d')?.putImageData(pixels, 0, 0);
  await video.play();
  /** @param {HTMLVideoElement | ImageData} frame */
  const toInput = (frame) =>
    race([
      () =>
        tf.tidy(
          () => void tf.image.resize(tf.image.fromPixels(frame), [224, 224]).divide(127.5).subtract(1).expandDims(0),
        ),
      () =>
        tfjs.tidy(() => {
          const resized = tfjs.image.resizeBilinear(tfjs.browser.fromPixels(frame), [224, 224], false, true);
          tfjs.expandDims(tfjs.sub(tfjs.div(resized, 127.5), 1));
        }),
    ]);
  const ours = tf.image.fromPixels(pixels).cast('float32').divide(255);
  const theirs = tfjs.tensor(ours.data(), ours.shape);
  return {
    video: await toInput(video),
    imageData: await toInput(pixels),
    toPixels: await race([() => tf.image.toPixels(ours), () => tfjs.browser.toPixels(theirs)]),
  };
}
