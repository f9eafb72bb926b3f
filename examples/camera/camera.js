// Classifies a camera's frames in a worker, so the page stays smooth however slow the model is.
// Serve the folder that holds dist/, as with `python3 -m http.server`, and open /examples/camera/ on localhost.
import * as tf from 'tensorcast';
import { loadModel } from 'tensorcast/worker';

const video = /** @type {HTMLVideoElement} */ (document.querySelector('video'));
const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector('canvas'));
const button = /** @type {HTMLButtonElement} */ (document.querySelector('button'));
const output = /** @type {HTMLOutputElement} */ (document.querySelector('output'));

/** The middle square of the frame as 8 by 8 amounts of ink, from 0 to 1. For another model, change this. */
function inkOfFrame() {
  const frame = tf.image.fromPixels(video);
  const side = Math.min(frame.shape[0], frame.shape[1]);
  const square = tf.image.resizeWithCropOrPad(frame, side, side);
  const grey = tf.image.rgbToGrayscale(tf.image.resize(square, [8, 8], { method: 'area' }));
  const [ink, paper] = [grey.reduceMin(), grey.reduceMax()];
  return tf.math.divideNoNan(paper.subtract(grey), paper.subtract(ink));
}

/** @param {import('tensorcast/worker').WorkerModel} model @param {AbortSignal} signal */
async function classifyFrame(model, signal) {
  // The call copies its input at once, so the tidy may free that while the worker is busy.
  const { scores } = await tf.tidy(() => {
    const ink = inkOfFrame();
    const { data, width, height } = tf.image.toPixels(ink);
    canvas.getContext('2d')?.putImageData(new ImageData(data, width, height), 0, 0);
    return [model.run({ image: ink.multiply(16).expandDims(0) }, { signal })];
  })[0];
  const chances = Array.from(/** @type {Float32Array} */ (scores.data()));
  const best = Math.max(...chances);
  output.value = `${chances.indexOf(best)}, with a score of ${Math.round(100 * best)}%`;
  scores.dispose();
}

/** Takes each next frame only when the last is done, so frames are skipped and never pile up.
 * @param {import('tensorcast/worker').WorkerModel} model @param {AbortSignal} signal */
async function watch(model, signal) {
  const stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode: 'environment' } });
  try {
    video.srcObject = stream;
    await video.play();
    while (!signal.aborted) {
      await classifyFrame(model, signal);
      await new Promise(requestAnimationFrame);
    }
  } finally {
    for (const track of stream.getTracks()) track.stop();
  }
}

const clicked = () => new Promise((resolve) => button.addEventListener('click', resolve, { once: true }));

async function main() {
  const model = await loadModel('../../samples/digits-cnn', { cache: true });
  [button.disabled, output.value] = [false, 'Ready.'];
  while (true) {
    button.textContent = 'Start';
    await clicked();
    button.textContent = 'Stop';
    const stop = new AbortController();
    button.addEventListener('click', () => stop.abort(), { once: true, signal: stop.signal });
    await watch(model, stop.signal).catch((error) => {
      if (!stop.signal.aborted) output.value = `The camera could not be read: ${error.message}`;
    });
    stop.abort();
  }
}

main().catch((error) => {
  output.value = error.message;
});
