import weightsUrl from '../../../samples/digits-mlp.safetensors?url';
import testSetUrl from '../../../samples/digits-test.npz?url';
import { DIGITS_CREDIT, fetchSample } from '../ui/sample-file.js';

export const SAMPLE_NAME = 'digits-mlp.safetensors';
export const SAMPLE_CREDIT = `The sample is a 64-128-10 digit classifier. ${DIGITS_CREDIT}`;

export async function loadSample(): Promise<{ file: File; testSet: Blob }> {
  const [weights, testSet] = await Promise.all([fetchSample(weightsUrl), fetchSample(testSetUrl)]);
  return { file: new File([weights], SAMPLE_NAME), testSet };
}
