// The sample model in tensorcast/worker. Its tensors must be those of the main entry, however that is bundled.
import { ones, Tensor } from 'tensorcast';
import { loadModel } from 'tensorcast/worker';

loadModel('samples/digits-cnn', { cache: true }).then(async (model) => {
  const { scores } = await model.run({ image: ones([2, 8, 8, 1]) });
  console.log(`${scores instanceof Tensor} ${scores.shape} ${scores.reduceSum().item().toFixed(3)}`);
});
