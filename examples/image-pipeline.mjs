// A classifier's preprocessing, ported line by line from tests/functions/generator/ports.py.
// Run it with: node examples/image-pipeline.mjs
import { fileURLToPath } from 'node:url';
import * as tf from 'tensorcast';

/**
 * From uint8 pixels to a batch of the picture and its mirror image, with the channels first.
 * @param {tf.Tensor} pixels
 */
export function preprocess(pixels) {
  let image = tf.image.convertImageDtype(pixels, 'float32');
  image = tf.image.centralCrop(image, 0.875);
  image = tf.image.resizeWithPad(image, 32, 32, { antialias: true });
  image = image.subtract([0.485, 0.456, 0.406]).divide([0.229, 0.224, 0.225]);
  return tf.stack([image, image.index(':, ::-1')]).transpose([0, 3, 1, 2]);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  // In a page, this comes from context.getImageData(0, 0, width, height).
  const picture = { width: 90, height: 60, data: Uint8ClampedArray.from({ length: 90 * 60 * 4 }, (_, i) => i % 360) };
  const batch = tf.tidy(() => preprocess(tf.image.fromPixels(picture)));
  console.log(`A batch of shape [${batch.shape.join(', ')}], whose channels have the means`);
  console.log(batch.reduceMean([0, 2, 3]));
}
