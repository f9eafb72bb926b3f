import weightsUrl from '../../../samples/digits-mlp.safetensors?url';
import testSetUrl from '../../../samples/digits-test.npz?url';

export const SAMPLE_NAME = 'digits-mlp.safetensors';

export const SAMPLE_CREDIT =
  'The sample is a 64-128-10 digit classifier. Its images and labels are from E. Alpaydin’s “Optical Recognition of Handwritten Digits” set in the UCI Machine Learning Repository, as shipped with scikit-learn.';

async function download(url: string): Promise<Blob> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`The sample could not be loaded: the server answered ${response.status}.`);
  return response.blob();
}

export async function loadSample(): Promise<{ file: File; testSet: Blob }> {
  const [weights, testSet] = await Promise.all([download(weightsUrl), download(testSetUrl)]);
  return { file: new File([weights], SAMPLE_NAME), testSet };
}
